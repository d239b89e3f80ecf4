"""What a schedule is. `workflows/schedules/` fires them."""

from crew.schedules.meaning import (
    coming_times,
    current,
    current_after,
    find,
    first_time,
    in_words,
    new_spec,
    next_in_words,
    spec_of,
    time_after,
    time_in_words,
    title_of,
)

__all__ = [
    "coming_times",
    "current",
    "current_after",
    "find",
    "first_time",
    "in_words",
    "new_spec",
    "next_in_words",
    "spec_of",
    "time_after",
    "time_in_words",
    "title_of",
]
