"""Shell commands as parked steps: one thread watches them all, and no worker waits."""

import logging
import threading
import time
from functools import partial

from crew.base import clock
from crew.base.bus import bus
from crew.base.errors import StorageUnavailable
from crew.db.connection import after_commit, database
from crew.db.tables import Call
from crew.tools.commands import Command, all_commands
from crew.tools.requests import RunCommand
from tasks import control
from tasks.steps import Commit, Wait, step
from tasks.table import QUICK, Step
from workflows.results import give_result

log = logging.getLogger(__name__)

# The watcher is what wakes a step. This timer only covers for a watcher that is gone.
RECHECK_SECONDS = 600


def start(step: Step, call: Call, request: RunCommand) -> Commit:
    Command(call.key).start(request)
    step.state = {"command_started_at": clock.now(), "timeout": request.timeout}
    return follow(step, call)


def follow(step: Step, call: Call) -> Commit:
    command = Command(call.key)
    if not command.running:
        return give_result(step, call, *command.ending(), partial(after_commit, command.discard))

    def park() -> Wait:
        after_commit(partial(watcher.watch, step.id, command))
        return Wait(clock.now() + RECHECK_SECONDS)

    return park


@step(QUICK)
def stop_command(step: Step) -> Commit:
    Command(step.input["key"]).stop()
    return lambda: None


def adopt_commands() -> None:
    """At start: watches the commands that outlived the last process, and clears away old ones."""
    found = all_commands()
    for open_step in Step.where(
        "status IN ('waiting', 'queued', 'running') AND kind = 'tool_call'"
    ):
        key = Call.load(open_step.input["call"]).key
        found.pop(key, None)
        if open_step.status == "waiting":
            watcher.watch(open_step.id, Command(key))
    for command in found.values():
        if not command.running:
            command.discard()


class Watcher:
    """Wakes each step when its command has ended. Its thread lives only while there are any."""

    def __init__(self) -> None:
        self._watched: dict[int, Command] = {}
        self._changed = threading.Condition()
        self._newest_at = 0.0
        self._size = 0
        self._alive = False

    def watch(self, step_id: int, command: Command) -> None:
        with self._changed:
            self._watched[step_id] = command
            self._newest_at = time.monotonic()
            self._changed.notify()
            if not self._alive:
                self._alive = True
                threading.Thread(target=self._run, name="commands", daemon=True).start()

    def _run(self) -> None:
        while ended := self._await_endings():
            for step_id, command in ended.items():
                try:
                    control.wake(step_id)
                except StorageUnavailable as error:
                    log.warning("%s", error)
                    time.sleep(1)
                    self.watch(step_id, command)
        database.close()

    def _await_endings(self) -> dict[int, Command]:
        with self._changed:
            while self._watched:
                if ended := [key for key, command in self._watched.items() if not command.running]:
                    return {key: self._watched.pop(key) for key in ended}
                if (size := sum(c.output_size() for c in self._watched.values())) != self._size:
                    self._size = size
                    bus.rows_changed()  # The page shows the output as it grows.
                # Most commands are short, so look often at first and seldom later.
                age = time.monotonic() - self._newest_at
                self._changed.wait(min(max(age / 10, 0.005), 0.5))
            self._alive = False
            return {}


watcher = Watcher()
