"""The workspace tools."""

import os
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import Field

from crew.base.errors import ToolError
from crew.base.files import decode, write_file
from crew.base.secrets import MASK, redact
from crew.db.enums import CallStatus
from crew.documents.reading import document_text
from crew.text import t
from crew.text.replacing import SeveralPlaces, edited
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import FromFiles, Result
from crew.workspace import root_of, staleness
from crew.workspace.file_types import LARGEST_DOCUMENT, is_document
from crew.workspace.ignoring import entries_of
from crew.workspace.line_ranges import numbered
from crew.workspace.reading import LARGEST_FILE, OtherEncoding, bytes_of, codec_for, text_in
from crew.workspace.searching import files_matching, search

MOST_ENTRIES = 1000


@tool(
    read_only=True,
    paths=["path"],
    words=lambda path: t("List {path}", path=path) if path != "." else t("List the workspace"),
)
def workspace_list(context: ToolContext, path: str = ".", pattern: str = "") -> str | Result:
    """List a workspace folder, with sizes in bytes. Skips what .gitignore names.

    Args:
        pattern: A glob such as *.py, for any depth.
    """
    folder, root = context.path(path), root_of(context.agent)
    if not folder.is_dir():
        raise ToolError(f"'{path}' is not a folder.")
    if pattern:
        names = list(islice(files_matching(context.agent, folder, pattern), MOST_ENTRIES + 1))
        lines = [_listed(root / name, name) for name in names[:MOST_ENTRIES]]
        lines += ["… and more. Narrow the pattern."] if names[MOST_ENTRIES:] else []
        found = FromFiles("\n".join(lines), [root / name for name in names[:MOST_ENTRIES]])
        return found or Result.empty("No file fits that pattern.")
    entries = entries_of(root, folder)
    lines = [_listed(entry, entry.name) for entry in entries[:MOST_ENTRIES]]
    if len(entries) > MOST_ENTRIES:
        lines.append(f"… and {len(entries) - MOST_ENTRIES} more.")
    if not lines and any(folder.iterdir()):
        return Result.empty("The folder holds only what .gitignore names.")
    return FromFiles("\n".join(lines), entries[:MOST_ENTRIES]) or Result.empty(
        "The folder is empty."
    )


def _listed(entry: Path, name: str) -> str:
    return f"{name}/" if entry.is_dir() else f"{name} ({entry.lstat().st_size})"


@tool(read_only=True, paths=["path"], verbatim=True, words=lambda path: t("Read {path}", path=path))
def workspace_read(
    context: ToolContext,
    path: str,
    offset: int = 0,
    limit: Annotated[int, Field(ge=0)] = 0,
    *,
    encoding: str = "",
) -> Result:
    """Read a text, Office, .eml or .ics file: all of it, or `limit` lines from line `offset`."""
    largest = LARGEST_DOCUMENT if is_document(path) else LARGEST_FILE
    data = bytes_of(target := context.path(path), path, largest)
    try:
        # With an encoding, an .eml or .ics comes as it is written, which an edit needs.
        is_converted = b"\0" in data or (is_document(path) and not encoding)
        converted = document_text(data, path) if is_converted else None
        text = converted or text_in(data, path, encoding)
    except OtherEncoding as error:
        # An error, so that no script works on with it. A model can still use what is legible.
        legible = text_in(data, path, encoding, errors="backslashreplace")
        text = f"Error: {error} Here each such byte is written as \\xNN:\n\n{legible}"
        return Result(text, CallStatus.ERROR, {"error": str(error)})
    seen, room = (
        staleness.as_seen(name_in(context, target), data),
        context.agent.settings.tool_output_chars,
    )
    if not text:
        return Result("The file is empty.", data=seen | {"is_empty": True})
    if offset or limit:
        return Result(numbered(redact(text), offset or 1, limit or None, room), data=seen)
    if len(text) <= room:
        return Result(text, data=seen)
    lines = text.removesuffix("\n").count("\n") + 1
    search = "" if converted else "search it, and "
    advice = f"It has {lines} lines. Better, {search}read lines with offset and limit."
    return Result(text, data=seen, if_cut=advice if lines > 100 else "")


@tool(
    read_only=True,
    paths=["path"],
    verbatim=True,
    words=lambda pattern: t("Search files for {pattern}", pattern=pattern),
)
def workspace_search(
    context: ToolContext,
    pattern: str,
    path: str = ".",
    glob: str = "",
    context_lines: Annotated[int, Field(ge=0, le=50)] = 0,
    *,
    encoding: str = "",
) -> str:
    """Find lines in the workspace's text files, ignoring case. Skips what .gitignore names.

    Args:
        pattern: Plain text or a regular expression.
        path: A folder or a file.
    """
    text, names = search(context.agent, context.path(path), pattern, encoding, glob, context_lines)
    return FromFiles(text, [root_of(context.agent) / name for name in names])


def after_write(context: ToolContext, path: str, content: str) -> bytes:
    """What workspace_write would write."""
    require_room_for(target := context.path(path), path)
    if context.copy:
        return context.copy.content_for(target)
    if MASK in content and target.exists() and redact(old := decode(bytes_of(target, path))) != old:
        raise ToolError(
            f"{path} holds a secret that you saw as {MASK}. Use workspace_edit around it."
        )
    staleness.require_seen(context.run, name_in(context, target), target, content.encode())
    return content.encode()


@tool(
    repeatable=True,
    paths=["path"],
    preview=after_write,
    words=lambda path: t("Write {path}", path=path),
)
def workspace_write(context: ToolContext, path: str, content: str) -> Result:
    """Create or replace a file in the workspace, with any folders it needs."""
    name = name_in(context, target := context.path(path))
    with staleness.writing:
        write_file(target, data := after_write(context, path, content))
    is_followed = not context.copy and staleness.last_seen(context.run, name)
    seen = staleness.as_seen(name, data) if is_followed else {}
    is_misnamed = target.suffix.lower() in (".docx", ".xlsx") and not context.copy
    advice = " That is plain text, which Office cannot open. Use document_write." * is_misnamed
    return Result(f"Wrote {len(content)} characters to {path}.{advice}", data=seen, files=[path])


def after_edit(
    context: ToolContext, path: str, old: str, new: str, encoding: str = "", all: bool = False
) -> bytes:
    """What workspace_edit would write: in the file's encoding, with its byte-order mark."""
    data = bytes_of(target := context.path(path), path)
    require_room_for(target, path)
    text, codec = text_in(data, path, encoding), codec_for(data, encoding)
    mark = data.removesuffix(text.encode(codec, "replace"))
    if mark.decode(codec, "replace") not in ("", "\ufeff"):
        raise ToolError(f"Saving {path} as {codec} would change other bytes too. Use a command.")
    try:
        return mark + edited(text, path, old, new, all).encode(codec)
    except SeveralPlaces as error:
        raise ToolError(f"{error} Or set all to true, to replace each.") from None
    except UnicodeEncodeError as error:
        raise ToolError(
            f"{path} is in {codec}, which has no {error.object[error.start]!r}. "
            "Do without it, or save the whole file as UTF-8 with workspace_write."
        ) from None


@tool(paths=["path"], preview=after_edit, words=lambda path: t("Edit {path}", path=path))
def workspace_edit(
    context: ToolContext, path: str, old: str, new: str, all: bool = False, *, encoding: str = ""
) -> Result:
    """Replace one piece of text in a workspace file.

    Args:
        old: The exact text to replace. It must occur once, unless `all` is true.
    """
    name = name_in(context, target := context.path(path))
    with staleness.writing:
        before = staleness.as_seen(name, bytes_of(target, path))
        write_file(target, data := after_edit(context, path, old, new, encoding, all))
    # An edit shows the model nothing of what someone else has changed.
    is_in_step = staleness.last_seen(context.run, name) == before
    seen = staleness.as_seen(name, data) if is_in_step else {}
    return Result(f"Edited {path}.", data=seen, files=[path])


def name_in(context: ToolContext, target: Path) -> str:
    """One name for a file, however the model has spelled its path."""
    return str(target)[len(str(root_of(context.agent)).rstrip("/")) + 1 :]


def require_room_for(target: Path, path: str) -> None:
    if any(len(os.fsencode(part)) > 255 for part in target.parts):
        raise ToolError("A name in that path is over 255 bytes long. Give a shorter one.")
    if path.endswith("/") or (target.exists() and not target.is_file()):
        raise ToolError(f"'{path}' is not a file. Give a file name.")
    holder = next(folder for folder in target.parents if folder.exists())
    if not holder.is_dir():
        raise ToolError(f"'{holder.name}' is a file, so it cannot hold '{path}'.")
    if not os.access(holder, os.W_OK):
        raise ToolError(f"'{path}' is in a folder that may not be written to.")
