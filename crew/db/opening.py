"""Opening the database: creating it, or bringing it up to date."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

import peewee

from crew.base.errors import ConfigError, Damaged, StorageUnavailable
from crew.db.connection import database, lacks_space
from crew.db.upgrading import upgrade

SMALLEST_PAGE = 512


def open_database(path: Path, before_upgrade: Callable[[], None] = lambda: None) -> None:
    """`before_upgrade` may refuse to let an older format be changed just now."""
    pragmas = {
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
        upgrade(path, before_upgrade)
        mark.unlink(missing_ok=True)
    except (peewee.DatabaseError, sqlite3.DatabaseError, Damaged, OSError) as error:
        if lacks_space(error):  # Not a config error, so that a service manager tries again.
            raise StorageUnavailable(
                f"{path} cannot be opened: {error}. Nothing is lost. Free some space on its disk; "
                "a service then comes back by itself."
            ) from None
        raise ConfigError(
            f"{path} cannot be opened: {error}. Crew has left it as it is. "
            "Check its permissions, or use `crew restore`; moving it away starts an empty history."
        ) from None
