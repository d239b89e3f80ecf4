"""Runs one command to its end, whatever becomes of the server. A script: standard library only.

It starts in the command's folder, holding that folder's lock, and reads its orders from stdin.
It leaves `pid` and `output` before the command starts, fills `output` as it goes, then `rc`.
"""

import errno
import io
import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

HEAD_BYTES = 8_000_000
TAIL_BYTES = 1_000_000
LOOK_SECONDS = 0.1
GRACE_SECONDS = 2


class Output:
    """The start of the output goes straight to disk. Its end follows when the command is over."""

    def __init__(self, pipe: int, file: io.FileIO) -> None:
        self.pipe = pipe
        self.is_open = True
        self._file = file
        self._total = 0
        self._tail, self._unsaved = bytearray(), bytearray()

    def copy(self, patience: float) -> bool:
        if not select.select([self.pipe], [], [], patience)[0]:
            return False
        chunk = os.read(self.pipe, 65536)
        room = max(HEAD_BYTES - self._total, 0)
        self._unsaved += chunk[:room]
        with suppress(OSError):
            self._save()
        self._tail += chunk[room:]
        del self._tail[:-TAIL_BYTES]
        self._total += len(chunk)
        self.is_open = bool(chunk)
        return self.is_open

    def finish(self) -> None:
        # A process left in the background may keep the pipe open, so this takes only what is there.
        for _ in range(32):
            if not self.copy(0):
                break
        if (dropped := self._total - HEAD_BYTES - TAIL_BYTES) > 0:
            self._unsaved += f"\n[{dropped:,} bytes were not kept]\n".encode()
        self._unsaved += self._tail
        when_there_is_room(self._save)
        os.fsync(self._file.fileno())
        if self.is_open:  # With no reader, that process would die at its next line.
            with suppress(OSError):
                subprocess.Popen(["cat"], stdin=self.pipe, stdout=subprocess.DEVNULL, cwd="/")

    def _save(self) -> None:
        while self._unsaved:
            del self._unsaved[: self._file.write(self._unsaved)]


def when_there_is_room(write: Callable[[], None]) -> None:
    while True:
        try:
            return write()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            time.sleep(1)


def write_durably(name: str, text: str) -> None:
    with Path(f"{name}.new").open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(f"{name}.new").replace(name)
    folder = os.open(".", os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def run(orders: dict[str, Any], reason_to_stop: Callable[[], str | None]) -> dict[str, Any]:
    file = io.FileIO("output", "w")  # First, so that a failure here leaves no command unwatched.
    process = subprocess.Popen(
        [*orders["shell"], "-c", orders["command"]],
        cwd=orders["folder"],
        env=orders["environment"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdout
    output, stopped = Output(process.stdout.fileno(), file), None
    try:
        while process.poll() is None and not (stopped := reason_to_stop()):
            if output.is_open:
                output.copy(LOOK_SECONDS)
            else:
                wait_for(process, LOOK_SECONDS)
    finally:
        if process.poll() is None:
            end_session(process)
    output.finish()
    return {"code": process.returncode, "stopped": stopped}


def wait_for(process: "subprocess.Popen[bytes]", seconds: float) -> None:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)


def end_session(process: "subprocess.Popen[bytes]") -> None:
    """Ends more than the command's process group, which `timeout` and job control both leave."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(OSError):
            os.killpg(process.pid, number)
        for pid in all_pids():
            with suppress(OSError):
                if os.getsid(pid) == process.pid:
                    os.kill(pid, number)
        wait_for(process, GRACE_SECONDS)


def all_pids() -> list[int]:
    names = [path.name for path in Path("/proc").glob("[0-9]*")]
    return [int(name) for name in names or subprocess.getoutput("/bin/ps -A -o pid=").split()]


def main() -> None:
    orders = json.load(sys.stdin)
    if os.fork():  # Nobody is left to wait for us, and the server learns that we have the orders.
        return
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
    deadline = time.monotonic() + orders["timeout"]

    def reason_to_stop() -> str | None:
        if signals:
            return "signal"
        if Path("stop").exists():
            return "cancel"
        return "timeout" if time.monotonic() > deadline else None

    when_there_is_room(lambda: write_durably("pid", str(os.getpid())))
    try:
        ending = {"stopped": "cancel"} if Path("stop").exists() else run(orders, reason_to_stop)
    except OSError as error:
        ending = {"error": str(error)}
    said = json.dumps(ending | {"timeout": orders["timeout"]})
    when_there_is_room(lambda: write_durably("rc", said))


if __name__ == "__main__":
    main()
