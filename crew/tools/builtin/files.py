"""The workspace tools."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crew import workspace
from crew.base.errors import ToolError
from crew.base.files import write_file
from crew.base.secrets import MASK, redact
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from crew.workspace.reading import bytes_of, text_of

MOST_ENTRIES = 1000
MOST_MATCHES = 200
SEARCH_SECONDS = 10
_NOT_SEARCHED = {".git", ".venv", "node_modules", "__pycache__"}


@tool(read_only=True, paths=["path"])
def workspace_list(context: ToolContext, path: str = ".") -> str | Result:
    """List a folder of the workspace, with file sizes in bytes."""
    folder = context.path(path)
    if not folder.is_dir():
        raise ToolError(f"'{path}' is not a folder.")
    entries = sorted(folder.iterdir())
    lines = [
        f"{entry.name}/" if entry.is_dir() else f"{entry.name} ({entry.lstat().st_size})"
        for entry in entries[:MOST_ENTRIES]
    ]
    if len(entries) > MOST_ENTRIES:
        lines.append(f"… and {len(entries) - MOST_ENTRIES} more.")
    return "\n".join(lines) or Result.empty("The folder is empty.")


@tool(read_only=True, paths=["path"])
def workspace_read(context: ToolContext, path: str) -> str | Result:
    """Read a text file in the workspace."""
    return text_of(context.path(path), path) or Result.empty("The file is empty.")


@tool(read_only=True, paths=["path"])
def workspace_search(context: ToolContext, pattern: str, path: str = ".") -> str:
    """Find lines in the workspace's text files, ignoring case.

    Args:
        pattern: Plain text or a regular expression.
        path: The folder or file to search.
    """
    import regex  # Unlike `re`, it can time out, and lets other threads run meanwhile.

    expression = regex.compile(regex.escape(pattern), regex.IGNORECASE)
    with suppress(regex.error, RecursionError):
        if not regex.search(r"\d{4,},?\d*\}", pattern):  # Huge counts take gigabytes to compile.
            expression = regex.compile(f"(?:{pattern})|{regex.escape(pattern)}", regex.IGNORECASE)
    root, deadline = context.path(path), time.monotonic() + SEARCH_SECONDS
    found: list[str] = []
    try:
        for name, text in _texts_under(context, root):
            for number, line in enumerate(redact(text).split("\n"), 1):
                left = max(deadline - time.monotonic(), 0)
                if match := expression.search(line, timeout=left, concurrent=True):
                    start = max(match.start() - 100, 0)
                    found.append(f"{name}:{number}: {line[start : start + 300].rstrip()}")
                if len(found) == MOST_MATCHES:
                    return "\n".join([*found, f"Stopped at {MOST_MATCHES} matches. Narrow it."])
                if not left:
                    raise TimeoutError
    except TimeoutError:
        found.append(
            f"Stopped after {SEARCH_SECONDS} s. Use a simpler pattern or a smaller folder."
        )
    return "\n".join(found) or "No matches."


@tool(repeatable=True, paths=["path"])
def workspace_write(context: ToolContext, path: str, content: str) -> Result:
    """Create or replace a file in the workspace, with any folders it needs."""
    target = context.path(path)
    if not target.is_file() and target.exists():
        raise ToolError(f"'{path}' is not a file. Give a file name.")
    if MASK in content and target.exists() and redact(old := text_of(target, path)) != old:
        raise ToolError(
            f"{path} holds a secret that you saw as {MASK}. Use workspace_edit around it."
        )
    write_file(target, content.encode())
    return Result(f"Wrote {len(content)} characters to {path}.", files=[path])


@tool(paths=["path"])
def workspace_edit(context: ToolContext, path: str, old: str, new: str) -> Result:
    """Replace one piece of text in a workspace file.

    Args:
        old: The exact text to replace. It must occur exactly once.
    """
    target = context.path(path)
    try:
        text = bytes_of(target, path).decode()  # Keeps a byte-order mark as it is.
    except UnicodeDecodeError:
        raise ToolError(f"'{path}' is not UTF-8 text, so it cannot be edited safely.") from None
    write_file(target, edited(text, path, old, new).encode())
    return Result(f"Edited {path}.", files=[path])


def edited(text: str, path: str, old: str, new: str) -> str:
    if "\r\n" in text and "\r" not in old + new and (old not in text or "\n" not in old):
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if not old or (count := text.count(old)) == 0:
        raise ToolError(f"`old` does not occur in {path}. Read the file and copy the text exactly.")
    if count > 1:
        raise ToolError(
            f"`old` occurs {count} times in {path}. Include more of the text around it."
        )
    return text.replace(old, new)


def _texts_under(context: ToolContext, start: Path) -> Iterator[tuple[str, str]]:
    root = workspace.root_of(context.agent)
    if not start.exists():
        raise ToolError(f"'{start.relative_to(root)}' does not exist.")
    walk = os.walk(start) if start.is_dir() else [(str(start.parent), [], [start.name])]
    for folder, subfolders, names in walk:
        subfolders[:] = sorted(set(subfolders) - _NOT_SEARCHED)
        for name in sorted(names):
            relative = str(Path(folder, name).relative_to(root))
            try:
                # Each file is resolved, since any one of them may be a link that leads out.
                yield relative, text_of(context.path(f"./{relative}"), relative)
            except (ToolError, OSError):
                yield relative, ""
