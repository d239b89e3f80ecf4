"""An agent's daily notes."""

import codecs
import re
from datetime import date, datetime
from pathlib import Path

from crew.base import clock
from crew.base.errors import ChangedMeanwhile
from crew.base.files import append_to_file, digest, storable, write_file
from crew.base.home import home
from crew.config.settings import config
from crew.memory import store
from crew.text import first_bytes, t

DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MARK = re.compile(r" ?<!-- [0-9a-f]{8} -->")

Basis = dict[str, tuple[int, str]]  # By day: how many characters have been read, and their digest.


def today() -> date:
    return datetime.fromtimestamp(clock.now(), config().zone).date()


def folder_of(agent_id: str) -> Path:
    return home.agents / agent_id / "memory"


def file_of(agent_id: str, day: date | str) -> Path:
    return folder_of(agent_id) / f"{day}.md"


def days(agent_id: str) -> list[str]:
    found = (path.stem for path in folder_of(agent_id).glob("*.md"))
    return sorted(filter(DAY.fullmatch, found))


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def marked_in(text: str) -> list[tuple[str, str]]:
    """Each note that a run has saved, without its time, and its key."""
    return re.findall(r"(?m)^[-*] \d\d:\d\d (.*(?:\n  .*)*?) <!-- ([0-9a-f]{8}) -->", text)


def text_of(agent_id: str, day: date | str) -> str:
    return without_marks(store.read(file_of(agent_id, day)))


def append(agent_id: str, text: str, key: str) -> str:
    """Adds a note once for each key, and returns its day. The key stays in it as a comment."""
    now, mark = datetime.fromtimestamp(clock.now(), config().zone), f"<!-- {key[:8]} -->"
    note = f"- {now:%H:%M} " + "\n  ".join(storable(text).strip().splitlines()) + f" {mark}\n"
    with store.writing():
        store.require_agent(agent_id)
        # A replay may come days later. And an editor may swap the file just as this writes to it.
        for _ in range(4):
            for day in {*days(agent_id)[-3:], str(now.date())}:
                if mark in store.read(file_of(agent_id, day)):
                    return day
            _add(file_of(agent_id, now.date()), note)
    raise ChangedMeanwhile(t("Something keeps replacing today's notes, so this one was not saved."))


def _add(path: Path, note: str) -> None:
    data = path.read_bytes() if path.exists() else b""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        write_file(path, data := store.read(path).encode())
    note = note if data.endswith(b"\n") or not data else f"\n{note}"
    append_to_file(path, note.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode())


def unread(agent_id: str, basis: Basis, room: int) -> tuple[dict[str, str], Basis]:
    """The oldest notes beyond `basis` that fit `room` bytes, by day, and the basis after them."""
    batch, after = dict[str, str](), dict(basis)
    for day in days(agent_id):
        text = text_of(agent_id, day).rstrip()
        length, mark = basis.get(day, (0, ""))
        start = length if mark == _mark(text[:length]) else 0  # An edit makes the whole day new.
        if not (rest := text[start:]).strip():
            continue
        taken = first_bytes(rest, room)
        if taken != rest:
            taken = taken.rpartition("\n")[0] or ("" if batch else taken)
        if taken:
            batch[day], end = taken.strip(), start + len(taken)
            after[day] = end, _mark(text[:end])
            room -= len(taken.encode()) + 20
        if taken != rest:
            break
    return batch, after


def _mark(text: str) -> str:
    return digest(text)[:8]
