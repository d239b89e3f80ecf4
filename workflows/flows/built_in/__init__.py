"""The flows that ship with Crew. They are loaded by path, like the owner's own."""
