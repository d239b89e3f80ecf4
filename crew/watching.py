"""Caching what is read from many files, for as long as none of them changes."""

import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from crew.files import fingerprint
from crew.home import home

P = ParamSpec("P")
T = TypeVar("T")
Seen = dict[str, tuple[int, ...] | None]

SETTLING_NS = 20_000_000  # A disk's clock ticks slowly, so a second change may leave no trace.
_seen: ContextVar[Seen | None] = ContextVar("seen", default=None)


def following(load: Callable[P, T]) -> Callable[P, T]:
    """`load` passes each path that it reads through `watch`. Its arguments are hashable."""
    kept: dict[object, tuple[Seen, T]] = {}

    @wraps(load)
    def current(*args: P.args, **kwargs: P.kwargs) -> T:
        key = home.root, args, *kwargs.items()
        found = kept.get(key)
        if found is None or list(map(fingerprint, found[0])) != list(found[0].values()):
            seen: Seen = {}
            began, token = time.time_ns(), _seen.set(seen)
            try:
                found = seen, load(*args, **kwargs)
            finally:
                _seen.reset(token)
            if all(abs(began - mark[1]) > SETTLING_NS for mark in seen.values() if mark):
                kept[key] = found
        if (outer := _seen.get()) is not None:
            outer |= found[0]
        return found[1]

    return current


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
