"""Moving a step from outside its own attempt. Each of these joins the open transaction."""

from typing import Any

from crew.base import clock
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
        "state": step.state if step.line else {},  # What a delivery has sent stays sent.
        "output": step.output if step.line else {},
        "error": None,
        "ended_at": None,
        "needs_attention": False,
    }
    events = step.with_event("reopened", step.error or "")
    _queue(step, cause="retry", events=events, **fresh, **columns)


def cancel(step: Step) -> None:
    """A worker that holds the step loses its claim, and so can start nothing more."""
    step.change(status="cancelled", due_at=None, ended_at=clock.now())
    let_next_in_line_go(step)
    after_commit(storage.ring)


def first_in_line(line: str) -> Step | None:
    return Step.first("line = ? AND ended_at IS NULL ORDER BY id", line)


def let_next_in_line_go(step: Step) -> None:
    following = first_in_line(step.line) if step.line and step.ended_at else None
    if following and following.status == "waiting" and following.attempts == 0:
        _queue(following)


def unfinished_steps(run_id: int) -> list[Step]:
    """A run's own steps. Those in a line, such as its deliveries, go on whatever becomes of it."""
    return Step.where(f"run_id = ? AND {UNFINISHED} AND line IS NULL ORDER BY id", run_id)


def has_work(scope: int) -> bool:
    """Whether any step in this scope is running, or could run now."""
    return Step.first("status IN ('queued', 'running') AND scope = ?", scope) is not None


def look_now() -> None:
    """Tells the workers that another process has written."""
    storage.ring()


def _queue(step: Step, **columns: Any) -> None:
    step.change(status="queued", due_at=clock.now(), **columns)
    after_commit(storage.ring)
