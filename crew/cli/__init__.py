"""The `crew` command. It wires the process together, so it alone may import upwards."""
