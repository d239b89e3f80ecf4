"""Brings the search index up to date with the files and the conversations, when asked to."""

import math
import os
import threading
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import peewee
from peewee import Value, fn

from crew.base.home import home
from crew.base.secrets import redact
from crew.config.settings import config
from crew.db import compiled
from crew.db.connection import database, transaction
from crew.db.enums import MessageRole
from crew.db.tables import Conversation, Message, Run
from crew.memory import notes, pieces, store, vectors
from crew.memory.index import (
    COLUMNS,
    PASSAGE_BITS,
    SEARCH,
    SHARED,
    Indexed,
    Passage,
    newest_first,
    shelf_of,
)
from crew.text import frontmatter

PLACES = range(2, 2**PASSAGE_BITS - 2)  # Two steps from any of them stay within the passage.
PIECES_PER_MESSAGE = 100
BATCH = 1000  # Entries in one commit, so that a long rebuild does not hold up turns.
MESSAGES_IN_A_BATCH = 200
_CONVERSATIONS = "conversations"  # As a source, it records the last message that is indexed.
_MODEL, _NO_OWNER = "model", "/"
_refreshing = threading.Lock()
_SOURCES: Any = peewee.Table("search_source", ("path", "owner", "seen", "first", "last")).bind(
    database
)


def refresh(owners: list[str], seconds: float = math.inf) -> int | None:
    """Indexes the files that have changed and the messages that are new, and says how many files.

    None if the time has run out first. What is done by then is kept.
    """
    end = time.monotonic() + seconds
    if not _refreshing.acquire(timeout=min(seconds, threading.TIMEOUT_MAX)):
        return None
    try:
        count = 0
        for owner in owners:
            for files in _follow_files(owner):
                count += files
                if time.monotonic() > end:
                    return None
        while _take_in_messages():
            if time.monotonic() > end:
                return None
        return count
    finally:
        _refreshing.release()


def follow_model(name: str) -> None:
    """The vectors are those of one model."""
    if dict(_files_seen(_NO_OWNER)).get(_MODEL) != name:
        with transaction():
            vectors.drop_all()
            _record_source(_MODEL, _NO_OWNER, name, 0, 0)


def known_owners() -> list[str]:
    """Those that have been deleted too."""
    listed = _SOURCES.select(_SOURCES.owner).where(_SOURCES.owner != _NO_OWNER).distinct()
    return [owner for (owner,) in listed.tuples()]


def clear() -> None:
    with _refreshing, transaction():
        SEARCH.delete().execute()
        _SOURCES.delete().execute()
        vectors.clear()


def redo_runs(run_ids: Iterable[int]) -> None:
    """Inside a commit that has changed or deleted their messages."""
    wanted = set(run_ids)
    said = SEARCH.select(SEARCH.rowid, SEARCH.run_id).where(SEARCH.run_id.is_null(False))
    for row_id in (
        [row for row, run_id in said.tuples().iterator() if run_id in wanted] if wanted else ()
    ):
        _delete(row_id, row_id)
    for run_id in sorted(wanted):
        _add_messages(
            _messages().where(Message.run_id == run_id, Message.id <= _last_indexed()).tuples()
        )


def compact() -> None:
    """FTS5 keeps the words of deleted entries until it merges its parts."""
    with transaction():
        SEARCH.insert(search="optimize").execute()


def _follow_files(owner: str) -> Iterator[int]:
    """After each commit, how many files that took in."""
    known = dict(_files_seen(owner))
    present = dict(_files_of(owner))
    changed = sorted({name for name, _ in known.items() ^ present.items()}, reverse=True)
    while changed:
        batch, size = dict[str, list[Passage]](), 0
        while changed and size < BATCH:
            name = changed.pop()
            batch[name] = _passages_in(owner, name) if name in present else []
            size += 1 + sum(map(len, batch[name]))
        with transaction():
            for name, found in batch.items():
                _replace(owner, name, present.get(name), found)
        yield len(batch)


def _files_of(owner: str) -> Iterator[tuple[str, str]]:
    """By name in the home, with what shows a change. This runs for each search, hence no Path."""
    top = "users/owner" if owner == SHARED else f"agents/{owner}"
    wanted = ("USER.md", "facts") if owner == SHARED else ("MEMORY.md", "memory")
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            listed = list(os.scandir(f"{home.root}/{folder}"))
        except OSError:
            continue
        for each in listed:
            name = each.name
            if name[0] == "." or not name.isprintable() or (folder == top and name not in wanted):
                continue
            if name.endswith(".md") and each.is_file():
                status = each.stat()
                yield f"{folder}/{name}", f"{status.st_ctime_ns} {status.st_size}"
            elif each.is_dir(follow_symlinks=folder == top):
                folders.append(f"{folder}/{name}")


def _passages_in(owner: str, name: str) -> list[Passage]:
    path = home.root / name
    kind = "fact" if owner == SHARED else "wiki" if "/memory/wiki/" in name else "note"
    kind = "memory" if path == store.memory_file(owner) else kind
    title = path.stem if kind in ("fact", "wiki") and path != store.user_file() else ""
    text = notes.without_marks(store.read(path))
    text = redact(frontmatter.split(text)[1] if kind == "wiki" else text)
    at = _time_of(path)
    return [
        [Indexed.of(owner, kind, name, at, piece, title) for piece in each]
        for each in pieces.passages_in(text)
    ]


def _time_of(path: Path) -> float:
    try:
        return datetime.strptime(path.stem, "%Y-%m-%d").replace(tzinfo=config().zone).timestamp()
    except (ValueError, OverflowError):
        return path.stat().st_mtime if path.exists() else 0


def _replace(owner: str, name: str, seen: str | None, found: list[Passage]) -> None:
    known: dict[int, bytes] = {}  # The vectors of its lines, most of which it will still have.
    for first, last in _forget_source(name):
        known |= _delete(first, last)
    if seen:
        ids = _insert(shelf_of(owner, is_said=False), found, known)
        _record_source(name, owner, seen, min(ids, default=0), max(ids, default=-1))


def _delete(first: int, last: int) -> dict[int, bytes]:
    _delete_entries(first, last)
    return vectors.take_between(first, last)


def _take_in_messages() -> bool:
    after = _last_indexed()
    if not (last := _end_of_batch(after)):
        return False
    with transaction():
        if _last_indexed() == after:  # Another process may have been first.
            _add_messages(_messages_between(after, last))
            _record_source(_CONVERSATIONS, _NO_OWNER, "", 0, last)
    return True


def _add_messages(messages: Iterable[tuple[Any, ...]]) -> None:
    """A question and its answer are a passage."""
    by_agent: dict[str, dict[int, Passage]] = {}
    for _, agent, conversation, at, text, run_id, is_wanted in messages:
        cut = pieces.paragraphs_in(redact(text))[:PIECES_PER_MESSAGE] if is_wanted else []
        by_agent.setdefault(agent, {}).setdefault(run_id, []).extend(
            Indexed.of(agent, "conversation", f"c{conversation}", at, piece, run_id=run_id)
            for piece in cut
        )
    for agent, passages in by_agent.items():
        _insert(shelf_of(agent, is_said=True), list(passages.values()), {})


def _insert(shelf: range, passages: list[Passage], known: dict[int, bytes]) -> list[int]:
    number, ids = (_newest_between(shelf.start, shelf.stop - 1) or shelf.start) >> PASSAGE_BITS, []
    for passage in passages:
        for position, entry in enumerate(passage):
            number += position % len(PLACES) == 0
            ids.append(row_id := number << PASSAGE_BITS | PLACES[position % len(PLACES)])
            _ADD_ENTRY.run([row_id, *entry])
            vectors.add(row_id, entry.text, known)
    return ids


@compiled.scalar
def _newest_between(first: int, last: int) -> Any:
    return newest_first(first, last).limit(1)


_ADD_ENTRY = compiled.Statement(lambda *row: SEARCH.insert([row], COLUMNS), len(COLUMNS))


@compiled.tuples
def _delete_entries(first: int, last: int) -> Any:
    return SEARCH.delete().where(SEARCH.rowid.between(first, last))


@compiled.tuples
def _files_seen(owner: str) -> Any:
    return _SOURCES.select(_SOURCES.path, _SOURCES.seen).where(_SOURCES.owner == owner)


@compiled.tuples
def _forget_source(path: str) -> Any:
    return _SOURCES.delete().where(_SOURCES.path == path).returning(_SOURCES.first, _SOURCES.last)


@compiled.tuples
def _record_source(path: str, owner: str, seen: str, first: int, last: int) -> Any:
    return _SOURCES.replace(path=path, owner=owner, seen=seen, first=first, last=last)


@compiled.scalar
def _last_indexed() -> Any:
    last = fn.coalesce(fn.max(_SOURCES.last), 0)
    return _SOURCES.select(last).where(_SOURCES.path == _CONVERSATIONS)


@compiled.scalar
def _end_of_batch(after: int) -> Any:
    batch = (
        Message.select(Message.id)
        .where(Message.id > after)
        .order_by(Message.id)
        .limit(MESSAGES_IN_A_BATCH)
    )
    return Message.select(fn.max(Message.id)).where(Message.id.in_(batch))


@compiled.tuples
def _messages_between(after: int, last: int) -> Any:
    return _messages().where(Message.id > after, Message.id <= last)


def _messages() -> Any:
    """The last column says whether it is wanted. What the roles of a flow say is not.

    Nor is a schedule's own conversation, which may be pruned. Its result is found where it went.
    """
    is_wanted = Message.role.in_([MessageRole.USER, MessageRole.ASSISTANT, MessageRole.POSTED]) & (
        Run.contract == Value("null", converter=False)
    )
    is_wanted &= Conversation.series.is_null()
    said = Message.conversation_id, Message.created_at, Message.text, Message.run_id
    return (
        Message.select(Message.id, Conversation.agent, *said, is_wanted)
        .join(Run, on=Run.id == Message.run_id)
        .join(Conversation, on=Conversation.id == Message.conversation_id)
        .order_by(Message.id)
    )
