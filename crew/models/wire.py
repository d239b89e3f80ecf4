"""JSON for a request. A long turn resends the same messages, so each is encoded only once."""

import json
from functools import cached_property
from typing import Any


class Fixed(dict[str, Any]):
    """An object that is never changed once it is made."""

    @cached_property
    def encoded(self) -> bytes:
        return _dumped(self)


def encode(body: dict[str, Any]) -> bytes:
    return b"{%s}" % b",".join(b'"%s":%s' % (key.encode(), _value(body[key])) for key in body)


def size_of(items: list[Fixed]) -> int:
    return sum([len(item.encoded) for item in items])


def _value(value: Any) -> bytes:
    if isinstance(value, list) and value and isinstance(value[0], Fixed):
        return b"[%s]" % b",".join([item.encoded for item in value])
    return _dumped(value)


def _dumped(value: Any) -> bytes:
    # Python's escape for a lone surrogate is JSON's too.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")
