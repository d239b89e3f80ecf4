"""Bringing a database up to the present format. All of the upgrade commits, or none of it does."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tenacity import Retrying, stop_after_delay, wait_random

from crew.base.errors import ConfigError, StorageUnavailable
from crew.db.migrations import MIGRATIONS

PATIENCE_SECONDS = 600  # Another process may be upgrading a large file.
PAGE_BYTES = 1024  # A step changes a few bytes in a dozen pages, each written whole.


def upgrade(path: Path, before_upgrade: Callable[[], None]) -> None:
    copy = path.with_name(f"{path.name}-before-upgrade")
    with closing(_connect(path)) as database:
        if _format_of(database, path) < len(MIGRATIONS):
            before_upgrade()
            try:
                _migrate(database, path, copy)
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                    raise
                copy.unlink(missing_ok=True)
                raise StorageUnavailable(
                    f"{path} could not be upgraded ({error}), and is as it was. Free some disk "
                    "space: the upgrade needs about four times the file's size for a moment."
                ) from None
    copy.unlink(missing_ok=True)  # A kill just after the commit leaves it to the next start.


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=PATIENCE_SECONDS, isolation_level=None)


def _format_of(database: sqlite3.Connection, path: Path) -> int:
    number: int = database.execute("PRAGMA user_version").fetchone()[0]
    if number > len(MIGRATIONS):
        raise ConfigError(
            f"{path} was written by a newer release of Crew (format {number}; this one reads up "
            f"to {len(MIGRATIONS)}). Upgrade Crew, or set CREW_HOME to another folder."
        )
    return number


def _migrate(database: sqlite3.Connection, path: Path, copy: Path) -> None:
    # Foreign keys are checked at the end instead, so that a table can be dropped and made anew.
    for pragma in (
        f"page_size = {PAGE_BYTES}",
        "synchronous = full",
        "fullfsync = 1",
        "foreign_keys = 0",
    ):
        database.execute(f"PRAGMA {pragma}")
    # Two first starts can collide here, and SQLite does not wait for this pragma's lock.
    Retrying(stop=stop_after_delay(5), wait=wait_random(0, 0.05), reraise=True)(
        database.execute, "PRAGMA journal_mode = wal"
    )
    with database:
        database.execute("BEGIN IMMEDIATE")
        number = _format_of(database, path)  # Another process may have been first.
        if number == len(MIGRATIONS):
            return
        if number:
            _copy(path, copy)
        orphans = _orphans(database)
        for migration in MIGRATIONS[number:]:
            migration(database)
        if _orphans(database) > orphans:
            raise sqlite3.IntegrityError("the upgrade would leave rows that refer to nothing")
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Its log is as large as the file.


def _copy(path: Path, copy: Path) -> None:
    for leftover in copy.parent.glob(f"{copy.name}*"):
        leftover.unlink()
    copy.touch(mode=0o600)
    with closing(_connect(path)) as source, closing(_connect(copy)) as target:
        source.backup(target)


def _orphans(database: sqlite3.Connection) -> int:
    return sum(1 for _ in database.execute("PRAGMA foreign_key_check"))
