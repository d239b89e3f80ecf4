"""The difference between two texts."""

import difflib
from functools import lru_cache

MOST_LINES_COMPARED = 1500  # Comparing takes time in proportion to the square of this.
MOST_LINES = 4000


@lru_cache(maxsize=32)
def diff(before: str, after: str) -> tuple[str, ...]:
    """The lines of a unified diff. There are none if the texts are too large to compare."""
    if len(before) + len(after) > 1_000_000:
        return ()
    ending = "\r\n" if "\r\n" in before and "\r\n" in after else "\n"
    old, new = (text.removesuffix(ending).split(ending) if text else [] for text in (before, after))
    if len(old) * len(new) > MOST_LINES_COMPARED**2 or len(old) + len(new) > MOST_LINES:
        return ()
    return tuple(difflib.unified_diff(old, new, lineterm=""))[2:]


def diff_or_whole(before: str, after: str) -> tuple[str, ...]:
    """Where they cannot be compared, all of one goes and all of the other comes."""
    gone, new = (text.splitlines() for text in (before, after))
    whole = (*(f"-{line}" for line in gone), *(f"+{line}" for line in new))
    return () if before == after else diff(before, after) or whole
