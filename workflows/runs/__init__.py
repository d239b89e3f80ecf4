"""A run's life: how it starts, what it may spend, what it asks the owner, and how it ends."""
