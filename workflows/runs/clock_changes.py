"""Waits are stored as times of day. Those that were set before the clock went back are mended."""

import math
import time
from dataclasses import dataclass

from peewee import fn

from crew.base import clock
from crew.db.connection import transaction
from tasks import control
from tasks.table import Cause, Step, StepStatus
from workflows.seams import CoreStep, engine, kind_of_step

SLACK_SECONDS = 2
SHORT_SECONDS = 60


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
    """A long wait is left alone, since it may be the clock of this moment that is wrong."""
    length = (step.due_at or 0) - (step.spans[-1][1] if step.spans else step.created_at)
    keeps_own_time = kind_of_step(step).is_timer or step.kind == CoreStep.APPROVAL_WAIT
    if step.cause == Cause.RETRY:
        control.end_wait(step.id)
    elif length < SHORT_SECONDS and not keeps_own_time:
        until = {"until": now + length} if "until" in step.input else {}  # A sleep's.
        step.change(due_at=now + length, input=step.input | until)
