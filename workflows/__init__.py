"""The chains of steps. Start with turn.py."""

# Importing a step registers its kind, which anything that queues one depends on.
from workflows import hooks, turn  # noqa: F401
from workflows.flows import steps  # noqa: F401
from workflows.schedules import firing, results  # noqa: F401
from workflows.telegram import deliver, incoming, media  # noqa: F401
