"""A thread for each server, which keeps it connected. One that is down holds up no other."""

import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from crew.base import clock
from crew.base.backoff import backoff
from crew.base.bus import bus
from crew.base.errors import BadInput, ToolError
from crew.base.files import decode
from crew.base.secrets import redact
from crew.config.schema import McpServer
from crew.mcp import causes, servers
from crew.text import excerpt, t

if TYPE_CHECKING:
    from crew.mcp.session import Session

log = logging.getLogger(__name__)
WAIT_SECONDS = 10
FRESH_SECONDS = 2
LARGEST_LOG = 1_000_000

Problem = Callable[[], str]  # It is put in words for each reader, in that reader's language.


class Connection:
    def __init__(self, name: str, server: McpServer) -> None:
        self.name, self.server = name, server
        self.state = "connecting"  # Then connected or failed, and round again.
        self._is_shut_out = False
        self._problem: Problem | None = None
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
        self._gave_up_at = -1.0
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
    def needs_sign_in(self) -> bool:
        return self._is_shut_out or bool(self._session and self._session.wants_sign_in)

    @property
    def problem(self) -> str | None:
        return self._problem() if self._problem else None

    @property
    def trouble(self) -> str:
        cause = self.problem or t("It is still connecting.")
        return t("The MCP server {name} is not connected. {cause}", name=self.name, cause=cause)

    @property
    def omissions(self) -> str | None:
        if not (self._session and (names := self._session.left_out)):
            return None
        return t(
            "{name} describes these tools wrongly, so they are left out: {tools}",
            name=self.name,
            tools=excerpt(", ".join(names), 500),
        )

    @property
    def has_resources(self) -> bool:
        return bool(self._session and self._session.has_resources)

    @property
    def transport(self) -> str:
        is_sse = self._session and self._session.is_sse
        return "sse" if is_sse else "http" if self.server.url else "stdio"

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
            if problem() != self.problem and not self._is_stopped:
                log.warning("The MCP server %s is not connected. %s", self.name, problem())
            self._set("failed", problem)
            with self._changed:
                self._changed.wait_for(
                    lambda: self._is_stopped or self.state == "connecting", backoff(failures)
                )
                self.state = "connecting"

    def _attend(self) -> Problem:
        """Returns why the session ended."""
        try:
            servers.load_sdk()
        except BadInput:
            return servers.missing_sdk
        from crew.mcp.session import Session

        logging.getLogger("mcp").setLevel(logging.CRITICAL)  # What it would log is reported here.
        with tempfile.TemporaryFile("a+") as errors:
            try:
                server = servers.with_variables(self.server)
                with self._changed:
                    self._session = Session(self.name, server, errors, self._note_silence)
                    if self._is_stopped:
                        self._session.end()
                cause = self._session.run(lambda tools: self._take(tools, errors))
            except Exception as error:
                cause = error
            size = os.fstat(errors.fileno()).st_size
            said = decode(os.pread(errors.fileno(), 2000, max(size - 2000, 0)))
        self._is_shut_out = isinstance(cause, causes.SignInNeeded)
        last_words = redact(said).strip()[-300:]
        return partial(causes.in_words, self.name, self.server, cause, last_words)

    def _take(self, tools: list[dict[str, Any]], errors: IO[str]) -> None:
        if os.fstat(errors.fileno()).st_size > LARGEST_LOG:
            errors.truncate(0)
        self.answered_at, self._is_shut_out = clock.now(), False
        if is_new := tools != self.listed:
            self.listed = tools
        self._set("connected", None, has_news=is_new)

    def _note_silence(self) -> None:
        if self.state == "connected":
            self._set("connected", None, is_silent=True)

    def _set(
        self, state: str, problem: Problem | None, is_silent: bool = False, has_news: bool = False
    ) -> None:
        with self._changed:
            has_news |= (state, is_silent) != (self.state, self.is_silent)
            self.state, self._problem, self.is_silent = state, problem, is_silent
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
def tried(names: list[str]) -> Iterator[list[Connection]]:
    """For a command that says how they stand."""
    with closing_servers():
        opened, deadline = connections(names), time.monotonic() + 3 * WAIT_SECONDS
        for connection in opened:
            connection.wait(deadline)
        yield opened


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
