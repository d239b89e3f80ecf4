"""Reaching a home's server from a command, if one is running.

Commands read and write the same rows either way. A running server is only told to look.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx

from crew.base.bus import Draft, bus
from crew.base.errors import CrewError
from crew.base.secrets import login_token
from crew.cli.terminal import warn
from crew.db.tables import Run
from tasks.lock import home_lock


def server_url() -> str | None:
    holder = home_lock.holder()
    return holder.url if holder else None


@contextmanager
def _server(timeout: float) -> Iterator[httpx.Client]:
    headers = {"Authorization": f"Bearer {login_token()}"}
    url = server_url() or ""
    with httpx.Client(base_url=url, headers=headers, timeout=timeout, trust_env=False) as client:
        yield client


def wake_server() -> None:
    if server_url():
        with suppress(httpx.HTTPError, CrewError), _server(timeout=2) as server:
            server.post("/api/queue/wake")


def telegram_problem() -> str | None:
    with suppress(httpx.HTTPError, CrewError, LookupError), _server(timeout=5) as server:
        problem: str | None = server.get("/api/status").json()["telegram"]["problem"]
        return problem
    return None


def hand_to_server(run_id: int | None) -> None:
    wake_server()
    run = Run.find(run_id)
    if not home_lock.is_attended(run.tree_id if run else None):
        warn("No server is running. It goes on when `crew serve` starts.")


@contextmanager
def relaying_drafts(conversation: str) -> Iterator[None]:
    """Copies a server's streamed text to this process's bus. Without it, replies come whole."""
    done = threading.Event()

    def relay() -> None:
        with (
            suppress(httpx.HTTPError, CrewError),
            _server(timeout=30) as server,
            server.stream("GET", "/api/events", params={"conversation": conversation}) as events,
        ):
            for line in events.iter_lines():
                if done.is_set():
                    return
                if line.startswith("data:") and (data := json.loads(line[5:])):
                    bus.write(Draft(**data))

    if server_url():
        threading.Thread(target=relay, daemon=True).start()
    try:
        yield
    finally:
        done.set()
