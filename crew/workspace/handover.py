"""Copying files between two agents' workspaces. It is safe to repeat, and loses no one's work."""

import hashlib
import threading
from itertools import count
from pathlib import Path
from typing import NamedTuple

from crew.agents import Agent
from crew.base.errors import ToolError
from crew.base.files import write_file
from crew.workspace.paths import resolve, root_of
from crew.workspace.reading import bytes_of

LARGEST_FILE = 50_000_000
MOST_FILES = 50
_placing = threading.Lock()


class Handed(NamedTuple):
    original: str
    copy: str
    digest: str


def hand_over(parent: Agent, child: Agent, paths: list[str]) -> list[Handed]:
    if len(paths) > MOST_FILES:
        raise ToolError(f"A task takes at most {MOST_FILES} files.")
    handed = []
    for path in paths:
        name, data = _read(parent, path)
        handed.append(Handed(name, place(child, name, data), _digest(data)))
    return handed


def hand_back(child: Agent, parent: Agent, paths: list[str], handed: list[Handed]) -> list[str]:
    """Copies what a child returns, and says for each file where it went or why it did not."""
    report = []
    for path in paths[:MOST_FILES]:
        try:
            name, data = _read(child, path)
            # A file that was handed over replaces its original, unless that has changed since.
            source = next((file for file in handed if file.copy == name), Handed(name, name, ""))
            placed = place(parent, source.original, data, may_replace=source.digest)
            report.append(f"Its file {path} is now {placed} in your workspace.")
        except (ToolError, OSError) as error:
            report.append(f"Its file {path} was not copied: {error}")
    if len(paths) > MOST_FILES:
        report.append(f"Only the first {MOST_FILES} files were copied.")
    return report


def place(agent: Agent, name: str, data: bytes, may_replace: str = "") -> str:
    """Saves under `name`, or as name-2 and so on if that holds something else. Returns which."""
    wanted, digest = Path(name), _digest(data)
    for number in count(1):
        candidate = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        target = resolve(agent, f"./{candidate}")
        with _placing:  # Parallel children may return files of the same name.
            present = _digest(target.read_bytes()) if target.is_file() else None
            if not target.exists() or (present == may_replace and number == 1):
                write_file(target, data)
            elif present != digest:
                continue
        break
    return str(candidate)


def _read(agent: Agent, path: str) -> tuple[str, bytes]:
    source = resolve(agent, path)
    return str(source.relative_to(root_of(agent))), bytes_of(source, path, LARGEST_FILE)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
