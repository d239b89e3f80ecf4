"""Running a script of ours in a process of its own, where a crash or a hang costs only that."""

import json
import site
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from crew.base.errors import CrewError
from crew.base.translation import t

_room = threading.Semaphore(2)  # Each may take some hundred megabytes.

# It imports nothing from the folder that it starts in. -I would also hide `pip install --user`.
PYTHON = (sys.executable, "-E", "-P")
PYTHON_ENV = {"PYTHONUSERBASE": site.getuserbase()}


def run_apart(script: Path, orders: object, seconds: float) -> Any:
    """The script reads JSON from its input, and prints JSON."""
    try:
        with _room:
            done = subprocess.run(
                [*PYTHON, "-B", script],
                input=json.dumps(orders).encode(),
                capture_output=True,
                env=PYTHON_ENV,
                timeout=seconds,
                check=True,
            )
        return json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        raise CrewError(t("it took over {seconds} s", seconds=f"{seconds:g}")) from None
    except (subprocess.CalledProcessError, ValueError) as error:
        said = getattr(error, "stderr", b"").decode(errors="replace").strip().rpartition("\n")[2]
        cause = f" ({said[:200]})" if said else ""
        raise CrewError(t("it crashed the program that reads it{cause}", cause=cause)) from None
