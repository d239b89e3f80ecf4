"""The Markdown that models write, as both the page and Telegram read it."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_ENDS_IN_URL = re.compile(r"https?://\S*$")


class Parser(MarkdownIt):
    """HTML stays text, and a link may lead only to the web or to mail."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "breaks": True})
        self.enable(["table", "strikethrough"])
        self.inline.ruler.before("strikethrough", "inside_url", _inside_url)

    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(https?://|mailto:)\S+$", url, re.IGNORECASE))


def _inside_url(state: StateInline, silent: bool) -> bool:
    """Keeps the underscores of a bare address, such as .../__init__.py, from becoming emphasis."""
    char = state.src[state.pos]
    if silent or char not in "_~" or not _ENDS_IN_URL.search(state.pending[-2000:]):
        return False
    state.pending += char
    state.pos += 1
    return True
