"""Fixed text for the owner. The English is written in place, and is the key in each catalog."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import yaml

ENGLISH = "en"
LOCALES = Path(__file__).parents[1] / "text" / "locales"

language: ContextVar[str] = ContextVar("language", default=ENGLISH)


@cache
def catalog(code: str) -> dict[str, str]:
    parts = sorted((LOCALES / code).glob("*.yaml"))
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # Ten times as fast, where it is built.
    return yaml.load("".join(part.read_text("utf-8") for part in parts), loader) or {}


def t(english: str, /, **values: object) -> str:
    return translated(english).format(**values)


def translated(text: str) -> str:
    """For text from a file that Crew ships, such as a built-in flow. Any other stays as it is."""
    return catalog(language.get()).get(text, text)


@contextmanager
def in_language(code: str) -> Iterator[None]:
    previous = language.set(code)
    try:
        yield
    finally:
        language.reset(previous)


@contextmanager
def in_english() -> Iterator[None]:
    """For what goes to a model or a log, or is kept for readers in any language."""
    with in_language(ENGLISH):
        yield
