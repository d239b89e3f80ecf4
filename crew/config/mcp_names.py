"""The names of MCP tools, in a form that every provider accepts."""

import re
from functools import lru_cache

from crew.base.files import digest

PREFIX = "mcp__"
LONGEST = 64


@lru_cache(maxsize=256)
def prefix_of(server: str) -> str:
    return f"{PREFIX}{_safe(server, 24, r'[^A-Za-z0-9_-]|_(?=_|$)')}__"


def name_of(server: str, tool: str) -> str:
    return prefix_of(server) + _safe(tool, LONGEST - len(prefix_of(server)), r"[^A-Za-z0-9_-]")


@lru_cache(maxsize=1024)
def as_pattern(written: str) -> str:
    """The owner may write a tool as its server spells it."""
    server, parted, tool = written.removeprefix(PREFIX).partition("__")
    if not written.startswith(PREFIX) or not parted:
        return written
    if "*" not in written:
        return name_of(server, tool)
    start = f"{PREFIX}{server}__" if "*" in server else prefix_of(server)
    # A name that had to change ends in a digest.
    return start + (re.sub(r"[^A-Za-z0-9_*-]", "-", tool) + "*" if "." in tool else tool)


def _safe(name: str, room: int, unfit: str) -> str:
    """A name that has to change ends in a digest, so that it stays unique."""
    cleaned = re.sub(unfit, "-", name)
    if cleaned == name and 0 < len(name) <= room:
        return name
    return f"{cleaned[: room - 9]}-{digest(name)[:8]}"
