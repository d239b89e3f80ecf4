"""Talking to OpenRouter and any other OpenAI-compatible server."""
