"""The server's side of the typesetting process, which starts on first use and ends when idle.

A lexer's pattern can take minutes over odd text, and would hold the whole server meanwhile. Only a
process can be stopped. It is kept between uses because a streaming reply asks many times a second.
"""

import atexit
import json
import logging
import subprocess
import threading
import time
from contextlib import suppress
from functools import lru_cache

from crew.base.isolation import PYTHON, PYTHON_ENV

log = logging.getLogger(__name__)
IDLE_SECONDS = 60
LONGEST_CODE = 20_000
LONGEST_FORMULA = 4000


class Typesetter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._used_at = 0.0

    def ask(self, *order: object) -> str | None:
        with self._lock:
            try:
                process = self._running()
                assert process.stdin and process.stdout
                process.stdin.write(json.dumps(order).encode() + b"\n")
                process.stdin.flush()
                html: str | None = json.loads(process.stdout.readline())
            except (OSError, ValueError):  # It ends itself when its time is up.
                log.info("Some %s could not be typeset, and is shown plain.", order[0])
                self.stop()
                return None
            self._used_at = time.time()
            return html

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _running(self) -> "subprocess.Popen[bytes]":
        is_about_to_end = time.time() - self._used_at > IDLE_SECONDS - 5
        if self._process is None or is_about_to_end or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                [*PYTHON, "-m", "web.typesetting.worker", str(IDLE_SECONDS)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=PYTHON_ENV,
            )
        return self._process


_typesetter = Typesetter()
atexit.register(_typesetter.stop)


def coloured(code: str, language: str) -> str | None:
    """HTML, or None if it is to stay plain."""
    return _coloured(code, language) if language and len(code) <= LONGEST_CODE else None


def typeset(latex: str, is_display: bool) -> str | None:
    """MathML, or None if it is to be shown as it was written."""
    return _typeset(latex, is_display) if len(latex) <= LONGEST_FORMULA else None


# Failures are kept too, so that a reply pays for a slow one once and not at every word.
@lru_cache(maxsize=128)
def _coloured(code: str, language: str) -> str | None:
    return _typesetter.ask("code", code, language)


@lru_cache(maxsize=512)
def _typeset(latex: str, is_display: bool) -> str | None:
    return _typesetter.ask("maths", latex, is_display)
