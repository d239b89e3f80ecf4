"""The search index, on SQLite's FTS5. It follows the files and the conversations when asked to.

Each owner's files are one shelf of row ids and its conversations another, so a query reads only
what its agent may find, newest first.
"""

import os
import re
import threading
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import peewee
from peewee import Expression, Value, fn

from crew.base.home import home
from crew.base.secrets import redact
from crew.config.settings import config
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import database, transaction
from crew.db.enums import MessageRole
from crew.db.tables import Conversation, Message, Run
from crew.memory import notes, store
from crew.text import frontmatter
from crew.text.folding import words_in

SHARED = ""
SHELF_BITS = 36
LONGEST_PIECE = 1200
PIECES_PER_MESSAGE = 100
BATCH = 1000  # Entries in one commit, so that a long rebuild does not hold up turns.
_CONVERSATIONS = "conversations"  # As a source, it records the last message that is indexed.
_BREAK = re.compile(r"\n\s*\n|\n(?=[-*] \d\d:\d\d )")
_refreshing = threading.Lock()


class Indexed(NamedTuple):
    words: str
    owner: str
    kind: str  # note, memory, fact, wiki or conversation
    source: str  # A path in the home, or a conversation's id.
    at: float
    text: str
    run_id: int | None = None


# An FTS5 table has a hidden column of its own name, which is what a query matches.
_SEARCH: Any = peewee.Table("search", ("rowid", "search", *Indexed._fields)).bind(database)
_COLUMNS = [_SEARCH.rowid, *(getattr(_SEARCH, name) for name in Indexed._fields)]
_SOURCES: Any = peewee.Table("search_source", ("path", "owner", "seen", "first", "last")).bind(
    database
)


def shelves_of(owner: str) -> list[range]:
    return [_shelf(owner, is_said) for is_said in (False, True)[: 1 + (owner != SHARED)]]


def newest_matches(expression: str, shelf: range, limit: int) -> list[int]:
    return [row_id for (row_id,) in _matches(expression, shelf.start, shelf.stop - 1, limit)]


def entries(ids: list[int]) -> dict[int, Indexed]:
    return {row[0]: Indexed(*row[1:]) for row_id in ids for row in _entry(row_id)}


def message_of(entry: Indexed) -> str | None:
    """The id of the message that an entry is a piece of."""
    if entry.run_id is None:
        return None
    found = _messages_at(entry.run_id, entry.at)
    if found[1:]:
        found = [each for each in found if entry.text in redact(each.text)]
    return found[0].ref if found else None


def refresh(owners: list[str]) -> int:
    """Indexes the files that have changed and the messages that are new. Returns how many files."""
    with _refreshing:
        while _take_in_messages():
            pass
        return sum(map(_follow_files, owners))


def clear() -> None:
    with _refreshing, transaction():
        _SEARCH.delete().execute()
        _SOURCES.delete().execute()


def _follow_files(owner: str) -> int:
    known = dict(_files_seen(owner))
    present = dict(_files_of(owner))
    changed = sorted({name for name, _ in known.items() ^ present.items()}, reverse=True)
    count = len(changed)
    while changed:
        batch: dict[str, list[Indexed]] = {}
        while changed and sum(map(len, batch.values())) + len(batch) < BATCH:
            name = changed.pop()
            batch[name] = _entries_in(owner, name) if name in present else []
        with transaction():
            for name, found in batch.items():
                _replace(owner, name, present.get(name), found)
    return count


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


def _entries_in(owner: str, name: str) -> list[Indexed]:
    path = home.root / name
    kind = "fact" if owner == SHARED else "wiki" if "/memory/wiki/" in name else "note"
    kind = "memory" if path == store.memory_file(owner) else kind
    title = f"{path.stem} " if kind in ("fact", "wiki") and path != store.user_file() else ""
    text = notes.without_marks(store.read(path))
    text = redact(frontmatter.split(text)[1] if kind == "wiki" else text)
    at = _time_of(path)
    return [Indexed(_words(title + piece), owner, kind, name, at, piece) for piece in _pieces(text)]


def _time_of(path: Path) -> float:
    try:
        return datetime.strptime(path.stem, "%Y-%m-%d").replace(tzinfo=config().zone).timestamp()
    except (ValueError, OverflowError):
        return path.stat().st_mtime if path.exists() else 0


def _replace(owner: str, name: str, seen: str | None, found: list[Indexed]) -> None:
    for first, last in _forget_source(name):
        _delete_entries(first, last)
    if seen:
        first = _insert(_shelf(owner, is_said=False), found)
        _record_source(name, owner, seen, first, first + len(found) - 1)


def _take_in_messages() -> bool:
    after = _last_indexed()
    if not (messages := _messages_after(after)):
        return False
    by_agent: dict[str, list[Indexed]] = {}
    for _, agent, conversation, at, text, run_id, is_wanted in messages:
        by_agent.setdefault(agent, []).extend(
            Indexed(_words(piece), agent, "conversation", f"c{conversation}", at, piece, run_id)
            for piece in (_pieces(redact(text))[:PIECES_PER_MESSAGE] if is_wanted and text else ())
        )
    with transaction():
        if _last_indexed() == after:  # Another process may have been first.
            for agent, found in by_agent.items():
                _insert(_shelf(agent, is_said=True), found)
            _record_source(_CONVERSATIONS, "/", "", 0, messages[-1][0])
    return True


def _insert(shelf: range, found: list[Indexed]) -> int:
    first = (_newest_between(shelf.start, shelf.stop - 1) or shelf.start - 1) + 1
    for row_id, entry in enumerate(found, first):
        _ADD_ENTRY.run([row_id, *entry])
    return first


def _pieces(text: str) -> list[str]:
    """Paragraphs and notes. Long ones are cut into pieces that overlap, so no word is lost."""
    paragraphs = filter(None, map(str.strip, _BREAK.split(text)))
    return [
        paragraph[start : start + LONGEST_PIECE]
        for paragraph in paragraphs
        for start in range(0, max(len(paragraph) - 100, 1), LONGEST_PIECE - 100)
    ]


def _words(text: str) -> str:
    return " ".join(words_in(text))


def _shelf(owner: str, is_said: bool) -> range:
    number = zlib.crc32(owner.encode()) % 2**26 * 2 + is_said
    return range(number << SHELF_BITS, (number + 1 << SHELF_BITS) - 1)


def _newest_first(first: int, last: int) -> Any:
    on_shelf = _SEARCH.select(_SEARCH.rowid).where(_SEARCH.rowid.between(first, last))
    return on_shelf.order_by(_SEARCH.rowid.desc())


@compiled.tuples
def _matches(expression: str, first: int, last: int, limit: int) -> Any:
    return (
        _newest_first(first, last)
        .where(Expression(_SEARCH.search, "MATCH", expression))
        .limit(limit)
    )


@compiled.scalar
def _newest_between(first: int, last: int) -> Any:
    return _newest_first(first, last).limit(1)


@compiled.tuples
def _entry(row_id: int) -> Any:
    return _SEARCH.select(*_COLUMNS).where(_SEARCH.rowid == row_id)


_ADD_ENTRY = compiled.Statement(lambda *row: _SEARCH.insert([row], _COLUMNS), len(_COLUMNS))


@compiled.tuples
def _delete_entries(first: int, last: int) -> Any:
    return _SEARCH.delete().where(_SEARCH.rowid.between(first, last))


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


@compiled.rows
def _messages_at(run_id: int, at: float) -> Query[Message]:
    return Message.select().where(Message.run_id == run_id, Message.created_at == at)


@compiled.tuples
def _messages_after(message_id: int) -> Any:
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
        .where(Message.id > message_id)
        .order_by(Message.id)
        .limit(BATCH)
    )
