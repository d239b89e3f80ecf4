"""Putting back steps whose attempt was cut."""

from crew.base import clock
from crew.db.connection import transaction
from tasks.table import ALONE, Step

CUTS_BEFORE_ALONE = 2
CUTS_BEFORE_FAILING = CUTS_BEFORE_ALONE + 5


def release_all(cause: str) -> int:
    """Releases every claim. The caller holds the home lock, so no one else has a live one."""
    with transaction():
        claimed = Step.where("status = 'running'")
        for step in claimed:
            release(step, cause)
    return len(claimed)


def release(step: Step, cause: str) -> None:
    cuts = step.cuts + (cause == "crash")
    step.change(
        status="queued",
        due_at=clock.now(),
        cause=cause,
        cuts=cuts,
        lane=ALONE if cuts >= CUTS_BEFORE_ALONE else step.lane,
        events=step.with_event(cause),
    )
