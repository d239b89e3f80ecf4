"""A flow's folder as one zip file."""

import os
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from crew.base.errors import Conflict, NotFound, TooLarge
from crew.flows import FlowError
from crew.text import t
from workflows.flows import bounds
from workflows.flows.board import Board

MOST_FILES = 2000
MOST_BYTES = 100_000_000
_LEFT_OUT = {".flow", ".venv", "node_modules", "__pycache__"}


def write_zip(board: Board, into: IO[bytes]) -> None:
    """Links are left out, since generated code may have made them."""
    try:
        folder = bounds.inside_folder(board)
        files = list(islice(_files_in(folder), MOST_FILES + 1))
        if not files:
            raise NotFound(t("{folder} holds no files.", folder=folder))
        if len(files) > MOST_FILES or sum(file.stat().st_size for file in files) > MOST_BYTES:
            limits = {"files": f"{MOST_FILES:,}", "mb": MOST_BYTES // 1_000_000}
            raise TooLarge(
                t(
                    "A download holds up to {files} files and {mb} MB. Copy {folder} another way.",
                    folder=folder,
                    **limits,
                )
            )
        with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in (str(file.relative_to(folder)) for file in files):
                shown = os.fsencode(f"{folder.name}/{name}").decode(errors="replace")
                archive.write(bounds.inside_folder(board, name), shown)
    except (FlowError, OSError) as error:
        raise Conflict(str(error)) from None


def _files_in(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(set(subfolders) - _LEFT_OUT)
        here = (Path(folder, name) for name in sorted(names))
        yield from (file for file in here if file.is_file() and not file.is_symlink())
