"""The chains of steps. Start with turn.py."""

# Importing a step registers its kind, which anything that queues one depends on.
from workflows import turn  # noqa: F401
