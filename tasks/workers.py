"""Huey's consumer, with threads that are replaced when their step is taken from them."""

import logging
import threading
import time
from itertools import count

from huey.consumer import Consumer, Worker, WorkerRecycle

from crew.db.connection import database, transaction
from tasks import recovery
from tasks.broker import huey, storage
from tasks.steps import at_work
from tasks.table import Cause, Step

log = logging.getLogger(__name__)

QUICK_WORKERS = 4
WATCHDOG_SECONDS = 0.1
GRACE_SECONDS = 4


class Workers(Consumer):  # type: ignore[misc]
    """Runs steps. The caller holds the home lock."""

    def __init__(self, slow_workers: int, scope: int | None = None) -> None:
        super().__init__(huey, workers=0, periodic=False, check_worker_health=False)
        self._slow_workers = slow_workers
        self._scope = scope
        self._threads: set[threading.Thread] = set()
        self._numbers = count(1)
        self._watched_at = 0.0

    def start(self) -> None:
        # Not Huey's own start(), which would add its scheduler and signal handlers.
        if released := recovery.release_all(Cause.CRASH):
            log.info("Picking up %d step(s) that the last process left running.", released)
        storage.open(self._slow_workers, self._scope, self._watchdog)
        for _ in range(self._slow_workers + QUICK_WORKERS):
            self._start_worker()

    def stop(self, graceful: bool = True) -> None:
        """Lets running steps finish for a few seconds, then puts back those that have not."""
        self.stop_flag.set()
        storage.shut()
        deadline = time.monotonic() + (GRACE_SECONDS if graceful else 0)
        for thread in list(self._threads):
            thread.join(max(deadline - time.monotonic(), 0))
        recovery.release_all(Cause.STOP)

    def _create_worker(self) -> Worker:
        return _Worker(self.huey, self.stop_flag, self._threads)

    def _start_worker(self) -> None:
        thread = self._create_process(self._create_worker(), f"worker-{next(self._numbers)}")
        self._threads.add(thread)
        thread.start()

    def _watchdog(self) -> None:
        """Abandons attempts that are overdue or were cancelled. A thread cannot be killed."""
        now = time.monotonic()
        attempts = [item for item in list(at_work.items()) if item[0] in self._threads]
        if not attempts or now < self._watched_at + WATCHDOG_SECONDS:
            return
        self._watched_at = now
        for _, (step, began) in attempts:
            if step.time_limit and now > began + step.time_limit:
                with transaction():
                    if step.still_holds(row := Step.load(step.id)):
                        recovery.release(row, Cause.OVERDUE)
        claims = {(step.id, step.claims) for step in recovery.claimed_steps()}
        for thread, attempt in attempts:
            step = attempt[0]
            if (step.id, step.claims) not in claims and at_work.get(thread) is attempt:
                step.abandoned.set()
                self._threads.discard(thread)
                self._start_worker()


class _Worker(Worker):  # type: ignore[misc]
    def __init__(self, huey: object, stop: threading.Event, pool: set[threading.Thread]) -> None:
        super().__init__(huey, stop, default_delay=1, max_delay=1, backoff=1)
        self._pool = pool

    def loop(self, now: object = None) -> None:
        super().loop(now)
        # A successor is already claimed, so it runs even if this worker has been told to stop.
        while successor := storage.take_successor():
            huey.execute(huey.task_for(successor))
        if threading.current_thread() not in self._pool:
            raise WorkerRecycle

    def shutdown(self) -> None:
        database.close()
