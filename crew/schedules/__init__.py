"""What a schedule is. `workflows/schedules/` fires them."""

from crew.schedules.meaning import (
    coming_times,
    current,
    find,
    first_time,
    in_words,
    new_spec,
    spec_of,
    time_after,
    title_of,
)

__all__ = [
    "coming_times",
    "current",
    "find",
    "first_time",
    "in_words",
    "new_spec",
    "spec_of",
    "time_after",
    "title_of",
]
