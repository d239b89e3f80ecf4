"""The keys of the core's signals. They are stored with parked steps, so they are final."""

from crew.db.tables import Call, Run

CREDENTIALS = "credentials"  # Never sent: `go_on_if_mended` looks at each step parked on it.


def turn_of(run: Run) -> str:
    """The run has been given its conversation."""
    return f"turn:{run.id}"


def ending_of(child: Run) -> str:
    """The child has ended, or its parent is to stop waiting for it."""
    return f"child:{child.id}"


def result_of(call: Call) -> str:
    return f"result:{call.id}"


def decision_on(call_id: int) -> str:
    return f"decision:{call_id}"


def summary_for(step_id: int) -> str:
    return f"summary:{step_id}"
