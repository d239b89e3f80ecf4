"""The connection, and the transaction that every write goes through."""

import errno
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import lru_cache
from typing import Any, Self, TypeVar

import peewee
from playhouse.pool import PooledSqliteDatabase

from crew.base.bus import bus
from crew.base.errors import Damaged, StorageUnavailable
from crew.text import excerpt, t

log = logging.getLogger(__name__)
T = TypeVar("T")
PATIENCE_SECONDS = 30
_PASSING_FAULTS = ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "NOMEM")


class _Cursor(sqlite3.Cursor):
    """SQLite finds damage wherever it reads, so every way of reading has to name it."""

    def execute(self, sql: str, parameters: Any = ()) -> Self:
        return _naming_damage(super().execute, sql, parameters)

    def fetchone(self) -> Any:
        return _naming_damage(super().fetchone)

    def fetchall(self) -> list[Any]:
        return _naming_damage(super().fetchall)


class _Database(PooledSqliteDatabase):  # type: ignore[misc]
    def cursor(self, named_cursor: object = None) -> sqlite3.Cursor:
        cursor: sqlite3.Cursor = self.connection().cursor(_Cursor)
        return cursor


# A connection takes a third of a megabyte and there are 80 threads, so an idle one gives it back.
database = _Database(None, max_connections=None, check_same_thread=False)

# SQLite makes a second writer sleep and poll; a lock hands over at once.
_writer = threading.Lock()
_thread = threading.local()


def execute(sql: str, parameters: Sequence[object] = ()) -> tuple[list[Any], sqlite3.Cursor]:
    """The rows of a compiled statement, and its cursor."""
    try:
        cursor = database.connection().execute(sql, parameters)
        return cursor.fetchall(), cursor
    except sqlite3.DatabaseError as error:
        raise _explained(error) from None


def damage() -> str | None:
    """Reads the whole file."""
    try:
        [(verdict,)] = execute("PRAGMA quick_check(1)")[0]
    except Damaged as error:
        return str(error)
    return None if verdict == "ok" else str(_damaged(excerpt(verdict, 100)))


def vacuum() -> None:
    """Writes the file afresh and empties its log, so that neither keeps a deleted byte."""
    with _writer:
        try:
            execute("VACUUM")
            [(is_busy, _, _)] = execute("PRAGMA wal_checkpoint(TRUNCATE)")[0]
        except sqlite3.OperationalError as error:
            raise _unavailable(str(error)) from None
    if is_busy:
        raise _unavailable(t("another program is reading it"))


def lacks_space(error: BaseException) -> bool:
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return is_full or _fault(error).startswith(("FULL", "IOERR"))


def is_locked() -> bool:
    """Whether a writer has held the file for a whole second. The answer is kept for a moment."""
    return _is_locked(database.database, time.monotonic() // 3)


@lru_cache(maxsize=1)
def _is_locked(path: str, moment: float) -> bool:
    with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as probe:
        try:
            probe.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            return _fault(error).startswith("BUSY")
    return False


def transaction(patience: float = PATIENCE_SECONDS) -> AbstractContextManager[None]:
    """Commits the block durably, or raises StorageUnavailable. Nested, it joins the outer."""
    return nullcontext() if database.in_transaction() else _outermost(patience)


@contextmanager
def _outermost(patience: float) -> Iterator[None]:
    give_up_at = time.monotonic() + patience
    if not _writer.acquire(timeout=patience):
        raise _unavailable(t("database is locked"))
    callbacks: list[Callable[[], object]] = []
    _thread.callbacks = callbacks
    try:
        _begin(give_up_at)
        database.push_transaction(None)
        try:
            yield
            database.commit()
        finally:
            database.pop_transaction()
            if database.connection().in_transaction:
                database.rollback()
    except (peewee.OperationalError, sqlite3.OperationalError) as error:
        if _fault(error).startswith(_PASSING_FAULTS):
            raise _unavailable(str(error)) from error
        raise
    finally:
        _writer.release()
    for callback in callbacks:
        try:
            callback()
        except Exception:  # The commit stands, and the callbacks after this one must still run.
            log.exception("Something that follows a commit failed")
    bus.rows_changed()


@contextmanager
def savepoint() -> Iterator[None]:
    """Inside a transaction: if the block raises, only the block is undone."""
    callbacks = len(_thread.callbacks)
    try:
        with database.savepoint():
            yield
    except BaseException:
        del _thread.callbacks[callbacks:]
        raise


@contextmanager
def snapshot() -> Iterator[None]:
    """Lets several reads see one moment. It blocks no writer, and must not write."""
    if database.connection().in_transaction:
        yield
        return
    database.begin()
    try:
        yield
    finally:
        database.rollback()


def after_commit(callback: Callable[[], object]) -> None:
    """Calls back once the open transaction is on disk, and never if it is rolled back."""
    _thread.callbacks.append(callback)


def _begin(give_up_at: float) -> None:
    while True:
        try:
            database.begin("IMMEDIATE")
            return
        except peewee.OperationalError as error:
            if not _fault(error).startswith("BUSY") or time.monotonic() > give_up_at:
                raise


def _fault(error: BaseException) -> str:
    while hasattr(error, "orig"):
        error = error.orig
    return str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_")


def _naming_damage(read: Callable[..., T], *arguments: object) -> T:
    try:
        return read(*arguments)
    except sqlite3.DatabaseError as error:
        raise _explained(error) from None


def _explained(error: sqlite3.DatabaseError) -> Exception:
    return _damaged(str(error)) if _fault(error).startswith(("CORRUPT", "NOTADB")) else error


def _damaged(cause: str) -> Damaged:
    return Damaged(
        t(
            "{database} is damaged ({cause}). Crew has not replaced or repaired it. Stop Crew, "
            "keep a copy of the file, and bring back a backup with `crew restore`.",
            database=database.database,
            cause=cause,
        )
    )


def _unavailable(cause: str) -> StorageUnavailable:
    return StorageUnavailable(
        t(
            "The database cannot be written ({cause}), so nothing was changed. Free some disk "
            "space or close the program that holds crew.db, then try again.",
            cause=cause,
        )
    )
