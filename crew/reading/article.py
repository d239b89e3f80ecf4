"""Putting a page's article before its menus.

A library that extracts articles also drops parts of some, so it only says where this one starts.
"""

import re
import warnings

from bs4 import BeautifulSoup

MAIN = "\0"  # Stands in the Markdown where the page says that its main part starts.
NEAR = 2500  # Characters. An article that starts within them is found without help.
LONGEST_SEARCHED = 400_000  # Of HTML with no scripts. More would take seconds.
_LINK = re.compile(r"\[([^][]*)\]\([^()]*\)")
_MOVED = "[What follows stood above this on the page.]"


def article_first(markdown: str, page: BeautifulSoup) -> str:
    main, text = markdown.find(MAIN), markdown.replace(MAIN, "")
    start = _start(text, main, page) if len(text) > NEAR else 0
    start = text.rfind("\n", 0, start + 1) + 1
    if start < (NEAR if main < 0 else NEAR / 5) or not text[start:].strip():
        return text
    return f"{text[start:]}\n\n{_MOVED}\n\n{text[:start]}"


def _start(text: str, main: int, page: BeautifulSoup) -> int:
    opening = _opening(text, page)
    if main >= 0 and opening - main < NEAR:
        return main
    headline = text.rfind("\n# ", max(opening - NEAR, 0), opening + 3)
    if headline >= 0:
        return headline + 1
    # With few links above it, that is no menu, and the library has missed the true start.
    linked = sum(len(link[0]) for link in _LINK.finditer(text, 0, opening))
    return opening if linked > opening / 4 else max(main, 0)


def _opening(text: str, page: BeautifulSoup) -> int:
    """Where the paragraph is that the article starts with, or 0."""
    warnings.filterwarnings("ignore", "SOCKS support")  # For its downloads, which are not used.
    from trafilatura import extract

    html = f"<html>{page}"[:LONGEST_SEARCHED].replace(MAIN, "")
    lines = map(_letters, (extract(html, include_comments=False) or "").splitlines())
    # A headline or a date may well be in a menu too.
    if first := next((line[:60] for line in lines if len(line) >= 60), None):
        for paragraph in re.finditer(r"(?:[^\n]+\n?)+", text):
            if first in _letters(_LINK.sub(r"\1", paragraph[0])):
                return paragraph.start()
    return 0


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))
