"""One page of a list that is already in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import bottle

from web.http import query, whole_number
from web.rendering import address

T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: Sequence[T]
    following: str | None  # The address of the next page.


def paged(items: Sequence[T], size: int, name: str = "skip") -> Paged[T]:
    """Lists that share a page each have a `name` of their own in the query."""
    last_start = max(len(items) - 1, 0) // size * size  # The list may have shrunk since.
    start = min(whole_number(name), last_start)
    asked = {key: query(key) for key in bottle.request.query} | {name: start + size}
    # The id of a second list is its name, so that its next page opens at it.
    anchor = "" if name == "skip" else f"#{name}"
    following = address(bottle.request.urlparts.path, **asked) + anchor
    return Paged(items[start : start + size], following if start < last_start else None)
