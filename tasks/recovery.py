"""Putting back steps whose attempt was cut."""

from crew.base import clock
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import transaction
from tasks.table import Cause, Lane, Step, StepStatus

CUTS_BEFORE_ALONE = 2
CUTS_BEFORE_FAILING = CUTS_BEFORE_ALONE + 5


@compiled.rows
def claimed_steps() -> Query[Step]:
    return Step.select().where(Step.status == StepStatus.RUNNING)


def release_all(cause: Cause) -> int:
    """Releases every claim. The caller holds the home lock, so no one else has a live one."""
    with transaction():
        claimed = claimed_steps()
        for step in claimed:
            release(step, cause)
    return len(claimed)


def release(step: Step, cause: Cause) -> None:
    cuts = step.cuts + (cause == Cause.CRASH)
    step.change(
        status=StepStatus.QUEUED,
        due_at=clock.now(),
        cause=cause,
        cuts=cuts,
        lane=Lane.ALONE if cuts >= CUTS_BEFORE_ALONE else step.lane,
        events=step.with_event(cause),
    )
