"""Huey's storage, on the step table: a worker claims a step instead of deleting it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from huey.storage import BaseStorage
from peewee import Select, fn

from crew.base import clock
from crew.base.errors import StorageUnavailable
from crew.db import compiled
from crew.db.connection import after_commit, database, transaction
from tasks.table import Cause, Lane, Step, StepStatus

log = logging.getLogger(__name__)

# How soon we notice a laptop that woke, or a step that another process wrote.
LOOK_SECONDS = 1.0


class StepStorage(BaseStorage):  # type: ignore[misc]
    blocking = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._timekeeper = threading.Lock()
        self._news = threading.Event()
        self._worker = threading.local()
        self.open(slow_workers=0, scope=None, watchdog=lambda: None)

    def open(self, slow_workers: int, scope: int | None, watchdog: Callable[[], None]) -> None:
        self._slow_workers = slow_workers
        self._scope = scope
        self._watchdog = watchdog
        self._open = slow_workers > 0

    def shut(self) -> None:
        self._open = False
        self.notify()

    def notify(self) -> None:
        self._news.set()

    def enqueue(self, data: Step, priority: float | None = None) -> None:
        """Joins the caller's transaction, so a step and what leads to it land together."""
        with transaction():
            data.store()
            if not getattr(self._worker, "is_handing_over", False):
                after_commit(self.notify)

    def reserve(self) -> tuple[Step | None, Step | None]:
        step = self._await_step()
        return step, step

    @contextmanager
    def handing_over(self, ending: Step) -> Iterator[None]:
        """Around a step's commit. It claims this worker's next step too, to save a disk sync.

        Another worker is woken only if there is more to do than that.
        """
        self._worker.is_handing_over = True
        try:
            yield
        finally:
            self._worker.is_handing_over = False
        if not ending.abandoned.is_set() and (step := self._claim()):
            after_commit(lambda: setattr(self._worker, "successor", step))
        if _has_work_before(clock.now() + LOOK_SECONDS):
            after_commit(self.notify)

    def take_successor(self) -> Step | None:
        step: Step | None = vars(self._worker).pop("successor", None)
        return step

    def _await_step(self) -> Step | None:
        # One idle worker watches the clock and the table. The others block on this lock.
        database.close()
        with self._timekeeper:
            while self._open:
                self._news.clear()
                try:
                    self._watchdog()
                    until_timer = self._until_next_timer()
                    if until_timer <= 0 or self._next_step():
                        with transaction():
                            _queue_due_timers(clock.now(), self._scope)
                            step = self._claim()
                        if step:
                            return step
                    else:
                        self._news.wait(min(until_timer, LOOK_SECONDS))
                except StorageUnavailable as error:
                    log.warning("%s", error)
                    time.sleep(LOOK_SECONDS)
        return None

    def _until_next_timer(self) -> float:
        timers = [at for at in _earliest_timers(self._scope)[0] if at is not None]
        return float(min(timers) - clock.now()) if timers else LOOK_SECONDS

    def _next_step(self) -> Step | None:
        """Quick steps come first. While one waits to run alone, nothing slow starts."""
        [(quick, alone, slow, running)] = _heads_of_lanes(self._scope)
        has_room = Lane.ALONE not in running and running.count(Lane.SLOW) < self._slow_workers
        chosen = quick or ((not running and alone) if alone else (has_room and slow))
        return Step.find(chosen) if chosen else None

    def _claim(self) -> Step | None:
        step = self._next_step() if self._open else None
        if step:
            step.change(
                status=StepStatus.RUNNING,
                due_at=None,
                awaits=None,
                claimed_at=clock.now(),
                claims=step.claims + 1,
                attempts=step.attempts + (step.cause != Cause.WAIT),
            )
        return step


# Each of these names the lanes, so that the index can answer however many steps are parked.
_TIMED_LANES = [Lane.SLOW, Lane.QUICK]
_PARKED = Step.status == StepStatus.WAITING


def _within(scope: int | None) -> Any:
    """With no scope, every step."""
    return fn.coalesce(scope, Step.scope) >> Step.scope


@compiled.tuples
def _heads_of_lanes(scope: int | None) -> Any:
    """The next step of each lane, and the lanes of the steps that are running."""
    queued = Step.select(Step.id).where(Step.status == StepStatus.QUEUED, _within(scope))
    heads = (
        queued.where(Step.lane == lane).order_by(Step.due_at).limit(1)
        for lane in (Lane.QUICK, Lane.ALONE, Lane.SLOW)
    )
    lanes = fn.coalesce(fn.group_concat(Step.lane), "")
    return Select(
        columns=[*heads, Step.select(lanes).where(Step.status == StepStatus.RUNNING)]
    ).bind(database)


@compiled.tuples
def _earliest_timers(scope: int | None) -> Any:
    earliest = Step.select(fn.min(Step.due_at)).where(_PARKED, _within(scope))
    return Select(columns=[earliest.where(Step.lane == lane) for lane in _TIMED_LANES]).bind(
        database
    )


@compiled.scalar
def _has_work_before(moment: float) -> Any:
    queued = Step.select(Step.id).where(Step.status == StepStatus.QUEUED)
    timers = Step.select(Step.id).where(_PARKED, Step.lane.in_(_TIMED_LANES), Step.due_at < moment)
    return (queued + timers).limit(1)


@compiled.tuples
def _queue_due_timers(now: float, scope: int | None) -> Any:
    due = _PARKED, Step.lane.in_(_TIMED_LANES), Step.due_at <= now
    return Step.update(status=StepStatus.QUEUED).where(*due, _within(scope))
