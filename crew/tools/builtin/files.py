"""The workspace tools."""

from crew.base.errors import ToolError
from crew.base.files import decode, write_file
from crew.base.secrets import MASK, redact
from crew.db.enums import CallStatus
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from crew.workspace.reading import OtherEncoding, bytes_of, codec_for, text_in
from crew.workspace.searching import search

MOST_ENTRIES = 1000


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
def workspace_read(context: ToolContext, path: str, *, encoding: str = "") -> str | Result:
    """Read a text file in the workspace."""
    data = bytes_of(context.path(path), path)
    try:
        return text_in(data, path, encoding) or Result.empty("The file is empty.")
    except OtherEncoding as error:
        # An error, so that no script works on with it. A model can still use what is legible.
        legible = text_in(data, path, encoding, errors="backslashreplace")
        text = f"Error: {error} Here each such byte is written as \\xNN:\n\n{legible}"
        return Result(text, CallStatus.ERROR, {"error": str(error)})


@tool(read_only=True, paths=["path"])
def workspace_search(
    context: ToolContext, pattern: str, path: str = ".", *, encoding: str = ""
) -> str:
    """Find lines in the workspace's text files, ignoring case.

    Args:
        pattern: Plain text or a regular expression.
        path: The folder or file to search.
    """
    return search(context.agent, context.path(path), pattern, encoding)


def after_write(context: ToolContext, path: str, content: str) -> bytes:
    """What workspace_write would write."""
    target = context.path(path)
    if context.copy:
        return context.copy.content_for(target)
    if not target.is_file() and target.exists():
        raise ToolError(f"'{path}' is not a file. Give a file name.")
    if MASK in content and target.exists() and redact(old := decode(bytes_of(target, path))) != old:
        raise ToolError(
            f"{path} holds a secret that you saw as {MASK}. Use workspace_edit around it."
        )
    return content.encode()


@tool(repeatable=True, paths=["path"], preview=after_write)
def workspace_write(context: ToolContext, path: str, content: str) -> Result:
    """Create or replace a file in the workspace, with any folders it needs."""
    if context.copy:
        context.copy.write_to(context.path(path))
    else:
        write_file(context.path(path), after_write(context, path, content))
    return Result(f"Wrote {len(content)} characters to {path}.", files=[path])


def after_edit(context: ToolContext, path: str, old: str, new: str, encoding: str = "") -> bytes:
    """What workspace_edit would write: in the file's encoding, with its byte-order mark."""
    data = bytes_of(context.path(path), path)
    text, codec = text_in(data, path, encoding), codec_for(data, encoding)
    mark = data.removesuffix(text.encode(codec, "replace"))
    if mark.decode(codec, "replace") not in ("", "\ufeff"):
        raise ToolError(f"Saving {path} as {codec} would change other bytes too. Use a command.")
    try:
        return mark + edited(text, path, old, new).encode(codec)
    except UnicodeEncodeError as error:
        raise ToolError(
            f"{path} is in {codec}, which has no {error.object[error.start]!r}. "
            "Do without it, or save the whole file as UTF-8 with workspace_write."
        ) from None


@tool(paths=["path"], preview=after_edit)
def workspace_edit(
    context: ToolContext, path: str, old: str, new: str, *, encoding: str = ""
) -> Result:
    """Replace one piece of text in a workspace file.

    Args:
        old: The exact text to replace. It must occur exactly once.
    """
    write_file(context.path(path), after_edit(context, path, old, new, encoding=encoding))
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
