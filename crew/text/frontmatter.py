"""The YAML at the top of a Markdown file, read as leniently as people write it."""

import re
from typing import Any

import yaml

_BLOCK = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^([\w-]+):", re.MULTILINE)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The fields, with every scalar as text, and the body."""
    if not (block := _BLOCK.match(text)):
        return {}, text.strip()
    _, *pieces = _KEY.split(block[1])
    fields = {key: _value(raw) for key, raw in zip(pieces[::2], pieces[1::2], strict=True)}
    return fields, text[block.end() :].strip()


def _value(raw: str) -> Any:
    # Each is read on its own, so an unquoted colon or bracket spoils nothing: it is just text.
    try:
        return yaml.load(f"key: {raw}", yaml.BaseLoader)["key"]
    except (yaml.YAMLError, RecursionError):
        return " ".join(raw.split())
