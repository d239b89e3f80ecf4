"""Copying files between two agents' workspaces. It is safe to repeat, and loses no one's work."""

import hashlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from crew import agents
from crew.agents import Agent
from crew.base.errors import ToolError
from crew.base.files import write_file
from crew.db.tables import Run
from crew.text import t
from crew.workspace.paths import resolve, root_of
from crew.workspace.reading import bytes_of
from crew.workspace.staleness import writing

LARGEST_FILE = 50_000_000
MOST_FILES = 50


class Handed(NamedTuple):
    original: str
    copy: str
    digest: str


class Copy(NamedTuple):
    """A child's file on its way to the parent. It is stored with the call that writes it."""

    run_id: int
    name: str
    digest: str
    replaces: str | None  # The digest of what it may replace.

    def content_for(self, target: Path) -> bytes:
        _, data = _read(agents.agent_in(Run.load(self.run_id)), f"./{self.name}")
        if _digest(data) != self.digest:
            raise ToolError(f"{self.name} has changed since it was handed back.")
        if not _has_room(target, self.digest, self.replaces):
            raise ToolError(f"{target.name} has changed since the copy was planned.")
        return data


def hand_over(parent: Agent, child: Agent, paths: list[str]) -> list[Handed]:
    if len(paths) > MOST_FILES:
        raise ToolError(t("A task takes at most {n} files.", n=MOST_FILES))
    handed = []
    for path in paths:
        name, data = _read(parent, path)
        handed.append(Handed(name, place(child, name, data), _digest(data)))
    return handed


def plan_return(
    child: Run, parent: Agent, path: str, handed: list[Handed]
) -> tuple[str, Copy | None]:
    """Where a child's file goes, and the copy that takes it there unless it is there already."""
    name, data = _read(agents.agent_in(child), path)
    # A file that was handed over replaces its original, unless that has changed since.
    source = next((file for file in handed if file.copy == name), None)
    digest, replaces = _digest(data), source.digest if source else None
    for candidate in names_for(source.original if source else name):
        if _has_room(target := resolve(parent, f"./{candidate}"), digest, replaces):
            break
        replaces = None
    is_there = _digest_at(target) == digest
    return candidate, None if is_there else Copy(child.id, name, digest, replaces)


def place(agent: Agent, name: str, data: bytes) -> str:
    """Saves under `name`, or as name-2 and so on if that holds something else. Returns which."""
    with writing:
        free = (each for each in names_for(name) if can_hold(resolve(agent, f"./{each}"), data))
        chosen = next(free)
        if not (target := resolve(agent, f"./{chosen}")).exists():
            write_file(target, data)
    return chosen


def names_for(name: str) -> Iterator[str]:
    wanted = Path(name)
    yield str(wanted)
    yield from (str(wanted.with_stem(f"{wanted.stem}-{number}")) for number in count(2))


def can_hold(target: Path, data: bytes) -> bool:
    """Whether nothing would be lost."""
    return _has_room(target, _digest(data), None)


def _has_room(target: Path, digest: str, replaces: str | None) -> bool:
    return not target.exists() or _digest_at(target) in (digest, replaces or digest)


def _read(agent: Agent, path: str) -> tuple[str, bytes]:
    source = resolve(agent, path)
    return str(source.relative_to(root_of(agent))), bytes_of(source, path, LARGEST_FILE)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest_at(target: Path) -> str | None:
    if not target.is_file():
        return None
    with target.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
