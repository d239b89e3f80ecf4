"""Reading and writing text that people see."""

from crew.text.showing import exact, excerpt, first_bytes, last_bytes, visible
from crew.text.translation import catalog, language, t
from crew.text.words import duration, money, since, status_word

__all__ = [
    "catalog",
    "duration",
    "exact",
    "excerpt",
    "first_bytes",
    "language",
    "last_bytes",
    "money",
    "since",
    "status_word",
    "t",
    "visible",
]
