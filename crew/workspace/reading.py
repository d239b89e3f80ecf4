"""Reading a workspace's files, within limits."""

import stat
from pathlib import Path

from crew.base.errors import ToolError
from crew.base.files import decode

LARGEST_FILE = 10_000_000


def bytes_of(target: Path, name: str, largest: int = LARGEST_FILE) -> bytes:
    require_file(target, name, largest)
    return target.read_bytes()


def require_file(target: Path, name: str, largest: int) -> None:
    try:
        status = target.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise ToolError(f"'{name}' does not exist. Use workspace_list to see what does.") from None
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe or a device could block for ever.
        raise ToolError(f"'{name}' is not a regular file.")
    if (size := status.st_size) > largest:
        raise ToolError(f"'{name}' has {size:,} bytes; the limit is {largest:,}. Use a command.")


def text_of(target: Path, name: str) -> str:
    data = bytes_of(target, name)
    text = decode(data)
    if "\0" in text or text.startswith("%PDF-"):
        hint = "pdf_read reads a PDF, and image_read an image."
        raise ToolError(f"'{name}' is a binary file of {len(data):,} bytes, not text. {hint}")
    return text
