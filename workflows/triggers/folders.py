"""Files that appear in a folder. It is looked at on each tick, so downtime loses none."""

import fcntl
import hashlib
import os
import re
import signal
import stat
import sys
import time
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath

from crew import agents, workspace
from crew.agents import Agent
from crew.base import clock
from crew.base.errors import BadInput, ToolError
from crew.base.files import digest, storable
from crew.db.connection import transaction
from crew.marks import files as marked_files
from crew.schedules.tables import Origin, Schedule, WatchedFile
from crew.text import t
from workflows.seams import engine
from workflows.triggers import events
from workflows.triggers.own_output import is_own_output

MOST_FILES = 10_000
MOST_IN_A_LOOK = 100
SETTLED_SECONDS, SETTLED_IF_EMPTY = 3, 60
GRACE_SECONDS = 60  # A file that came just before the schedule was made counts as new.
_UNFINISHED = re.compile(r"(?i)(^|/)(\.|~\$)|(\.(part|partial|tmp|crdownload|download)|~)$")


@dataclass
class _Looks:
    # By schedule: the signatures that it had at the last look, if nothing was left to do then.
    quiet: dict[int, dict[str, str] | None] = field(default_factory=dict)
    # By schedule and path: how a new file was, and since when.
    settling: dict[int, dict[str, tuple[object, float]]] = field(default_factory=dict)


def look(schedule: Schedule) -> None:
    agent, looks = agents.agent(schedule.agent), engine().state(_Looks)
    root, patterns = workspace.root_of(agent), _alternatives(schedule.spec["watch"])
    found = {name: about for each in patterns for name, about in _matches(root, each).items()}
    signatures = {name: f"{about.st_size}:{about.st_mtime_ns}" for name, about in found.items()}
    watched = digest([schedule.spec["watch"], agent.settings.workspace])
    if schedule.cursor.get("watched") != watched:
        _pass_over_old_files(schedule, agent, watched, found, signatures)
    elif looks.quiet.get(schedule.id) == signatures:
        return
    own = WatchedFile.select().where(WatchedFile.schedule_id == schedule.id)
    known = {row.path: row for row in own}
    _note_which_are_gone(known, found)
    new = [n for n in found if n not in known or known[n].signature != signatures[n]]
    looks.quiet[schedule.id] = None if new else signatures
    settled = _settled(looks.settling.setdefault(schedule.id, {}), {n: found[n] for n in new})
    for name in settled[: min(events.room_in(schedule), MOST_IN_A_LOOK) if settled else 0]:
        with suppress(OSError, ToolError):  # It is tried again at the next look.
            _take(schedule, agent, name, found[name], signatures[name], known.get(name))


def _note_which_are_gone(known: dict[str, WatchedFile], present: Container[str]) -> None:
    left = [row for name, row in known.items() if not row.gone_at and name not in present]
    back = [row for name, row in known.items() if row.gone_at and name in present]
    if left or back:
        with transaction():
            for row in (*left, *back):
                row.change(gone_at=None if row.gone_at else clock.now())


def _alternatives(pattern: str) -> list[str]:
    """As a shell reads *.{jpg,png}."""
    if not (braces := re.search(r"\{([^{}/]*,[^{}/]*)}", pattern)):
        return [pattern]
    return [pattern.replace(braces[0], each.strip(), 1) for each in braces[1].split(",")]


def _matches(root: Path, pattern: str) -> dict[str, os.stat_result]:
    """Letter case does not count in a file's name, since scanners write .PDF."""
    given = PurePosixPath(pattern)
    given = given / "*" if (root / given).is_dir() else given
    name = re.sub(
        r"\[.+?]|([A-Za-z])", lambda m: f"[{m[0]}{m[0].swapcase()}]" if m[1] else m[0], given.name
    )
    paths = list(islice(root.glob(str(given.with_name(name))), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        raise BadInput(
            t(
                "Over {n} files match {pattern}. Move the old ones away.",
                n=f"{MOST_FILES:,}",
                pattern=pattern,
            )
        )
    found = {}
    for path in paths:
        with suppress(OSError):
            name, about = path.relative_to(root).as_posix(), path.lstat()
            below = name.removeprefix(re.split(r"[*?\[]", pattern)[0].rpartition("/")[0])
            if (
                stat.S_ISREG(about.st_mode)
                and not _UNFINISHED.search(below)
                and name == storable(name)
            ):
                found[name] = about
    return found


def _pass_over_old_files(
    schedule: Schedule,
    agent: Agent,
    watched: str,
    found: dict[str, os.stat_result],
    signatures: dict[str, str],
) -> None:
    with suppress(OSError, ToolError):  # So that the owner has somewhere to put them.
        folder = re.split(r"[*?[{]", schedule.spec["watch"])[0].rpartition("/")[0]
        workspace.resolve(agent, f"./{folder}").mkdir(parents=True, exist_ok=True)
    made_at = schedule.created_at
    if schedule.origin == Origin.FILE:  # It may have been written long before Crew read it.
        with suppress(OSError):
            made_at = (agent.folder / "agent.yaml").stat().st_mtime
    old = (name for name, about in found.items() if about.st_ctime < made_at - GRACE_SECONDS)
    with transaction():
        for name in old:
            row = {"schedule_id": schedule.id, "path": name, "signature": signatures[name]}
            WatchedFile.insert(**row, digest="").on_conflict_ignore().execute()
        Schedule.load(schedule.id).change(cursor={"watched": watched})


def _settled(before: dict[str, tuple[object, float]], new: dict[str, os.stat_result]) -> list[str]:
    """Those that have stayed as they are for a while, the oldest first."""
    now, settled = time.monotonic(), []
    for name in before.keys() - new.keys():
        del before[name]
    for name, about in sorted(new.items(), key=lambda item: (item[1].st_ctime, item[0])):
        state = about.st_size, about.st_ctime_ns
        if name not in before or before[name][0] != state:
            before[name] = state, now
        elif now - before[name][1] >= (SETTLED_SECONDS if about.st_size else SETTLED_IF_EMPTY):
            settled.append(name)
    return settled


def _take(
    schedule: Schedule,
    agent: Agent,
    name: str,
    about: os.stat_result,
    signature: str,
    known: WatchedFile | None,
) -> None:
    with (path := workspace.resolve(agent, f"./{name}")).open("rb") as file:
        if _is_being_written(file.fileno()):
            return
        content = hashlib.file_digest(file, "sha256").hexdigest()
        if os.fstat(file.fileno()).st_ctime_ns != about.st_ctime_ns:
            return
    is_new = not (known and known.digest == content)
    is_new = is_new and not is_own_output(schedule, name, about.st_ctime, bool(known))
    with transaction():
        row = known or WatchedFile.add(schedule_id=schedule.id, path=name, signature="", digest="")
        row.change(signature=signature, digest=content)
        if is_new:
            event = {"path": name, "name": path.name, "size": about.st_size}
            key = digest([name, content, about.st_ctime_ns])
            events.add(schedule, key, event, marked_files.on_any([path]))


def _is_being_written(descriptor: int) -> bool:
    """Linux grants a lease for reading only while no one has the file open for writing."""
    if sys.platform != "linux":
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # The usual one would kill Crew.
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
