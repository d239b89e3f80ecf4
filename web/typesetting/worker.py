"""The typesetting process. For each line of JSON that it reads, it prints one: HTML, or null."""

import json
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from web.typesetting.colours import as_coloured
from web.typesetting.mathml import as_mathml

PROCESSOR_SECONDS = 1  # Not by the clock, which would fail good code on a busy machine.
MOST_MEMORY = 1 << 30
MOST_GROWTH = 60  # A macro can make megabytes of one line.
_JOBS: dict[str, Callable[..., str]] = {"code": as_coloured, "maths": as_mathml}


def _answer(job: str, text: str, option: object) -> str | None:
    try:
        html = _JOBS[job](text, option)
    except Exception:  # The libraries raise all sorts over what they cannot read.
        return None
    return html if len(html) <= MOST_GROWTH * len(text) + 1000 else None


def serve(idle_seconds: int) -> None:
    """Either timer's signal ends the process, wherever it is."""
    with suppress(OSError, ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    signal.alarm(idle_seconds)
    for line in sys.stdin:
        signal.alarm(idle_seconds)
        signal.setitimer(signal.ITIMER_PROF, PROCESSOR_SECONDS)
        print(json.dumps(_answer(*json.loads(line))), flush=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
