"""A call in the owner's words, such as "Edit notes.md". Only what shows a call comes here."""

import inspect
import json
import logging
import re
from collections.abc import Callable
from typing import Any

from crew.base.secrets import redact
from crew.config.mcp_names import PREFIX
from crew.text import exact, excerpt
from crew.tools.aliases import under_own_names
from crew.tools.base import Tool

log = logging.getLogger(__name__)
LONGEST = 120
LONGEST_ARGUMENT = 80
_BETWEEN_WORDS = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z][a-z])")
_DIGEST = re.compile(r"-[0-9a-f]{8}$")  # Ends an MCP name that had to change.


def words_of(tool: Tool, arguments: dict[str, Any]) -> str:
    if tool.words is None:
        return words_from_name(tool.name, arguments)
    own = inspect.signature(tool.function).parameters
    usual = {name: "…" if p.default is p.empty else p.default for name, p in own.items()}
    given = {n: v for n, v in under_own_names(arguments, own).items() if v is not None}
    return words_by(tool.words, tool.name, usual | given)


def words_by(words: Callable[..., str], name: str, arguments: dict[str, Any]) -> str:
    """`words` is given the arguments that it names, each as one short line."""
    try:
        wanted = inspect.signature(words).parameters
        said = _line(words(**{each: _as_text(arguments.get(each)) for each in wanted}), LONGEST)
    except Exception as error:  # It may be the owner's, and a page must still show.
        log.debug("The words of %s failed: %r", name, error)
        said = ""
    return said or words_from_name(name, arguments)


def words_from_name(name: str, arguments: dict[str, Any]) -> str:
    """`mcp__github__create_issue` gives "Create issue (github)", and then its texts.

    All of them, since a model could put a harmless one first.
    """
    name = _line(name, LONGEST_ARGUMENT)
    server, _, own = name.removeprefix(PREFIX).partition("__")
    if name.startswith(PREFIX) and own:
        server, own = _DIGEST.sub("", server), _DIGEST.sub("", own)
        said = f"{_spaced(own.removeprefix(f'{server}_'))} ({server})"
    else:
        said = _spaced(name)
    texts = (_as_text(value) for value in arguments.values() if isinstance(value, str))
    subject = ", ".join(filter(None, texts))
    return excerpt(f"{said}: {subject}" if subject else said, LONGEST)


def _spaced(name: str) -> str:
    parts = (each.lower() if each.istitle() else each for each in _BETWEEN_WORDS.split(name))
    said = " ".join(parts).strip() or name or "…"
    return said[0].upper() + said[1:]


def _as_text(value: object) -> str:
    """Empty for none and false, so that `words` can test it."""
    if value is None or value is False:
        return ""
    items = redact(list(value[:LONGEST_ARGUMENT]) if isinstance(value, list | tuple) else [value])
    return _line(", ".join(map(_written, items)), LONGEST_ARGUMENT)


def _written(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _line(text: str, length: int) -> str:
    """The first line only: joined, two commands would read as one."""
    first, _, rest = redact(text).strip().partition("\n")
    is_cut = rest or len(first) > length * 2
    return excerpt(exact(first[: length * 2].rstrip()) + (" …" if is_cut else ""), length)
