"""Reading the queue: what is in it, and which steps are stuck rather than waiting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from peewee import Value, fn

from crew.base import clock
from crew.db import compiled
from crew.db.compiled import Query
from tasks.table import ACTIVE, UNFINISHED, UNINDEXED_ID, Cause, Lane, Step, StepStatus

UNTAKEN_SECONDS = 30
MANY_ATTEMPTS = 4

_QUEUED_OR_PARKED = Step.status.in_([StepStatus.QUEUED, StepStatus.WAITING])
# It names its statuses first, so that the index can answer.
LISTED = Step.status.in_(
    [StepStatus.QUEUED, StepStatus.RUNNING, StepStatus.WAITING, StepStatus.FAILED]
) & (UNFINISHED | Step.needs_attention)


def _is_stuck(now: float) -> Any:
    return fn.coalesce(
        Step.needs_attention
        | ((Step.status == StepStatus.RUNNING) & (Step.claimed_at + Step.time_limit < now))
        | (_QUEUED_OR_PARKED & (Step.due_at + UNTAKEN_SECONDS < now))
        | (UNFINISHED & (Step.cause != Cause.WAIT) & (Step.attempts >= MANY_ATTEMPTS)),
        0,
    )


def listed_steps(stuck: bool, after: int, limit: int, but_kinds: Sequence[str] = ()) -> list[Step]:
    """The unfinished and failed steps that are stuck, or those that are not, oldest first."""
    wanted = _is_stuck(clock.now()) == stuck, Step.kind.not_in(but_kinds), after < UNINDEXED_ID
    return list(Step.select().where(LISTED, *wanted).order_by(UNINDEXED_ID).limit(limit))


@compiled.first
def step_that_runs_alone() -> Query[Step]:
    """Nothing slow starts until it has ended."""
    return Step.select().where(ACTIVE, Step.lane == Lane.ALONE)


def stuck_count() -> int:
    return int(_stuck_count(clock.now()))


@compiled.scalar
def _stuck_count(now: float) -> Any:
    return Step.select(fn.count()).where(LISTED, _is_stuck(now))


@dataclass(frozen=True)
class Load:
    due: int
    waiting: int
    busy_workers: int
    oldest_due_at: float | None


def load(not_waiting: Sequence[str] = ()) -> Load:
    """Parked steps of the kinds in `not_waiting` are not counted."""
    [(due, waiting, busy, oldest)] = _load(clock.now(), f" {' '.join(not_waiting)} ")
    return Load(due, waiting, busy, oldest)


@compiled.tuples
def _load(now: float, left_out: str) -> Any:
    is_counted = fn.instr(left_out, Value(" ").concat(Step.kind).concat(" ")) == 0
    is_parked = Step.status == StepStatus.WAITING
    is_due = (Step.status == StepStatus.QUEUED) | (is_parked & (Step.due_at <= now))
    return Step.select(
        fn.count().filter(is_due),
        fn.count().filter(is_parked & is_counted & (Step.due_at.is_null() | (Step.due_at > now))),
        fn.count().filter((Step.status == StepStatus.RUNNING) & (Step.lane == Lane.SLOW)),
        fn.min(Step.due_at).filter(is_due),
    ).where(UNFINISHED)
