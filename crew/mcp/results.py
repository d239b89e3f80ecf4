"""What a server returns from a call, as text for the model."""

import json
import mimetypes
from base64 import b64decode
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from crew.base.errors import ToolError
from crew.workspace.attachments import LARGEST_UPLOAD, image_type_of, safe_name

MOST_FILES = 20

Save = Callable[[str, bytes], str]  # Given a file's name and content, it returns its path.


def text_of(result: dict[str, Any], save: Save) -> str:
    pieces, room = [], MOST_FILES
    for part in result.get("content") or ():
        room -= bool(_encoded(part))
        if piece := _file(part, save) if _encoded(part) and room >= 0 else _piece(part):
            pieces.append(piece)
    structured = result.get("structured_content")
    if structured is not None and not _is_repeated_in(pieces, structured):
        pieces.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(pieces)


def as_result(read: dict[str, Any]) -> dict[str, Any]:
    """What a resource holds, in the shape of a call's result."""
    return {"content": [{"type": "resource", "resource": each} for each in read["contents"]]}


def _piece(part: dict[str, Any]) -> str:
    if _encoded(part):
        return f"[A file was not kept: one result may bring {MOST_FILES}.]"
    if part["type"] == "resource_link":
        about = filter(None, map(part.get, ("name", "description", "mime_type")))
        return f"[Resource {part['uri']}: {', '.join(about)}]"
    return str(part.get("text") or (part.get("resource") or {}).get("text") or "")


def _encoded(part: dict[str, Any]) -> str | None:
    return part.get("data") or (part.get("resource") or {}).get("blob")


def _file(part: dict[str, Any], save: Save) -> str:
    """The call has been made, so a file that cannot be kept does not make it a failure."""
    about = part.get("resource") or part
    try:
        data = b64decode(f"{(_encoded(part) or '').rpartition(',')[2]}==")  # Also a data: URL.
        if len(data) > LARGEST_UPLOAD:
            raise ToolError(f"It is over {LARGEST_UPLOAD // 2**20} MB.")
        kind = image_type_of(data) or (about.get("mime_type") or "").partition(";")[0]
        name = PurePosixPath(safe_name(unquote(about.get("uri") or part["type"])))
        path = save(name.stem + (mimetypes.guess_extension(kind) or name.suffix), data)
    except (ValueError, ToolError, OSError) as error:
        return f"[A file was not kept. {error}]"
    if image_type_of(data):
        return f"[Saved the image {path}. Look at it with image_read, or send it: FILE: {path}]"
    return f"[Saved the file {path} ({len(data):,} bytes) in your workspace.]"


def _is_repeated_in(pieces: list[str], structured: Any) -> bool:
    """Most servers send the same as text. The SDK wraps what is no object in {"result": …}."""
    values = list(map(_parsed, pieces))
    spellings = (*pieces, *values, pieces, values) if pieces else ()
    return any(structured in (each, {"result": each}) for each in spellings)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
