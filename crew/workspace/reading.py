"""Reading a workspace's files, within limits."""

import codecs
import stat
from pathlib import Path

from crew.base.errors import ToolError

LARGEST_FILE = 10_000_000
# UTF-32 comes first, since its mark starts as that of UTF-16 does.
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}


class Binary(ToolError):
    def __init__(self, name: str, size: int) -> None:
        super().__init__(
            f"'{name}' is a binary file of {size:,} bytes, not text. pdf_read reads a PDF, and "
            "image_read an image. Text with no byte-order mark may need the `encoding` utf-16-le."
        )


class OtherEncoding(ToolError):
    def __init__(self, name: str, codec: str, error: UnicodeDecodeError) -> None:
        line = error.object[: error.start].decode(codec, "replace").count("\n") + 1
        super().__init__(
            f"'{name}' is not {codec.upper()} text: line {line} has the byte "
            f"0x{error.object[error.start]:02x}. Give workspace_read or workspace_edit its "
            "`encoding`, such as windows-1252, windows-1251 or shift_jis."
        )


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
    return text_in(bytes_of(target, name), name)


def text_in(data: bytes, name: str, encoding: str = "", errors: str = "strict") -> str:
    codec = codec_for(data, encoding)
    has_nuls = b"\0" in data and not codec.startswith(("utf-16", "utf-32"))
    if has_nuls or data.startswith(b"%PDF-"):
        raise Binary(name, len(data))
    try:
        text = data.decode(codec, errors)
    except UnicodeDecodeError as error:
        raise OtherEncoding(name, codec, error) from None
    if "\0" in text:
        raise Binary(name, len(data))
    return text.removeprefix("\ufeff")


def codec_for(data: bytes, encoding: str) -> str:
    """What a byte-order mark says, or else `encoding`, or else UTF-8. Nothing is guessed."""
    try:
        named = codecs.lookup(encoding.strip() or "utf-8").name
        "".encode(named)  # Refuses codecs that are not for text, such as zlib.
    except (LookupError, ValueError):
        named = "undefined"
    if named in _NOT_FOR_FILES:
        raise ToolError(f"{encoding!r} is no known encoding. Give one such as windows-1252.")
    # These three would add a mark to a file that has none.
    named = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(named, named)
    return next((each for each in _MARKED if data.startswith("\ufeff".encode(each))), named)
