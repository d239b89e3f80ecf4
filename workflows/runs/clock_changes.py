"""Waits are stored as times of day. Those that were set before the clock went back are mended."""

import math
import time
from dataclasses import dataclass

from peewee import fn

from crew.base import clock
from crew.db.connection import transaction
from crew.db.tables import Approval
from tasks import control
from tasks.table import Cause, Step, StepStatus
from workflows.seams import engine, kind_of_step

SLACK_SECONDS = 2
SHORT_SECONDS = 60
WRONG_SECONDS = (
    86400  # Past this, no time of day that was read from that clock can have been meant.
)


@dataclass
class _Watch:
    offset: float = math.inf  # From the clock that never goes back. A start counts as a change.


def follow_clock() -> None:
    watch, now = engine().state(_Watch), clock.now()
    offset = now - time.monotonic()
    if offset < watch.offset - SLACK_SECONDS:
        parked_at = fn.coalesce(Step.claimed_at, Step.created_at)
        timed = Step.status == StepStatus.WAITING, Step.due_at.is_null(False)
        in_the_future = Step.select().where(*timed, parked_at > now + SLACK_SECONDS)
        if in_the_future.exists():
            with transaction():
                for step in list(in_the_future):
                    _mend(step, now)
    watch.offset = offset


def _mend(step: Step, now: float) -> None:
    parked_at = step.spans[-1][1] if step.spans else step.created_at
    length, ahead = (step.due_at or 0) - parked_at, parked_at - now
    if kind_of_step(step).is_timer:  # Its feature knows what time it is for.
        return
    if step.cause == Cause.RETRY:
        control.end_wait(step.id)
    elif length < SHORT_SECONDS or ahead > WRONG_SECONDS:
        step.change(due_at=now + length, created_at=now, claimed_at=None, spans=[])
        for approval in list(Approval.select().where(Approval.step_id == step.id)):
            approval.change(created_at=now, expires_at=approval.expires_at - ahead)
