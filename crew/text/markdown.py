"""The Markdown that models write, as both the page and Telegram read it."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_ENDS_IN_URL = re.compile(r"https?://\S*$")
_NO_MARKUP = re.compile(
    r"__[a-z][a-z0-9]*__"  # __init__
    r"|(?<=[A-Za-z0-9])\*(?=[A-Za-z0-9])|(?<=[0-9])\*\*(?=[0-9])"  # 2*3*4
    r"|(?<![^\s_/-])\*(?=\.[A-Za-z0-9]+\b(?!\*))"  # log_*.txt
    r"|(?<=[A-Za-z0-9:])\\\*(?=\.[A-Za-z0-9])"  # C:\code\*.txt
    r"|(?<![0-9])\\(?=[.%])"  # C:\code\.env
)
_FORMULA = re.compile(r"(\\\(|\\\[|\$\$)((?:\\\\|[^`\\]|\\(?![\[(\\])){1,1000}?)(\\[\])]|\$\$)")
NOTATION = re.compile(r"\\[A-Za-z]|[=^_{]|\w *\+ *\w")
_PROSE = re.compile(r"://|\*\*")


class Parser(MarkdownIt):
    """HTML stays text, and a link may lead only to the web or to mail."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "breaks": True})
        self.enable(["table", "strikethrough"])
        self.inline.ruler.before("escape", "as_written", _as_written)
        self.inline.ruler.before("as_written", "formula", _formula)

    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(https?://|mailto:)\S+$", url, re.IGNORECASE))


def _as_written(state: StateInline, silent: bool) -> bool:
    """Keeps marks that belong to an address, a name, a sum or a path from becoming markup."""
    if silent or state.src[state.pos] not in "_~*\\":
        return False
    in_url = state.src[state.pos] in "_~" and _ENDS_IN_URL.search(state.pending[-2000:])
    match = _NO_MARKUP.match(state.src, state.pos, state.posMax)
    end = state.pos + 1 if in_url else match.end() if match else state.pos
    state.pending += state.src[state.pos : end]
    state.pos = end
    return bool(in_url or match)


def _formula(state: StateInline, silent: bool) -> bool:
    """Shows LaTeX as code. As Markdown, it would lose its backslashes and underscores."""
    match = _FORMULA.match(state.src, state.pos, state.posMax)
    if not match or not NOTATION.search(match[2]) or _PROSE.search(match[2]):
        return False  # Such as \[1\], whose brackets were only escaped.
    if not silent:
        state.push("code_inline", "code", 0).content = " ".join(match[0].split())
    state.pos = match.end()
    return True
