"""What this process has seen of the clock. It tells downtime from a queue that is only busy."""

import threading
import time

from crew.base import clock
from workflows.schedules import timers
from workflows.seams import engine

JUMP_SECONDS = 5  # A machine's sleep is such a jump, since the monotonic clock stops for it.
FROZEN_SECONDS = 60  # A server looks every few seconds.


class Uptime:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._since = self._wall = clock.now()
        self._monotonic = time.monotonic()
        self._may_have_gone_back = True  # While Crew was down.
        self._followed: float | None = None

    def since(self) -> float:
        """From when Crew has run without a break."""
        with self._lock:
            wall, monotonic = clock.now(), time.monotonic()
            passed = wall - self._wall
            jump = passed - (monotonic - self._monotonic)
            if passed < 0 or jump > JUMP_SECONDS or passed > FROZEN_SECONDS:
                self._since = wall
            self._may_have_gone_back |= passed < 0
            self._wall, self._monotonic = wall, monotonic
            return self._since

    def follow_clock(self) -> float:
        """Resets the timers after a jump, and returns `since`."""
        if (since := self.since()) < timers.EARLIEST:
            return since
        if since != self._followed:
            timers.put_forward()
            self._followed = since
        if self._may_have_gone_back:
            timers.pull_back()
            self._may_have_gone_back = False
        return since


def uptime() -> Uptime:
    return engine().state(Uptime)
