"""Reading and writing text that people see."""

from crew.base.translation import catalog, in_english, language, t, translated
from crew.text.showing import exact, excerpt, first_bytes, last_bytes, visible
from crew.text.words import duration, money, since, status_word

__all__ = [
    "catalog",
    "duration",
    "exact",
    "excerpt",
    "first_bytes",
    "in_english",
    "language",
    "last_bytes",
    "money",
    "since",
    "status_word",
    "t",
    "translated",
    "visible",
]
