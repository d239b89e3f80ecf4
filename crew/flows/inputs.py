"""Freezing a flow's inputs: checked, completed with defaults, and named by an operation id."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from crew.base.errors import BadInput, TooLarge, suggest
from crew.base.files import digest, files_under, storable
from crew.flows.library import FlowFile
from crew.text import t, translated

LONGEST_INPUT = 100_000
MOST_BYTES = 20_000_000
Locate = Callable[[str], Path]  # From a path as it was given to where it is.


def freeze(flow: FlowFile, given: dict[str, str], locate: Locate) -> tuple[dict[str, str], str]:
    """The inputs and their operation id. A path counts by what it holds, not by where it is."""
    declared = flow.definition.inputs
    for key in given.keys() - declared.keys():
        raise BadInput(
            t(
                "{name} has no input '{key}'. {hint}",
                name=flow.name,
                key=key[:40],
                hint=suggest(key[:40], declared),
            )
        )
    inputs, intent = {}, {}
    for key, wanted in declared.items():
        typed = storable(given.get(key, "")).strip()
        if not typed and wanted.default is None:
            raise BadInput(
                t(
                    "{name} needs the input {key}. {instruction}",
                    name=flow.name,
                    key=translated(key),
                    instruction=translated(wanted.instruction),
                ).strip()
            )
        if len(typed) > LONGEST_INPUT:
            raise TooLarge(
                t(
                    "The input {key} holds at most {n} characters.",
                    key=translated(key),
                    n=f"{LONGEST_INPUT:,}",
                )
            )
        value = _chosen(key, typed or wanted.default or "", wanted.choices)
        inputs[key] = intent[key] = value
        if wanted.type == "path" and value:
            path = locate(value) if typed else flow.path.parent / Path(value).expanduser()
            inputs[key], intent[key] = str(path), _contents(key, path)
    return inputs, f"op-{digest([flow.name, intent])[:16]}"


def _chosen(key: str, value: str, choices: list[str]) -> str:
    matching = [choice for choice in choices if choice.lower() == value.lower()]
    if choices and not matching:
        raise BadInput(
            t(
                "The input {key} cannot be '{value}'. {hint}",
                key=translated(key),
                value=value[:40],
                hint=suggest(value[:40], choices),
            )
        )
    return matching[0] if matching else value


def _contents(key: str, path: Path) -> str:
    summary, room = hashlib.sha256(), MOST_BYTES
    try:
        if not (path.is_file() or path.is_dir()):
            raise BadInput(
                t(
                    "The input {key}: there is no file or folder {path}.",
                    key=translated(key),
                    path=path,
                )
            )
        for file in files_under(path):
            size = file.stat().st_size
            # Past the limit, as with a folder's pictures, a file counts by its size alone.
            content = file.read_bytes() if size <= room else b""
            room -= len(content)
            summary.update(os.fsencode(f"{file.relative_to(path)}:{size}:") + content)
    except OSError as error:
        raise BadInput(
            t(
                "The input {key}: {path} cannot be read: {why}.",
                key=translated(key),
                path=path,
                why=error.strerror,
            )
        ) from None
    return summary.hexdigest()
