"""The search index, on SQLite's FTS5. `indexing` keeps it up to date.

An entry's row id says where it stands: its shelf, then its passage, then its place in that. Each
owner's files are one shelf and its conversations another, so a query reads only what its agent may
find, newest first. And an entry's neighbours are known from its id alone.
"""

import zlib
from datetime import datetime
from typing import Any, NamedTuple

import peewee
from peewee import Expression

from crew.base.secrets import redact
from crew.config.settings import config
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import database
from crew.db.tables import Message
from crew.memory import periods, vectors
from crew.text.folding import terms_in

SHARED = ""
SHELF_BITS, PASSAGE_BITS = 36, 7


class Indexed(NamedTuple):
    words: str
    owner: str
    kind: str  # note, memory, fact, wiki or conversation
    source: str  # A path in the home, or a conversation's id.
    at: float
    text: str
    run_id: int | None = None

    @classmethod
    def of(
        cls,
        owner: str,
        kind: str,
        source: str,
        at: float,
        text: str,
        title: str = "",
        run_id: int | None = None,
    ) -> "Indexed":
        day = periods.words_for(datetime.fromtimestamp(at, config().zone).date())
        return cls(
            " ".join([*terms_in(f"{title} {text}"), day]), owner, kind, source, at, text, run_id
        )


Passage = list[Indexed]


# An FTS5 table has a hidden column of its own name, which is what a query matches.
SEARCH: Any = peewee.Table("search", ("rowid", "search", *Indexed._fields)).bind(database)
COLUMNS = [SEARCH.rowid, *(getattr(SEARCH, name) for name in Indexed._fields)]


def shelves_of(owner: str) -> list[range]:
    return [shelf_of(owner, is_said) for is_said in ([False] if owner == SHARED else [False, True])]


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


def size_of(shelves: list[range], most: int) -> int:
    return min(sum(vectors.count_between(s.start, s.stop - 1, most) for s in shelves), most)


def shelf_of(owner: str, is_said: bool) -> range:
    number = zlib.crc32(owner.encode()) % 2**26 * 2 + is_said
    return range(number << SHELF_BITS, (number + 1 << SHELF_BITS) - 1)


def newest_first(first: int, last: int) -> Any:
    on_shelf = SEARCH.select(SEARCH.rowid).where(SEARCH.rowid.between(first, last))
    return on_shelf.order_by(SEARCH.rowid.desc())


@compiled.tuples
def _matches(expression: str, first: int, last: int, limit: int) -> Any:
    return (
        newest_first(first, last).where(Expression(SEARCH.search, "MATCH", expression)).limit(limit)
    )


@compiled.tuples
def _entry(row_id: int) -> Any:
    return SEARCH.select(*COLUMNS).where(SEARCH.rowid == row_id)


@compiled.rows
def _messages_at(run_id: int, at: float) -> Query[Message]:
    return Message.select().where(Message.run_id == run_id, Message.created_at == at)
