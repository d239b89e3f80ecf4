"""The features that are mostly tools. Each is one file."""
