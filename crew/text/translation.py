"""Fixed text for the owner. The English is written in place, and is the key in each catalog."""

from contextvars import ContextVar
from functools import cache
from pathlib import Path

import yaml

language: ContextVar[str] = ContextVar("language", default="en")


@cache
def catalog(code: str) -> dict[str, str]:
    parts = sorted((Path(__file__).parent / "locales" / code).glob("*.yaml"))
    return yaml.safe_load("".join(part.read_text("utf-8") for part in parts)) or {}


def t(english: str, **values: object) -> str:
    return catalog(language.get()).get(english, english).format(**values)
