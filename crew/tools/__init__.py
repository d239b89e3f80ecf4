"""Tools: the decorator, results, the gate, and the loader for the owner's own."""
