script_calls: gated
