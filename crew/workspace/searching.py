"""Searching a workspace's files, and naming those that could not be searched rightly."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from crew.agents import Agent
from crew.base.errors import CrewError, ToolError
from crew.base.isolation import run_apart
from crew.base.secrets import redact
from crew.workspace.paths import resolve, root_of
from crew.workspace.reading import LARGEST_FILE, Binary, OtherEncoding, codec_for, text_in

MOST_MATCHES = 200
MOST_NAMED = 10
SECONDS = 10
BATCH_CHARS = 4_000_000
_MATCHER = Path(__file__).with_name("line_matcher.py")
_NOT_SEARCHED = {".git", ".venv", "node_modules", "__pycache__"}

Missed = dict[str, list[str]]  # The names of files, by what kept them from being searched.


def search(agent: Agent, start: Path, pattern: str, encoding: str) -> str:
    if not start.exists():
        raise ToolError(f"'{start.relative_to(root_of(agent))}' does not exist.")
    codec_for(b"", encoding)  # An unknown one is refused even if no file needs it.
    missed: Missed = defaultdict(list)
    files = files_searched(agent, start)
    lines = _matches(pattern, ((name, _text(file, name, encoding, missed)) for name, file in files))
    for why, names in missed.items():
        more = f" and {len(names) - MOST_NAMED:,} more" if names[MOST_NAMED:] else ""
        lines.append(f"[{why}: {', '.join(names[:MOST_NAMED])}{more}]")
    return "\n".join(lines)


def _matches(pattern: str, texts: Iterable[tuple[str, str]]) -> list[str]:
    deadline, fault = time.monotonic() + SECONDS, ""
    late = f"Stopped after {SECONDS} s. Use a simpler pattern or a smaller folder."
    lines: list[str] = []
    for batch in _batches(texts, deadline):
        orders = {"pattern": pattern, "texts": batch, "most": MOST_MATCHES - len(lines)}
        try:
            found = run_apart(_MATCHER, orders, max(deadline - time.monotonic(), 0))
        except CrewError:
            if time.monotonic() >= deadline:
                return [*lines, late]
            raise ToolError(
                "The pattern takes too much memory or time. Use a shorter one, with smaller counts."
            ) from None
        lines += found["lines"]
        if len(lines) == MOST_MATCHES:
            return [*lines, f"Stopped at {MOST_MATCHES} matches. Narrow it."]
        if at := found.get("stuck_at"):
            return [*lines, f"Stopped after too long on the line {at}. Use a simpler pattern."]
        fault = found["fault"]
    as_text = f" It is no regular expression ({fault}), so it was taken as text." if fault else ""
    return lines or [f"No matches.{as_text}"]


def _batches(texts: Iterable[tuple[str, str]], deadline: float) -> Iterator[list[tuple[str, str]]]:
    batch, size = [], 0
    for name, text in texts:
        batch.append((name, redact(text)))
        size += len(name) + len(text)
        if size >= BATCH_CHARS or time.monotonic() >= deadline:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def files_searched(agent: Agent, start: Path) -> Iterator[tuple[str, Path]]:
    root = root_of(agent)
    walk = os.walk(start) if start.is_dir() else [(str(start.parent), [], [start.name])]
    for folder, subfolders, names in walk:
        subfolders[:] = sorted(set(subfolders) - _NOT_SEARCHED)
        for name in sorted(names):
            relative = str(Path(folder, name).relative_to(root))
            # Each file is resolved, since any one of them may be a link that leads out.
            with suppress(ToolError, OSError):
                if (file := resolve(agent, f"./{relative}")).is_file():
                    yield relative, file


def _text(file: Path, name: str, encoding: str, missed: Missed) -> str:
    try:
        if file.stat().st_size > LARGEST_FILE:
            missed[f"Not searched, being over {LARGEST_FILE:,} bytes"].append(name)
            return ""
        data = file.read_bytes()
        # `encoding` is for the files that need it, so one search covers a mixed folder.
        for each in dict.fromkeys(["", encoding]):
            with suppress(Binary, OtherEncoding):
                return text_in(data, name, each)
        text = text_in(data, name, errors="backslashreplace")
        missed[
            "Not UTF-8, so some letters cannot match without an `encoding` such as cp1252"
        ].append(name)
        return text
    except Binary:
        missed["Not searched, being binary"].append(name)
    except OSError as error:
        missed[f"Not searched ({error.strerror})"].append(name)
    return ""
