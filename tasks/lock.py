"""The home lock. Whoever holds it is the only process that runs steps."""

import fcntl
import json
import os
import time
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Holder:
    pid: int
    command: str
    url: str | None = None


class HomeLock:
    """An flock, which the system drops when its process dies. The file says who has it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None

    def acquire(self, command: str) -> bool:
        descriptor = self._try(fcntl.LOCK_EX)
        if descriptor is not None:
            self._descriptor = descriptor
            self.announce(command)
        return descriptor is not None

    def announce(self, command: str, url: str | None = None) -> None:
        self._path.write_text(json.dumps(asdict(Holder(os.getpid(), command, url))))

    def release(self) -> None:
        if self._descriptor is not None:
            os.ftruncate(self._descriptor, 0)
            os.close(self._descriptor)
            self._descriptor = None

    def holder(self) -> Holder | None:
        for _ in range(20):  # A new holder needs a moment to write its name.
            if (descriptor := self._try(fcntl.LOCK_SH)) is not None:
                os.close(descriptor)
                return None
            try:
                return Holder(**json.loads(self._path.read_text()))
            except (ValueError, TypeError):
                time.sleep(0.01)
        return Holder(0, "unknown")

    def _try(self, mode: int) -> int | None:
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor
