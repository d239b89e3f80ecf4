"""The marker by which an unattended job says that it has nothing to tell."""

import re

NO_REPLY = "NO_REPLY"

# With the quotes or emphasis around it, but not as part of a name, an address or a path.
_MARKER = re.compile(
    r"""(?<![\w@/=-])[`*_"'“\[(<]{0,3}NO\\?_REPLY[`*_"'”\])>]{0,3}(?![\w@/=-]|\.\w)[.!]?"""
)
_LAST_CHARS = 200


def is_silent(text: str) -> bool:
    """Whether it ends with the marker, as a line or a sentence of its own, or has no other word."""
    if _MARKER.search(text) and not without_marker(text):
        return True
    end = text.rstrip("`*_.\"' \t\r\n")[-_LAST_CHARS:]
    marker = next((m for m in _MARKER.finditer(end) if m.end() == len(end)), None)
    return bool(marker and not end[: marker.start()].rstrip(" \t")[-1:].isalnum())


def without_marker(text: str) -> str:
    pieces = _MARKER.split(text)
    kept = "".join(piece.rstrip(" \t") for piece in pieces).strip()
    return kept if re.search(r"\w", kept) or len(pieces) == 1 else ""
