"""Marked files as the owner sees and clears them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from crew.base.errors import BadInput, NotFound, ToolError
from crew.base.secrets import redact
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.tables import NEWEST
from crew.marks import files, store
from crew.marks.tables import Mark
from crew.text import excerpt, t
from crew.workspace.reading import bytes_of, text_in

BATCH = 200
LONGEST_SHOWN = 50_000


class MarkedFile(NamedTuple):
    id: int
    path: Path
    sources: store.Sources
    marked_at: float

    @property
    def name(self) -> str:
        return f"{self.path.name}/" if self.path.is_dir() else self.path.name

    @property
    def text(self) -> str:
        """For the owner to check. Empty if it is no text, too long to check here, or a link."""
        with suppress(ToolError, OSError):
            if not self.path.is_symlink():
                return redact(text_in(bytes_of(self.path, "", LONGEST_SHOWN), ""))
        return ""

    @property
    def view(self) -> dict[str, Any]:
        return {"path": str(self.path), "sources": list(self.sources)}


def newest_first(before: int = NEWEST) -> Iterator[MarkedFile]:
    while rows := _files_before(before):
        for row in rows:
            if (sources := store.on(row.holder)) and os.path.lexists(row.holder):
                yield MarkedFile(row.id, Path(row.holder), sources, row.marked_at)
        before = rows[-1].id


def page(cursor: int, size: int) -> tuple[list[MarkedFile], int | None]:
    found = list(islice(newest_first(cursor or NEWEST), size + 1))
    return found[:size], found[size - 1].id if found[size:] else None


def clear_listed(mark_id: int) -> None:
    if (row := Mark.find(min(mark_id, NEWEST))) and row.holder.startswith("/"):
        files.clear(Path(row.holder))


def clear_named(given: str) -> int:
    """A file, or a folder with all that is in it. Returns how many had a mark."""
    if "\0" in given or not (path := Path(os.path.expanduser(given))).is_absolute():  # noqa: PTH111
        raise BadInput(t("Give the file's full path, as the list of marked files has it."))
    if not os.path.lexists(path):
        raise NotFound(
            t(
                "There is no file '{given}'. `crew marks` lists the marked ones.",
                given=excerpt(given, 200),
            )
        )
    return sum(map(files.clear, {path.parent.resolve() / path.name, Path(os.path.realpath(path))}))


@compiled.rows
def _files_before(mark_id: int) -> Query[Mark]:
    paths = Mark.holder.startswith("/"), Mark.id < mark_id
    return Mark.select().where(*paths).order_by(Mark.id.desc()).limit(BATCH)
