"""`crew demo`, watched from the page. It is a process of its own, with a home of its own."""

import subprocess
import sys
import threading

from crew.base.bus import bus
from crew.text import language, t
from web.http import Routes
from web.rendering import page, see_other

routes = Routes()
_playing = threading.Lock()
_transcript: list[str] = []


@routes.get("/demo")
def show() -> str:
    return page("demo", "", t("Demo"), transcript="".join(_transcript), playing=_playing.locked())


@routes.post("/demo")
def start() -> str:
    if _playing.acquire(blocking=False):
        _transcript.clear()
        threading.Thread(target=_play, args=[language.get()], name="demo", daemon=True).start()
    return see_other("/demo")


def _play(spoken: str) -> None:
    try:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "crew.cli", "demo", "--yes", "--language", spoken],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            for line in process.stdout or ():
                _transcript.append(line)
                bus.rows_changed()
    finally:
        _playing.release()
        bus.rows_changed()
