"""Two people's edits of one text, put together line by line."""

from dataclasses import dataclass
from itertools import pairwise

from crew.text.compare import line_edits, lines_of


@dataclass(frozen=True, order=True)
class _Replacement:
    start: int
    stop: int
    lines: tuple[str, ...]


def merge(base: str, mine: str, theirs: str) -> str | None:
    """None if they changed the same lines, and not in the same way."""
    old = lines_of(base)
    replacements = sorted({*_replacements(old, mine), *_replacements(old, theirs)})
    if any(_clash(*pair) for pair in pairwise(replacements)):
        return None
    merged, at = [], 0
    for each in replacements:
        merged += [*old[at : each.start], *each.lines]
        at = each.stop
    return "\n".join([*merged, *old[at:]])


def _replacements(old: list[str], text: str) -> list[_Replacement]:
    new = lines_of(text)
    return [
        _Replacement(gone.start, gone.stop, tuple(new[come.start : come.stop]))
        for gone, come in line_edits(old, new)
    ]


def _clash(first: _Replacement, second: _Replacement) -> bool:
    if first.stop != second.start:
        return first.stop > second.start
    # They only touch. Two insertions have no order, and a line that both add would come twice.
    both_add = set(first.lines) & set(second.lines)
    return first.start == second.stop or any(line.strip() for line in both_add)
