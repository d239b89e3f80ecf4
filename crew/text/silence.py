"""The marker by which an unattended job says that it has nothing to tell."""

import re

NO_REPLY = "NO_REPLY"

# With the quotes or emphasis around it, but not as part of a name, an address or a path.
_MARKER = re.compile(
    r"""(?<![\w@/=-])[`*_"'“\[(<]{0,3}NO\\?_REPLY[`*_"'”\])>]{0,3}(?![\w@/=-]|\.\w)[.!]?"""
)
# What stands before it where it is a value: "db2: ", "ping,db," or a table's "| ".
_FIELD = re.compile(r"(?:(?:^|\n|[.,;!?] )[-* ]*[^\s:]+:\** +|\S[,;:]|[|\t] *)\Z")
_SENTENCE_END = re.compile(r"""[.!?…。]["'”)*_]*\s*\Z""")
_WRAPPING = "`*_.\"' \t\r\n"
_NEAR_CHARS = 200
LONGEST_REMARK = 160  # More than this is a report, even if a stray marker follows it.


def is_silent(answer: str) -> bool:
    """Whether a model's answer is the marker: alone, as its last line, or after a short remark."""
    before, _, line = answer.rstrip(_WRAPPING).rpartition("\n")
    if _is_only_marker(answer) or _is_only_marker(line):
        return True
    if before.strip() or len(line) > LONGEST_REMARK + len(NO_REPLY):
        return False
    last = next((m for m in _MARKER.finditer(line) if m.end() == len(line)), None)
    return bool(last and _SENTENCE_END.search(line[: last.start()]))


def is_last_line(printed: str) -> bool:
    """The rule for a script, whose output is data that may hold any word."""
    return printed.rpartition("\n")[2].strip(_WRAPPING) == NO_REPLY


def without_marker(text: str) -> str:
    """It stays where it is a value in a report, which would be wrong without it."""
    if _is_only_marker(text):
        return ""
    pieces, start = [], 0
    is_report = len(text.split(maxsplit=2)) > 2 or "," in text
    for marker in _MARKER.finditer(text):
        if not (is_report and _FIELD.search(text, marker.start() - _NEAR_CHARS, marker.start())):
            pieces.append(text[start : marker.start()].rstrip(" \t"))
            start = marker.end()
    return "".join([*pieces, text[start:]]).strip()


def _is_only_marker(text: str) -> bool:
    rest, count = _MARKER.subn("", text)
    return bool(count) and not re.search(r"\w", rest)
