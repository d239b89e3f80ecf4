"""Changing some keys of a settings file while keeping the owner's comments and layout."""

import io
from typing import Any

from crew.config.settings import parse_config
from crew.files import read_text, write_file
from crew.home import home


def with_changes(text: str, changes: dict[str, Any]) -> str:
    """Sets each key. A dict is merged into the section that is there."""
    from ruamel.yaml import YAML  # Slow to import, and seldom needed.

    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 4096
    editor.indent(mapping=2, sequence=4, offset=2)
    document = editor.load(text)
    written = io.StringIO()
    if document is None:  # Nothing but comments, which the round trip would drop.
        written.write(text.rstrip("\n") + "\n" if text.strip() else "")
        document = {}
    _merge(document, changes)
    editor.dump(document, written)
    return written.getvalue()


def _merge(section: dict[str, Any], changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        present = section.get(key)
        if isinstance(value, dict) and isinstance(present, dict):
            _merge(present, value)
        elif isinstance(value, list) and isinstance(present, list):
            _refill(present, value)
        else:
            section[key] = value


def _refill(items: list[Any], wanted: list[Any]) -> None:
    """Reorders in place, so that the comment beside an item moves with it."""
    items.extend([item for item in wanted if item not in items])
    items.sort(key=lambda item: wanted.index(item) if item in wanted else -1)
    for unwanted in [item for item in items if item not in wanted]:
        items.remove(unwanted)


def change_config(changes: dict[str, Any]) -> None:
    text = read_text(home.config)
    parse_config(text)
    changed = with_changes(text, changes)
    parse_config(changed)
    write_file(home.config, changed.encode())
