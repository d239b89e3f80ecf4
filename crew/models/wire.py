"""JSON for a request. A long turn resends the same messages, so each is encoded only once."""

import json
from functools import cached_property
from operator import attrgetter
from typing import Any

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_encoded = attrgetter("encoded")


class Fixed(dict[str, Any]):
    """An object that is never changed once it is made."""

    @cached_property
    def encoded(self) -> bytes:
        return _dumped(self)


def encode(body: dict[str, Any]) -> bytes:
    lists = {key: value for key, value in body.items() if key in ("messages", "tools")}
    pieces = [b"{"]
    for key, items in lists.items():
        pieces += b'"%s":[' % key.encode(), b",".join(map(_encoded, items)), b"],"
    rest = _dumped({key: value for key, value in body.items() if key not in lists})
    return b"".join([*pieces, rest[1:]])


def size_of(items: list[Fixed]) -> int:
    return sum(map(len, map(_encoded, items)))


def _dumped(value: Any) -> bytes:
    # Python's escape for a lone surrogate is JSON's too.
    text = _to_json(value)
    return text.encode(errors="backslashreplace")
