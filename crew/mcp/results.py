"""What a server returns from a call, as text for the model."""

import json
from typing import Any


def text_of(result: dict[str, Any]) -> str:
    pieces = [piece for part in result.get("content") or () if (piece := _piece(part))]
    structured = result.get("structured_content")
    if structured is not None and not _is_repeated_in(pieces, structured):
        pieces.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(pieces)


def _piece(part: dict[str, Any]) -> str:
    text = part.get("text") or (part.get("resource") or {}).get("text") or part.get("uri")
    return str(text or ("" if part["type"] == "text" else f"[{part['type']}, not shown]"))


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
