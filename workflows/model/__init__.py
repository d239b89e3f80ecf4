"""Asking a model: what it is sent, which route is tried, and what that costs."""
