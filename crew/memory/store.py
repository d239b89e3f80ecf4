"""Reading and changing memory files. A change never covers another, and keeps what it replaces."""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from crew.agents import MASTER
from crew.agents.kit_agents import kit_agents
from crew.base import clock
from crew.base.errors import BadInput, ChangedMeanwhile, CrewError, NotFound, TooLarge
from crew.base.files import decode, fingerprint, make_folder, replace_file, storable, write_file
from crew.base.home import home
from crew.text import t, visible

LONGEST_WRITTEN = 200_000
LARGEST_READ = 20_000_000
_VERSION = re.compile(r"\d{8}-\d{6}\.\d{6}-[0-9a-f]{8}")
_MEMORY_FILE = re.compile(
    r"users/owner/(USER|facts/.+)\.md|agents/[^/]+/(MEMORY|memory/.+)\.md", re.DOTALL
)


class Change(NamedTuple):
    """To the file at this path in the home. A file that does not exist counts as empty."""

    path: str
    before: str
    after: str


def memory_file(agent_id: str) -> Path:
    return home.agents / agent_id / "MEMORY.md"


def user_file() -> Path:
    return home.owner / "USER.md"


def name_of(path: Path) -> str:
    return path.relative_to(home.root).as_posix()


def path_of(name: str) -> Path:
    name = name.removeprefix(f"{home.root}/")
    if not _MEMORY_FILE.fullmatch(name) or "/." in name or not name.isprintable():
        raise NotFound(
            t("'{name}' is no memory file. One is agents/master/MEMORY.md.", name=name[:100])
        )
    return home.root / name


def agent_of(name: str) -> str | None:
    return name.split("/")[1] if name.startswith("agents/") else None


def require_agent(agent_id: str) -> None:
    """A write would make its folder again, and any folder there is an agent with every tool."""
    # Not by agent_ids(), whose answer a step keeps from its start.
    if not (agent_id == MASTER or (home.agents / agent_id).is_dir() or agent_id in kit_agents()):
        raise NotFound(
            t(
                "There is no agent {id}, so its memory cannot change. If it was deleted, restore "
                "it first, on the Crew page.",
                id=agent_id[:70],
            )
        )


def read(path: Path) -> str:
    """A file that is missing or damaged must not stop a turn, so this takes what it can."""
    try:
        return _text_of(_bytes(path))
    except OSError:
        return ""


def misreading_of(path: Path) -> str | None:
    """Says so, if `read` has to put a mark in place of some characters."""
    try:
        decode(_bytes(path), "strict")
    except UnicodeDecodeError:
        return t(
            "{name} is not UTF-8, so some characters are read as �. Save it as UTF-8 in a text "
            "editor, or type those characters again.",
            name=name_of(path),
        )
    except OSError:
        pass
    return None


def markdown_in(folder: Path) -> list[Path]:
    found = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [Path(parent, n) for n in names if n.endswith(".md") and not n.startswith(".")]
    return sorted(found)


def change_to(path: Path, text: str) -> Change:
    return Change(name_of(path), read(path), as_stored(text))


def as_stored(text: str) -> str:
    if len(text) > LONGEST_WRITTEN:
        raise TooLarge(t("A memory file holds at most {n} characters.", n=f"{LONGEST_WRITTEN:,}"))
    # A pasted control character would lock the page's editor, which cannot show it.
    lines = visible("\n".join(storable(text).splitlines())).strip()
    return lines and lines + "\n"


def outdated(changes: list[Change]) -> list[str]:
    """Those whose file someone else has changed. One that is already made is not among them."""
    return [each.path for each in changes if read(path_of(each.path)) not in each[1:]]


def apply(changes: list[Change]) -> None:
    with writing():
        for agent_id in filter(None, (agent_of(each.path) for each in changes)):
            require_agent(agent_id)
        if stale := outdated(changes):
            raise _changed(stale[0])
        for change in changes:
            _make(change)


@contextmanager
def writing() -> Iterator[None]:
    """One writer at a time, among threads and processes."""
    try:
        make_folder(home.history)
        with (home.history / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise CrewError(
            t(
                "Memory cannot be written ({why}), and the old file is whole. Check the free space "
                "and the permissions of {root}, and try again.",
                why=error.strerror,
                root=home.root,
            )
        ) from None


def versions(path: Path) -> list[str]:
    """The ids of a file's earlier versions, newest first."""
    kept = (each.stem for each in (home.history / name_of(path)).glob("*.md"))
    return sorted(filter(_VERSION.fullmatch, kept), reverse=True)


def deleted_in(folder: Path) -> list[tuple[Path, str]]:
    """The files that are now only in the history, each with its last version. Newest first."""
    kept = {each.parent for each in markdown_in(home.history / name_of(folder))}
    paths = (home.root / each.relative_to(home.history) for each in kept)
    gone = [(path, last) for path in paths if not path.exists() for last in versions(path)[:1]]
    return sorted(gone, key=lambda each: each[1], reverse=True)


def version_text(path: Path, version: str) -> str:
    if version not in versions(path):
        raise NotFound(
            t("{path} has no version '{version}'.", path=name_of(path), version=version[:40])
        )
    return read(home.history / name_of(path) / f"{version}.md")


def replaced_at(version: str) -> float:
    return datetime.strptime(version[:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC).timestamp()


def restore(path: Path, version: str) -> None:
    apply([Change(name_of(path), read(path), version_text(path, version))])


def _make(change: Change) -> None:
    path = path_of(change.path)
    seen, data = fingerprint(path), _bytes(path)
    if _text_of(data) == change.after:
        return
    if _text_of(data) != change.before:
        raise _changed(change.path)
    if "\ufffd" in change.after and (misreading := misreading_of(path)):
        raise BadInput(misreading)
    _keep(path, data)
    if not change.after and fingerprint(path) == seen:
        path.unlink()
    elif not replace_file(path, change.after.encode(), seen):
        raise _changed(change.path)


def _keep(path: Path, data: bytes) -> None:
    mark = hashlib.sha256(data).hexdigest()[:8]
    if data and not any(newest.endswith(mark) for newest in versions(path)[:1]):
        stamp = f"{datetime.fromtimestamp(clock.now(), UTC):%Y%m%d-%H%M%S.%f}"
        write_file(home.history / name_of(path) / f"{stamp}-{mark}.md", data)


def _bytes(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(LARGEST_READ)


def _text_of(data: bytes) -> str:
    return storable(decode(data)).replace("\r\n", "\n").replace("\r", "\n")


def _changed(name: str) -> ChangedMeanwhile:
    return ChangedMeanwhile(
        t("{name} has changed since this was written, so it is left as it is.", name=name)
    )
