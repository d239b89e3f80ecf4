"""MCP servers. Only session.py imports the SDK, which is slow to load, and optional."""
