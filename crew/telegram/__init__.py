"""Telegram's side of things: its API, the shape of its updates, and its formatting."""
