"""Putting a process together: opening a home, running its steps, and looking after it."""
