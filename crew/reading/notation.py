"""Raised and lowered text in plain characters, so that 10⁶ does not become 106."""

import re

RAISED, LOWERED = "^", "_"
_END = "\ufdd0"  # A noncharacter. It closes a shifted number until what follows is known.
_FRACTION = re.compile(rf"(\w?)\^(\d+){_END} ?[/\N{{FRACTION SLASH}}] ?_(\d+){_END}(\d?)")
_RUNS_ON = re.compile(rf"([\^_])(\d+){_END}(?=[.,/]?\d)")


def shifted(mark: str, text: str) -> str:
    """10^6, x^(n+1) and H_2O. A sign such as ® means the same on the line. See `settled`."""
    if not any(each.isalnum() or each in "+-\N{MINUS SIGN}" for each in text):
        return text
    bare = text.strip()
    before, _, after = text.partition(bare)
    return before + mark + (bare + _END if bare.isdecimal() else f"({bare})") + after


def settled(text: str) -> str:
    """The whole text that has `shifted` parts: x^(2)3 is not x^23, and 1 1/2 is no power."""
    text = _FRACTION.sub(lambda m: f"{m[1]} {m[2]}/{m[3]} {m[4]}".strip(), text)
    return _RUNS_ON.sub(r"\1(\2)", text).replace(_END, "")
