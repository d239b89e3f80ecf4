"""Facts about the owner, one to a file, shared by all agents."""

import re
import unicodedata
from pathlib import Path

from crew.base.errors import BadInput
from crew.base.files import fingerprint
from crew.base.home import home
from crew.memory import store
from crew.text import t


def folder() -> Path:
    return home.owner / "facts"


def file_of(name: str) -> Path:
    """The same file for "Food allergy" and "food-allergy", whoever made it."""
    if not (slug := _slug(name.removesuffix(".md"))):
        raise BadInput(t("Name the fact with a word or two, such as food-allergy."))
    same = (path for path in newest_first() if _slug(path.stem) == slug)
    return next(same, folder() / f"{slug}.md")


def newest_first() -> list[Path]:
    found = store.markdown_in(folder())
    return sorted(found, key=lambda path: fingerprint(path) or (), reverse=True)


def _slug(name: str) -> str:
    name = name.replace("+", " plus ").replace("#", " sharp ")
    words = re.findall(r"[^\s\x00-/:-@\[-`{-\x7f]+", unicodedata.normalize("NFC", name).casefold())
    return "".join(filter(str.isprintable, "-".join(words)))[:60]
