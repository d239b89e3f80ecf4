"""The home lock. Whoever holds it is the only process that runs steps."""

import fcntl
import json
import os
import time
from dataclasses import asdict, dataclass

from crew.base.home import home
from crew.db.migrations import MIGRATIONS


@dataclass(frozen=True)
class Holder:
    pid: int
    command: str
    url: str | None = None
    scope: int | None = None  # The only steps that it runs. A server runs all of them.
    format: int = 1  # Of the database that it works on. The first release did not say.


class HomeLock:
    """An flock, which the system drops when its process dies. The file says who has it."""

    def __init__(self) -> None:
        self._descriptor: int | None = None
        self._as: Holder | None = None

    def acquire(self, command: str, scope: int | None = None) -> bool:
        self._descriptor = self._try(fcntl.LOCK_EX)
        if self._descriptor is not None:
            self._announce(Holder(os.getpid(), command, None, scope, len(MIGRATIONS)))
        return self._descriptor is not None

    def announce_server(self, url: str) -> None:
        self._announce(Holder(os.getpid(), "serve", url, None, len(MIGRATIONS)))

    def is_attended(self, scope: int | None) -> bool:
        """Whether any process is there to run the steps of this scope."""
        holder = self.holder()
        return holder is not None and holder.scope in (None, scope)

    def release(self) -> None:
        if self._descriptor is not None:
            os.ftruncate(self._descriptor, 0)
            os.close(self._descriptor)
            self._descriptor = self._as = None

    def holder(self) -> Holder | None:
        if self._as:
            return self._as
        for _ in range(20):  # A new holder needs a moment to write its name.
            if (descriptor := self._try(fcntl.LOCK_SH)) is not None:
                os.close(descriptor)
                return None
            try:
                return Holder(**json.loads(home.lock.read_text()))
            except (ValueError, TypeError):
                time.sleep(0.01)
        return Holder(0, "unknown")

    def _announce(self, holder: Holder) -> None:
        self._as = holder
        home.lock.write_text(json.dumps(asdict(holder)))

    def _try(self, mode: int) -> int | None:
        descriptor = os.open(home.lock, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor


home_lock = HomeLock()
