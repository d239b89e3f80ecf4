"""Where two sequences differ, in bounded time and memory."""

from collections.abc import Sequence
from typing import NamedTuple

MOST_LINES = 200_000
LONGEST_ALIGNED = 400_000
ANCHOR = 200
MOST_WORK = 300_000_000  # Aligning takes time in proportion to the length times the edits.


class Edit(NamedTuple):
    """The items at `old` in one sequence give way to those at `new` in the other."""

    old: range
    new: range


def lines_of(text: str) -> list[str]:
    """Joined by line feeds, they are the text. Past the limit, the rest counts as one line."""
    return text.split("\n", MOST_LINES)


def line_edits(old: list[str], new: list[str]) -> list[Edit]:
    # A line that only one side has cannot match, and leaving it out makes most changes cheap.
    numbers = {line: number for number, line in enumerate(dict.fromkeys(old))}
    in_new = [at for at, line in enumerate(new) if line in numbers]
    new_numbers = [numbers[new[at]] for at in in_new]
    shared = set(new_numbers)
    in_old = [at for at, line in enumerate(old) if numbers[line] in shared]
    edits, i, j = [], 0, 0
    for a, b, size in shared_stretches([numbers[old[at]] for at in in_old], new_numbers):
        for next_i, next_j in zip(in_old[a : a + size], in_new[b : b + size], strict=True):
            if next_i > i or next_j > j:
                edits.append(Edit(range(i, next_i), range(j, next_j)))
            i, j = next_i + 1, next_j + 1
    if i < len(old) or j < len(new):
        edits.append(Edit(range(i, len(old)), range(j, len(new))))
    return edits


def shared_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many items they share at the start, and how many more at the end."""
    from rapidfuzz.distance import Postfix, Prefix

    start = Prefix.similarity(old, new)
    return start, min(Postfix.similarity(old, new), len(old) - start, len(new) - start)


def shared_stretches(old: Sequence[object], new: Sequence[object]) -> list[tuple[int, int, int]]:
    """Where each begins in one and in the other, and its length.

    Where there are too many edits to align, these are only the two ends.
    """
    from rapidfuzz.distance import Levenshtein

    start, end = shared_ends(old, new)
    a, b = old[start : len(old) - end], new[start : len(new) - end]
    length, middle = max(len(a), len(b), 1), []
    most = MOST_WORK // length
    if length > LONGEST_ALIGNED and isinstance(a, str) and isinstance(b, str):
        middle = [(start + i, start + j, size) for i, j, size in _by_halves(a, b)]
    elif Levenshtein.distance(a, b, score_cutoff=most, score_hint=1) <= most:
        blocks = Levenshtein.editops(a, b, score_hint=1).as_matching_blocks()
        middle = [(start + each.a, start + each.b, each.size) for each in blocks]
    return [(0, 0, start), *middle, (len(old) - end, len(new) - end, end)]


def _by_halves(old: str, new: str) -> list[tuple[int, int, int]]:
    """Parts two huge lines where the middle of one is found in the other, once."""
    i = len(old) // 2
    anchor = old[i : i + ANCHOR]
    if len(anchor) < ANCHOR or new.count(anchor) != 1:
        return []
    j = new.index(anchor)
    *first, (a, b, before) = shared_stretches(old[:i], new[:j])
    (_, _, after), *second = shared_stretches(old[i:], new[j:])
    return [*first, (a, b, before + after), *((i + x, j + y, size) for x, y, size in second)]
