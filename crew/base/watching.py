"""Values that are read from files, and follow their edits."""

import logging
import os
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, Generic, TypeVar, TypeVarTuple

from crew.base.errors import ConfigError
from crew.base.files import fingerprint
from crew.base.home import home
from crew.base.translation import ENGLISH, in_english, language

log = logging.getLogger(__name__)
T = TypeVar("T")
Args = TypeVarTuple("Args")
Seen = dict[str, tuple[int, ...] | None]

SETTLING_NS = 20_000_000  # A disk's clock ticks slowly, so a second change may leave no trace.
_seen: ContextVar[Seen | None] = ContextVar("seen", default=None)
_settled: ContextVar[dict[Hashable, Any] | None] = ContextVar("settled", default=None)


@contextmanager
def one_look() -> Iterator[None]:
    """Inside this, such as for the work of one step, each file is looked at only once."""
    token = _settled.set({})
    try:
        yield
    finally:
        _settled.reset(token)


def looked_up_once(look: Callable[[*Args], T]) -> Callable[[*Args], T]:
    @wraps(look)
    def once(*args: *Args) -> T:
        if (settled := _settled.get()) is None:
            return look(*args)
        if (key := (look, args)) not in settled:
            settled[key] = look(*args)
        found: T = settled[key]
        return found

    return once


def following(load: Callable[[*Args], T]) -> Callable[[*Args], T]:
    """Keeps the result until a path that `load` passed through `watch` changes."""
    kept: dict[object, tuple[Seen, T]] = {}

    @looked_up_once
    def checked(*args: *Args) -> tuple[Seen, T]:
        found = kept.get(key := (home.root, args))
        if found is None or _has_changed(found[0]):
            seen: Seen = {}
            began, token = time.time_ns(), _seen.set(seen)
            try:
                found = seen, load(*args)
            finally:
                _seen.reset(token)
                _pass_on(seen)  # Even after an error, which mending one of these files ends.
            if all(abs(began - mark[1]) > SETTLING_NS for mark in seen.values() if mark):
                kept[key] = found
        return found

    @wraps(load)
    def current(*args: *Args) -> T:
        seen, value = checked(*args)
        _pass_on(seen)
        return value

    return current


def _pass_on(seen: Seen) -> None:
    if (outer := _seen.get()) is not None:
        outer |= seen


def _has_changed(seen: Seen) -> bool:
    settled = _settled.get()
    marks = {} if settled is None else settled.setdefault(fingerprint, {})
    for path in seen.keys() - marks.keys():
        marks[path] = fingerprint(path)
    return not seen.items() <= marks.items()


def watch(path: Path) -> Path:
    if (seen := _seen.get()) is not None:
        seen.setdefault(os.fspath(path), fingerprint(path))
    return path


def listing(folder: Path) -> list[Path]:
    """What a folder holds, in order and without hidden entries. A missing one is empty."""
    try:
        return sorted(path for path in watch(folder).iterdir() if not path.name.startswith("."))
    except OSError:
        return []


class Reloading(Generic[T]):
    """A value read from files. It follows their edits, and outlives a bad one."""

    def __init__(self, load: Callable[[], T], *paths: Path) -> None:
        self._load = load
        self._paths = [os.fspath(path) for path in paths]
        # What was seen, the last good value, and by language what is wrong now.
        self._state: tuple[object, T | None, dict[str, str]] = (None, None, {})

    def get(self, depends_on: object = None) -> T:
        """The last good value. Raises ConfigError if there has never been one."""
        seen, value, _ = self._state
        marks = {path: fingerprint(path) for path in self._paths}
        _pass_on(marks)
        current = depends_on, marks
        if current != seen:
            try:
                with in_english():
                    value, problems = self._load(), {}
            except ConfigError as error:
                problems = {ENGLISH: str(error)}
                if value is not None:
                    log.warning("%s The last good version stays in use.", error)
            self._state = (current, value, problems)
        if value is None:
            raise ConfigError(self.problem)
        return value

    @property
    def problem(self) -> str | None:
        """What was wrong with the files when they were last read."""
        problems, code = self._state[2], language.get()
        if problems and code not in problems:
            try:
                self._load()
                return problems[ENGLISH]  # They have been mended since.
            except ConfigError as error:
                problems[code] = str(error)
        return problems.get(code)
