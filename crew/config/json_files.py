"""The JSON files that other programs' settings come in."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from crew.base.errors import ConfigError
from crew.base.files import read_text
from crew.text import t


def read_object(path: Path, *, keys_may_repeat: bool = False) -> dict[str, Any]:
    """A missing or blank file is an empty object. Raises ConfigError."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1 and key.strip("/_$") not in ("", "comment"):
                raise ConfigError(
                    t(
                        "{path}: '{key}' is there twice in one object. Merge the two.",
                        path=path,
                        key=key,
                    )
                )
        return dict(pairs)

    text = read_text(path).rstrip() or "{}"
    try:
        found = json.loads(text, object_pairs_hook=dict if keys_may_repeat else without_repeats)
    except json.JSONDecodeError as error:
        raise ConfigError(
            t(
                "{path}:{lineno}: this is not JSON ({why}, column {colno}). JSON has straight "
                "double quotes, no comments, and no comma before }} or ].",
                path=path,
                lineno=error.lineno,
                why=error.msg,
                colno=error.colno,
            )
        ) from None
    except (ValueError, RecursionError):
        raise ConfigError(
            t("{path}: it is nested too deeply, or has too long a number.", path=path)
        ) from None
    if not isinstance(found, dict):
        raise ConfigError(t("{path}: it must be a JSON object, in {{ }}.", path=path))
    return found
