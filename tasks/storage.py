"""Huey's storage, on the step table: a worker claims a step instead of deleting it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from huey.storage import BaseStorage

from crew.base import clock
from crew.base.errors import StorageUnavailable
from crew.db.connection import after_commit, database, execute, rows, transaction
from tasks.table import ALONE, QUICK, SLOW, Step

log = logging.getLogger(__name__)

# How soon we notice a laptop that woke, or a step that another process wrote.
LOOK_SECONDS = 1.0


class StepStorage(BaseStorage):  # type: ignore[misc]
    blocking = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._lookout = threading.Lock()
        self._bell = threading.Event()
        self._worker = threading.local()
        self.open(slow_workers=0, scope=None, patrol=lambda: None)

    def open(self, slow_workers: int, scope: int | None, patrol: Callable[[], None]) -> None:
        self._slow_workers = slow_workers
        self._in_scope = "" if scope is None else f"AND scope = {scope:d}"
        self._patrol = patrol
        self._open = slow_workers > 0

    def shut(self) -> None:
        self._open = False
        self.ring()

    def ring(self) -> None:
        self._bell.set()

    def enqueue(self, data: Step, priority: float | None = None) -> None:
        """Joins the caller's transaction, so a step and what leads to it land together."""
        with transaction():
            data.store()
            if not getattr(self._worker, "is_handing_over", False):
                after_commit(self.ring)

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
        # A claim that is not synced may only be on the harmless work that this step has queued.
        only_after = ending if ending.may_sync_later else None
        if not ending.abandoned.is_set() and (step := self._claim(only_after)):
            after_commit(lambda: setattr(self._worker, "successor", step))
        soon = "status = 'waiting' AND lane IN (?, ?) AND due_at < ?"
        more = (
            f"SELECT 1 FROM step WHERE status = 'queued' UNION ALL SELECT 1 FROM step WHERE {soon}"
        )
        if rows(f"{more} LIMIT 1", SLOW, QUICK, clock.now() + LOOK_SECONDS):
            after_commit(self.ring)

    def take_successor(self) -> Step | None:
        step: Step | None = vars(self._worker).pop("successor", None)
        return step

    def _await_step(self) -> Step | None:
        # One idle worker watches the clock and the table. The others block on this lock.
        database.close()
        with self._lookout:
            while self._open:
                self._bell.clear()
                try:
                    self._patrol()
                    until_timer = self._until_next_timer()
                    if until_timer <= 0 or self._next_in_line():
                        with transaction():
                            self._queue_due_timers()
                            step = self._claim()
                        if step:
                            return step
                    else:
                        self._bell.wait(min(until_timer, LOOK_SECONDS))
                except StorageUnavailable as error:
                    log.warning("%s", error)
                    time.sleep(LOOK_SECONDS)
        return None

    def _until_next_timer(self) -> float:
        # Asking lane by lane lets the index answer, however many steps are parked.
        earliest = (
            "SELECT min(due_at) AS at FROM step "
            f"WHERE status = 'waiting' AND lane = ? {self._in_scope}"
        )
        sql = f"SELECT min(at) FROM ({earliest} UNION ALL {earliest})"
        due_at = rows(sql, SLOW, QUICK)[0][0]
        return LOOK_SECONDS if due_at is None else float(due_at - clock.now())

    def _queue_due_timers(self) -> None:
        execute(
            "UPDATE step SET status = 'queued' "
            f"WHERE status = 'waiting' AND lane IN (?, ?) AND due_at <= ? {self._in_scope}",
            SLOW,
            QUICK,
            clock.now(),
        )

    def _next_in_line(self) -> Step | None:
        """Quick steps come first. A suspect runs only alone, and nothing slow starts meanwhile."""
        head = f"SELECT id FROM step WHERE status = 'queued' AND lane = ? {self._in_scope}"
        head = f"({head} ORDER BY due_at LIMIT 1)"
        [(quick, suspect, slow, lanes)] = rows(
            f"SELECT {head}, {head}, {head}, "
            "(SELECT coalesce(group_concat(lane), '') FROM step WHERE status = 'running')",
            *(QUICK, ALONE, SLOW),
        )
        has_room = ALONE not in lanes and lanes.count(SLOW) < self._slow_workers
        chosen = quick or ((not lanes and suspect) if suspect else (has_room and slow))
        return Step.first("id = ?", chosen) if chosen else None

    def _claim(self, only_after: Step | None = None) -> Step | None:
        step = self._next_in_line() if self._open else None
        if step and only_after and not _is_queued_by(only_after, step):
            return None
        if step:
            step.change(
                status="running",
                due_at=None,
                claimed_at=clock.now(),
                claims=step.claims + 1,
                attempts=step.attempts + (step.cause != "wait"),
            )
        return step


def _is_queued_by(earlier: Step, step: Step) -> bool:
    return step.run_id == earlier.run_id and step.id > earlier.id and not step.line
