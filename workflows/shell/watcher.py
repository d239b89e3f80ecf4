"""One thread watches every running command, so no worker waits for one."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from crew.base.bus import bus
from crew.base.errors import StorageUnavailable
from crew.db.connection import database, transaction
from crew.db.tables import Call
from crew.shell.commands import Command, all_commands
from tasks import control
from workflows.seams import CoreStep, engine

log = logging.getLogger(__name__)


def ending_key(call: Call) -> str:
    return f"command:{call.key}"


@contextmanager
def watching_commands() -> Iterator[None]:
    """Adopts the commands that outlived the last process, and clears away old ones."""
    found, watcher = all_commands(), engine().state(Watcher)
    for step in control.unfinished_of_kind(CoreStep.TOOL_CALL):
        call = Call.load(step.input["call"])
        found.pop(call.key, None)
        if step.awaits == ending_key(call):
            watcher.watch(call)
    for command in found.values():
        if not command.running:
            command.discard()
    try:
        yield
    finally:
        watcher.forget_all()


class Watcher:
    """Signals each command's ending. Its thread lives only while there are any."""

    def __init__(self) -> None:
        self._watched: dict[Call, Command] = {}
        self._changed = threading.Condition()
        self._newest_at = 0.0
        self._size = 0
        self._alive = False

    def watch(self, call: Call) -> None:
        with self._changed:
            self._watched[call] = Command(call.key)
            self._newest_at = time.monotonic()
            self._changed.notify()
            if not self._alive:
                self._alive = True
                threading.Thread(target=self._run, name="commands", daemon=True).start()

    def forget_all(self) -> None:
        with self._changed:
            self._watched.clear()
            self._changed.notify()

    def _run(self) -> None:
        while ended := self._await_endings():
            for call in ended:
                try:
                    with transaction():
                        if Call.load(call.id).result is None:  # Or no step is left to take it.
                            control.signal(ending_key(call), call.run_id)
                except StorageUnavailable as error:
                    log.warning("%s", error)
                    time.sleep(1)
                    self.watch(call)
        database.close()

    def _await_endings(self) -> dict[Call, Command]:
        with self._changed:
            while self._watched:
                if ended := [
                    call for call, command in self._watched.items() if not command.running
                ]:
                    return {call: self._watched.pop(call) for call in ended}
                if (size := sum(c.output_size() for c in self._watched.values())) != self._size:
                    self._size = size
                    bus.rows_changed()  # The page shows the output as it grows.
                # Most commands are short, so look often at first and seldom later.
                age = time.monotonic() - self._newest_at
                self._changed.wait(min(max(age / 10, 0.005), 0.5))
            self._alive = False
            return {}
