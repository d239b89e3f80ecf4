"""crew serve"""

import ctypes
import gc
import logging
import os
import platform
import signal
import threading
import time
from functools import cache

import click

from crew.base.errors import BadInput
from crew.base.home import home
from crew.cli.terminal import say, warn
from crew.mcp import servers
from crew.mcp.connections import connections
from crew.models.routes import no_routes
from tasks.lock import home_lock
from workflows.server import process
from workflows.server.check import check_home, require_readable_settings

STOP_SECONDS = 9
TRIM_SECONDS = 10
M_ARENA_MAX = -8


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    default=8765,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="0 picks a free one.",
)
def serve(host: str, port: int) -> None:
    """Run the page, the API and the workers."""
    from web.server import Server

    for package in ("crew", "tasks", "workflows", "web"):
        logging.getLogger(package).setLevel(logging.INFO)
    _tune_memory()
    home.open()
    require_readable_settings()
    _take_lock()
    process.open_home()
    server = Server(host, port)
    stopping = _stop_signal()
    try:
        with process.serving():
            server.start()
            home_lock.announce_server(server.url)
            findings = check_home()
            for problem in findings.errors + findings.warnings:
                if problem != no_routes():
                    warn(problem)
            say(f"Crew is running in {home.root}\nLog in: {server.login_link}")
            # After `make run`, `crew init` is not on the PATH.
            if no_routes() in findings.warnings:
                say("No model is set up yet. That link opens a form which sets one up.")
            connections(list(servers.configured()))
            while not stopping.wait(TRIM_SECONDS):
                _give_back_memory()
    finally:
        server.stop()


def _tune_memory() -> None:
    gc.freeze()  # What has been imported stays, so no collection needs to look at it.
    # glibc gives threads their own heaps. Python runs one at a time, so that is only waste.
    if glibc := _glibc():
        glibc.mallopt(M_ARENA_MAX, 1)


def _give_back_memory() -> None:
    """glibc keeps what has been freed, unless it is asked."""
    gc.collect()
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def _take_lock() -> None:
    """Waits for a command that runs its own turn, but not for another server."""
    announced = False
    while not home_lock.acquire("serve"):
        holder = home_lock.holder()
        if holder and holder.command == "serve":
            raise BadInput(
                f"Another `crew serve` (pid {holder.pid}, {holder.url or 'still starting'}) "
                f"holds {home.root}. Use that one, stop it, or set CREW_HOME to another folder."
            )
        if holder and not announced:
            warn(f"Waiting for `crew {holder.command}` (pid {holder.pid}) to finish its turn.")
            announced = True
        time.sleep(0.05)


def _stop_signal() -> threading.Event:
    stopping = threading.Event()

    def stop(*_: object) -> None:
        # Whatever hangs from here on, the next start recovers from it.
        deadline = threading.Timer(STOP_SECONDS, os._exit, [0])
        deadline.daemon = True
        deadline.start()
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return stopping
