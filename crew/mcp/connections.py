"""A thread for each server, which keeps it connected. One that is down holds up no other."""

import logging
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

from crew.base import clock
from crew.base.backoff import backoff
from crew.base.bus import bus
from crew.base.errors import ToolError
from crew.base.files import decode, storable
from crew.base.secrets import redact
from crew.config.schema import McpServer
from crew.mcp import servers
from crew.text import excerpt

if TYPE_CHECKING:
    from crew.mcp.session import Session

log = logging.getLogger(__name__)
WAIT_SECONDS = 10
FRESH_SECONDS = 2
LARGEST_LOG = 1_000_000


class Connection:
    def __init__(self, name: str, server: McpServer) -> None:
        self.name, self.server = name, server
        self.state = "connecting"  # Then connected or failed, and round again.
        self.problem: str | None = None
        self.listed: list[dict[str, Any]] = []  # Its tools as last seen, also while it is down.
        self.began = time.monotonic()
        self.answered_at: float | None = None
        self.checked_at: float | None = None  # By the owner.
        self.is_silent = False  # It is connected, but has left a question unanswered.
        self._is_asked = False
        self._session: Session | None = None
        self._changed = threading.Condition()
        self._is_stopped = False
        self._gave_up_at = -1.0
        self._thread = threading.Thread(target=self._run, name=f"mcp-{name}", daemon=True)
        self._thread.start()

    def hurry(self) -> None:
        """One that is down is tried again now."""
        with self._changed:
            self._changed.wait_for(lambda: not self._is_going_down(), WAIT_SECONDS)
            if self.state == "failed" and not self._was_just_awaited():
                self.state = "connecting"
                self._changed.notify_all()

    def wait(self, until: float) -> bool:
        with self._changed:
            # The calls of one reply do not each wait in turn for a server that hangs.
            if self.state != "connected" and not self._was_just_awaited():
                left = until - time.monotonic()
                self._changed.wait_for(lambda: self.state != "connecting", left)
                if self.state != "connected" and left > 0:
                    self._gave_up_at = time.monotonic()
            return self.state == "connected"

    def ask_if_alive(self) -> None:
        with self._changed:
            if self.state == "connected" and self._session:
                self._is_asked = not self.is_silent
                self._session.list_now()

    def await_answer(self, until: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_asked, until - time.monotonic())

    def check_now(self) -> None:
        deadline = time.monotonic() + servers.SILENT_SECONDS + 1
        self.hurry()
        self.ask_if_alive()
        self.await_answer(deadline)
        self.wait(deadline)
        self.checked_at = clock.now()

    def require(self) -> "Session":
        self.hurry()
        if not self.wait(time.monotonic() + WAIT_SECONDS) or self._session is None:
            raise ToolError(self.trouble)
        return self._session

    @property
    def trouble(self) -> str:
        cause = self.problem if self.state == "failed" else "It is still connecting."
        return f"The MCP server {self.name} is not connected. {cause}"

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()
            if self._session:
                self._session.end()

    def join(self, until: float) -> None:
        self._thread.join(max(until - time.monotonic(), 0))

    def _is_going_down(self) -> bool:
        return self.state == "connected" and bool(self._session and self._session.is_over)

    def _was_just_awaited(self) -> bool:
        return time.monotonic() < self._gave_up_at + 0.5

    def _run(self) -> None:
        failures = 0
        while not self._is_stopped:
            began = time.monotonic()
            problem = self._attend()
            failures = 1 if time.monotonic() > began + 60 else failures + 1
            if problem != self.problem and not self._is_stopped:
                log.warning("The MCP server %s is not connected. %s", self.name, problem)
            self._set("failed", problem)
            with self._changed:
                self._changed.wait_for(
                    lambda: self._is_stopped or self.state == "connecting", backoff(failures)
                )
                self.state = "connecting"

    def _attend(self) -> str:
        """Returns why the session ended."""
        try:
            from crew.mcp.session import Session
        except ImportError:
            return servers.NO_SDK
        logging.getLogger("mcp").setLevel(logging.CRITICAL)  # What it would log is reported here.
        cause: object = "it hung up"
        with tempfile.TemporaryFile("a+") as errors:
            try:
                server = servers.with_variables(self.server)
                with self._changed:
                    self._session = Session(server, errors, self._note_silence)
                    if self._is_stopped:
                        self._session.end()
                self._session.run(lambda tools: self._take(tools, errors))
            except BaseException as error:
                while isinstance(error, BaseExceptionGroup):
                    error = error.exceptions[0]
                cause = str(error) or type(error).__name__
            size = os.fstat(errors.fileno()).st_size
            said = decode(os.pread(errors.fileno(), 2000, max(size - 2000, 0)))
        last = f" Its last words: {redact(said).strip()[-300:]}" if said.strip() else ""
        return storable(f"Cause: {excerpt(redact(str(cause)), 300).rstrip('.')}.{last}")

    def _take(self, tools: list[dict[str, Any]], errors: IO[str]) -> None:
        if os.fstat(errors.fileno()).st_size > LARGEST_LOG:
            errors.truncate(0)
        self.answered_at = clock.now()
        if is_new := tools != self.listed:
            self.listed = tools
        self._set("connected", None, has_news=is_new)

    def _note_silence(self) -> None:
        if self.state == "connected":
            self._set("connected", None, is_silent=True)

    def _set(
        self, state: str, problem: str | None, is_silent: bool = False, has_news: bool = False
    ) -> None:
        with self._changed:
            has_news |= (state, is_silent) != (self.state, self.is_silent)
            self.state, self.problem, self.is_silent = state, problem, is_silent
            self._is_asked = False
            self._changed.notify_all()
        if has_news:
            bus.rows_changed()


_open: dict[str, Connection] = {}
_opening = threading.Lock()


def connections(names: list[str]) -> list[Connection]:
    """Starts those that are new, and ends any whose settings have changed or gone."""
    configured = servers.configured()
    with _opening:
        for name in [name for name in _open if _open[name].server != configured.get(name)]:
            _open.pop(name).stop()
        for name in (name for name in names if name in configured and name not in _open):
            _open[name] = Connection(name, configured[name])
        return [_open[name] for name in names if name in _open]


def refresh(opened: list[Connection]) -> None:
    """Asks those that have not been heard just now, and waits only as long as a page can."""
    stale = [each for each in opened if abs(clock.now() - (each.answered_at or 0)) > FRESH_SECONDS]
    for connection in stale:
        connection.ask_if_alive()
    deadline = time.monotonic() + 0.3
    for connection in stale:
        connection.await_answer(deadline)


def already_open(names: list[str]) -> list[Connection]:
    return connections([name for name in names if name in _open]) if _open else []


@contextmanager
def closing_servers() -> Iterator[None]:
    try:
        yield
    finally:
        with _opening:
            closing = [_open.pop(name) for name in list(_open)]
        for connection in closing:
            connection.stop()
        deadline = time.monotonic() + 3
        for connection in closing:
            connection.join(deadline)
