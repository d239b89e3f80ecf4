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
from typing import NamedTuple

from crew.base.home import home
from crew.base.secrets import redact
from crew.config.settings import config
from crew.db.connection import database, rows, transaction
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


def shelves_of(owner: str) -> list[range]:
    return [_shelf(owner, is_said) for is_said in (False, True)[: 1 + (owner != SHARED)]]


def newest_matches(expression: str, shelf: range, limit: int) -> list[int]:
    sql = "SELECT rowid FROM search(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?"
    return [row_id for (row_id,) in rows(sql, expression, shelf.start, shelf.stop - 1, limit)]


def entries(ids: list[int]) -> dict[int, Indexed]:
    sql = f"SELECT rowid, * FROM search WHERE rowid IN ({', '.join('?' * len(ids))})"
    return {row[0]: Indexed(*row[1:]) for row in rows(sql, *ids)}


def refresh(owners: list[str]) -> int:
    """Indexes the files that have changed and the messages that are new. Returns how many files."""
    with _refreshing:
        while _take_in_messages():
            pass
        return sum(map(_follow_files, owners))


def clear() -> None:
    with _refreshing, transaction():
        rows("DELETE FROM search")
        rows("DELETE FROM search_source")


def _follow_files(owner: str) -> int:
    known = dict(rows("SELECT path, seen FROM search_source WHERE owner = ?", owner))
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
    for first, last in rows("DELETE FROM search_source WHERE path = ? RETURNING first, last", name):
        rows("DELETE FROM search WHERE rowid BETWEEN ? AND ?", first, last)
    if seen:
        first = _insert(_shelf(owner, is_said=False), found)
        source = name, owner, seen, first, first + len(found) - 1
        rows("INSERT INTO search_source VALUES (?, ?, ?, ?, ?)", *source)


def _take_in_messages() -> bool:
    watermark = "SELECT coalesce(max(last), 0) FROM search_source WHERE path = ?"
    [(after,)] = rows(watermark, _CONVERSATIONS)
    said = """
        SELECT message.id, conversation.agent, message.conversation_id, message.created_at, text,
            run_id, role IN ('user', 'assistant', 'posted') AND contract = 'null'
        FROM message JOIN run ON run.id = run_id
            JOIN conversation ON conversation.id = message.conversation_id
        WHERE message.id > ? ORDER BY message.id LIMIT ?"""
    if not (messages := rows(said, after, BATCH)):
        return False
    by_agent: dict[str, list[Indexed]] = {}
    for _, agent, conversation, at, text, run_id, is_wanted in messages:
        by_agent.setdefault(agent, []).extend(
            Indexed(_words(piece), agent, "conversation", f"c{conversation}", at, piece, run_id)
            for piece in (_pieces(redact(text))[:PIECES_PER_MESSAGE] if is_wanted and text else ())
        )
    with transaction():
        if rows(watermark, _CONVERSATIONS) == [(after,)]:  # Another process may have been first.
            for agent, found in by_agent.items():
                _insert(_shelf(agent, is_said=True), found)
            mark = "REPLACE INTO search_source VALUES (?, '/', '', 0, ?)"
            rows(mark, _CONVERSATIONS, messages[-1][0])
    return True


def _insert(shelf: range, found: list[Indexed]) -> int:
    newest = "SELECT rowid FROM search WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT 1"
    first = next((at + 1 for (at,) in rows(newest, shelf.start, shelf.stop - 1)), shelf.start)
    database.cursor().executemany(
        f"INSERT INTO search (rowid, {', '.join(Indexed._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(row_id, *entry) for row_id, entry in enumerate(found, first)],
    )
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
