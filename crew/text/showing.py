"""Anyone's text, made fit to show."""

import re
import unicodedata

# Of the direction marks, only the one that reverses letters. The others come with ordinary text,
# such as a number copied from a phone's contacts.
_HIDING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]")


def excerpt(text: str, length: int = 80) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def visible(text: str) -> str:
    """Spells out the characters that could hide or reverse what is on the screen."""
    return _HIDING.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def exact(text: str) -> str:
    """For what is to be approved: also spells out whatever is invisible or poses as a space."""

    def spelled(match: re.Match[str]) -> str:
        is_hidden = unicodedata.category(match[0]) in ("Cf", "Zs", "Zl", "Zp")
        return match[0].encode("unicode_escape").decode() if is_hidden else match[0]

    return re.sub(r"[^\x00-\x7f]", spelled, visible(text))


def first_bytes(text: str, count: int) -> str:
    return text.encode()[: max(count, 0)].decode(errors="ignore")


def last_bytes(text: str, count: int) -> str:
    return text.encode()[-count:].decode(errors="ignore") if count > 0 else ""
