"""Tools: the decorator, the built-in ones, and the loader for the owner's own."""
