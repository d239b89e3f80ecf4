"""Opening the database: creating it, migrating it, and following a home that has moved."""

import json
import sqlite3
from pathlib import Path

import peewee
from tenacity import Retrying, stop_after_delay, wait_random

from crew.base.errors import ConfigError
from crew.db.connection import database, execute, rows, transaction
from crew.db.migrations import MIGRATIONS

SMALLEST_PAGE = 512


def open_database(path: Path) -> None:
    pragmas = {
        "page_size": 1024,  # A step changes a few bytes in a dozen pages, each written whole.
        "cache_size": -128,  # In KiB. Another connection's commit empties it anyway.
        "busy_timeout": 2000,
        "synchronous": "full",
        "fullfsync": 1,
        "foreign_keys": 1,
    }
    if not database.deferred:
        database.close_all()
    database.init(str(path), pragmas=pragmas)
    try:
        # An empty file is a new database only beside this mark. Otherwise it has been cut short.
        mark = path.with_name(f"{path.name}-new")
        if not path.exists():
            mark.touch()
            path.touch(mode=0o600)
        elif not mark.exists() and path.stat().st_size < SMALLEST_PAGE:
            raise sqlite3.DatabaseError("it is damaged, with next to nothing left in it")
        if _version(path) < len(MIGRATIONS):
            _migrate(path)
        mark.unlink(missing_ok=True)
        _follow_home(str(path.parent))
    except (peewee.DatabaseError, sqlite3.DatabaseError, OSError) as error:
        raise ConfigError(
            f"{path} cannot be opened: {error}. Crew has left it as it is. "
            "Check its permissions, or use `crew restore`; moving it away starts an empty history."
        ) from None


def _version(path: Path) -> int:
    version: int = database.pragma("user_version")
    if version > len(MIGRATIONS):
        raise ConfigError(
            f"{path} was written by a newer release of Crew (format {version}; this one reads up "
            f"to {len(MIGRATIONS)}). Upgrade Crew, or set CREW_HOME to another folder."
        )
    return version


def _migrate(path: Path) -> None:
    # Two first starts can collide here, and SQLite does not wait for this pragma's lock.
    Retrying(stop=stop_after_delay(5), wait=wait_random(0, 0.05), reraise=True)(
        database.pragma, "journal_mode", "wal"
    )
    with transaction():
        for migration in MIGRATIONS[_version(path) :]:
            for statement in migration.split(";\n"):
                database.execute_sql(statement)
        database.pragma("user_version", len(MIGRATIONS))


def _follow_home(root: str) -> None:
    """A restored or copied home must not go on working in the folders of the original."""
    if rows("SELECT root FROM place") == [(root,)]:
        return
    with transaction():
        for (earlier,) in rows("DELETE FROM place RETURNING root"):
            old, new = f"{earlier}/", f"{root}/"
            for table, column in (("run", "folder"), ("flow", "output")):
                moved = f"{column} = ? || substr({column}, {len(old) + 1})"
                execute(f"UPDATE {table} SET {moved} WHERE instr({column}, ?) = 1", new, old)
            quoted = [json.dumps(each)[:-1] for each in (old, new)]
            execute("UPDATE flow SET inputs = replace(inputs, ?, ?)", *quoted)
            to_publish = "tool = 'publish' AND caller_id"
            execute(
                f"UPDATE call SET arguments = replace(arguments, ?, ?) WHERE {to_publish}", *quoted
            )
        execute("INSERT INTO place VALUES (?)", root)
