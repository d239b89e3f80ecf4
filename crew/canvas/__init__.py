"""Canvases: versioned documents beside a chat, which both the agent and the owner edit."""
