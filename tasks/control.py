"""Moving a step from outside its own attempt. Each of these joins the open transaction."""

from typing import Any

from peewee import fn

from crew.base import clock
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import after_commit, transaction
from tasks.broker import storage
from tasks.table import ACTIVE, UNFINISHED, Cause, Signal, Step, StepStatus


def signal(key: str, run_id: int) -> None:
    """Queues the step that is parked on a key, or keeps the signal until one parks there.

    It is kept only while that run has a step to take it, and is taken once, so give each step a key
    of its own. A step must bear being woken for nothing.
    """
    with transaction():
        parked = parked_on(key)
        for step in parked:
            _queue(step)
        if not parked and unfinished_steps(run_id):
            Signal.add(key=key, run_id=run_id)


def take_signal(key: str) -> bool:
    return bool(_take_signal(key))


@compiled.tuples
def _take_signal(key: str) -> Any:
    oldest = Signal.select(fn.min(Signal.id)).where(Signal.key == key)
    return Signal.delete().where(Signal.id == oldest).returning(Signal.id)


@compiled.tuples
def forget_signals(run_id: int) -> Any:
    return Signal.delete().where(Signal.run_id == run_id)


@compiled.rows
def parked_on(key: str) -> Query[Step]:
    return Step.select().where(Step.awaits == key, Step.status == StepStatus.WAITING)


def end_wait(step_id: int) -> None:
    """Queues a parked step now, whatever it waits for. One in any other state is left alone."""
    with transaction():
        step = Step.load(step_id)
        if step.status == StepStatus.WAITING:
            _queue(step)


def reopen(step: Step) -> None:
    """Queues a failed step for a fresh attempt."""
    _queue(
        step,
        cause=Cause.RETRY,
        events=step.with_event("reopened", step.error or ""),
        state=step.state if step.line else {},  # What a delivery has sent stays sent.
        output=step.output if step.line else {},
        error=None,
        ended_at=None,
    )


def cancel(step: Step) -> None:
    """A worker that holds the step loses its claim, and so can start nothing more."""
    step.change(status=StepStatus.CANCELLED, due_at=None, ended_at=clock.now(), **_UNPARKED)
    let_next_in_line_go(step)
    after_commit(storage.notify)


@compiled.first
def first_in_line(line: str) -> Query[Step]:
    return Step.select().where(Step.line == line, Step.ended_at.is_null()).order_by(Step.id)


def let_next_in_line_go(step: Step) -> None:
    following = first_in_line(step.line) if step.line and step.ended_at else None
    if following and following.status == StepStatus.WAITING and following.attempts == 0:
        _queue(following)


@compiled.rows
def unfinished_steps(run_id: int) -> Query[Step]:
    """A run's own steps. Those in a line, such as its deliveries, go on whatever becomes of it."""
    own = Step.run_id == run_id, Step.line.is_null()
    return Step.select().where(*own, UNFINISHED).order_by(Step.id)


@compiled.rows
def unfinished_in(scope: int) -> Query[Step]:
    return Step.select().where(UNFINISHED, Step.scope == scope)


@compiled.rows
def unfinished_of_kind(kind: str) -> Query[Step]:
    return Step.select().where(UNFINISHED, Step.kind == kind)


@compiled.first
def active_step_in(scope: int) -> Query[Step]:
    """Any step of this scope that is running, or could run now."""
    return Step.select().where(ACTIVE, Step.scope == scope)


def look_now() -> None:
    """Tells the workers that another process has written."""
    storage.notify()


_UNPARKED = {"awaits": None, "needs_attention": False}


def _queue(step: Step, **columns: Any) -> None:
    step.change(status=StepStatus.QUEUED, due_at=clock.now(), **_UNPARKED, **columns)
    after_commit(storage.notify)
