"""A shell with no network, which sees and writes no file of the user but the workspace's."""

import shutil
import subprocess
import sys
import tempfile
import time
from functools import lru_cache
from pathlib import Path

from crew.base.errors import ToolError
from crew.base.files import decode
from crew.base.home import home
from crew.text import excerpt, t

ENVIRONMENT = {"HOME": "/tmp", "TMPDIR": "/tmp"} if sys.platform == "linux" else {}
RECHECK_SECONDS = 30

# Programs and what they need to start. The rest of /etc, /run and /var hold keys and sockets.
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store")
_SETTINGS = ("alternatives", "ld.so.cache", "localtime", "passwd", "group", "fonts")
_SEATBELT = """(version 1)
(allow default)
(deny network* appleevent-send lsopen mach-lookup file-write*)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(deny file-read-data (subpath "/Users") (subpath "/Volumes") (subpath (param "CREW")))
(deny file-read-data (regex #"/crew-sandbox[.]"))
(allow file-read-data file-write* (subpath (param "WORK")) (literal "/dev/null"))"""
_SANDBOX_EXEC = "/usr/bin/sandbox-exec"
# Seatbelt mounts nothing, so a shell outside it makes the command's own temp folder and removes it.
_WITH_TEMP_FOLDER = """temp=$(mktemp -d "$1/crew-sandbox.XXXXXXXX") || exit
trap 'rm -rf "$temp"' EXIT
trap 'exit 143' TERM
shift
HOME=$temp TMPDIR=$temp "$0" -D "TEMP=$temp" "$@"
"""


def shell_in(workspace: Path, readable: list[Path]) -> list[str]:
    if found := problem():
        raise ToolError(f"Not run: a command with no network needs a sandbox. {found}")
    return _wrapped(workspace, [folder.resolve() for folder in readable])


def problem() -> str | None:
    if (said := _probe(time.monotonic() // RECHECK_SECONDS)) is None:
        return None
    fix = (
        t(
            "Install bubblewrap (apt install bubblewrap). On Ubuntu 24.04 or later, also give "
            "bwrap an AppArmor profile with `userns`. In Docker, allow user namespaces."
        )
        if sys.platform == "linux"
        else t("It needs {sandbox_exec}.", sandbox_exec=_SANDBOX_EXEC)
    )
    cause = excerpt(said, 200) or t("it did not start")
    return t("No sandbox works here ({cause}). {fix}", cause=cause, fix=fix)


@lru_cache(maxsize=1)
def _probe(moment: float) -> str | None:
    """What a trial said as it failed, which may be nothing. None if it worked."""
    try:
        with tempfile.TemporaryDirectory() as empty:
            trial = [*_wrapped(Path(empty).resolve(), []), "-c", "true"]
            done = subprocess.run(trial, capture_output=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return decode(done.stderr) if done.returncode else None


def _wrapped(workspace: Path, readable: list[Path]) -> list[str]:
    wrap = _bubblewrap if sys.platform == "linux" else _seatbelt
    return [*wrap(workspace, readable), "/bin/bash" if Path("/bin/bash").exists() else "/bin/sh"]


def _bubblewrap(workspace: Path, readable: list[Path]) -> list[str]:
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--new-session"]
    words += ["--die-with-parent", "--cap-drop", "ALL"]  # Its parent is the keeper, not the server.
    for path in (*_SYSTEM, *(f"/etc/{name}" for name in _SETTINGS)):
        words += ["--ro-bind-try", path, path]
    words += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    # A later mount covers an earlier one, so whichever lies inside the other comes second.
    mounts = {home.root: ["--tmpfs"], workspace: ["--bind", str(workspace)]}
    mounts |= {folder: ["--ro-bind", str(folder)] for folder in readable}
    for folder in sorted(mounts):
        words += [*mounts[folder], str(folder)]
    return [*words, "--remount-ro", str(home.root), "--remount-ro", "/", "--chdir", str(workspace)]


def _seatbelt(workspace: Path, readable: list[Path]) -> list[str]:
    folders = {"WORK": workspace, "CREW": home.root} | {f"R{n}": f for n, f in enumerate(readable)}
    rules = [f'(allow file-read-data (subpath (param "R{n}")))' for n in range(len(readable))]
    if home.root.is_relative_to(workspace):
        rules.insert(0, '(deny file-read-data file-write* (subpath (param "CREW")))')
    given = [word for name, folder in folders.items() for word in ("-D", f"{name}={folder}")]
    rules.append('(allow file-read-data file-write* (subpath (param "TEMP")))')
    temp = str(Path(tempfile.gettempdir()).resolve())  # Rules see paths with no links in them.
    outside = ["/bin/sh", "-c", _WITH_TEMP_FOLDER, _SANDBOX_EXEC, temp]
    return [*outside, *given, "-p", "\n".join([_SEATBELT, *rules])]
