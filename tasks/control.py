"""Moving a step from outside its own attempt. Each of these joins the open transaction."""

from typing import Any

from crew import clock
from crew.db.connection import after_commit, transaction
from tasks.broker import storage
from tasks.table import UNFINISHED, Step


def wake(step_id: int) -> None:
    """Queues a parked step now. One in any other state is left alone."""
    with transaction():
        step = Step.load(step_id)
        if step.status == "waiting":
            _queue(step)


def reopen(step: Step, **columns: Any) -> None:
    """Queues a failed step for a fresh attempt."""
    fresh: dict[str, Any] = {
        "state": {},
        "output": {},
        "error": None,
        "ended_at": None,
        "needs_attention": False,
    }
    events = step.with_event("reopened", step.error or "")
    _queue(step, cause="retry", events=events, **fresh, **columns)


def cancel(step: Step) -> None:
    """A worker that holds the step loses its claim, and so can start nothing more."""
    step.change(status="cancelled", due_at=None, ended_at=clock.now())
    after_commit(storage.ring)


def unfinished_steps(run_id: int) -> list[Step]:
    return Step.where(f"run_id = ? AND {UNFINISHED} ORDER BY id", run_id)


def has_work(scope: int) -> bool:
    """Whether any step in this scope is running, or could run now."""
    return Step.first("status IN ('queued', 'running') AND scope = ?", scope) is not None


def look_now() -> None:
    """Tells the workers that another process has written."""
    storage.ring()


def _queue(step: Step, **columns: Any) -> None:
    step.change(status="queued", due_at=clock.now(), **columns)
    after_commit(storage.ring)
