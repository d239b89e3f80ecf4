"""Finds the formulas in the page's Markdown. Prices and shell variables stay text."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from crew.text.markdown import NOTATION
from web.typesetting.client import LONGEST_FORMULA

_CLOSERS = {"$$": "$$", r"\[": r"\]"}
_INLINE = re.compile(
    r"(?<![\w$])(?<!\w[./_-])\$\$(?P<dollars>(?:\\.|[^`$\\]){1,1000}?)\$\$(?![\w$])"
    r"|\\\[(?P<brackets>(?:\\[^\[\]]|[^`\\]){1,1000}?)\\\]"
    r"|\\\((?P<parentheses>(?:\\[^()]|[^`\\]){1,1000}?)\\\)"
    # As in Pandoc, no space just inside. What follows tells it from $HOME/$USER and $5-$10.
    r"|(?<![\w$])\$(?!\s)(?P<dollar>(?:\\.|[^`$\\\n]){1,300}?)(?<!\s)\$(?!(?!th\b)[\w${(])",
    re.DOTALL,
)
_COMMAND = re.compile(r"\\[A-Za-z]")
_WORDS = re.compile(r"[^\W\d_]{4}|\w\s+\w")
_PROSE = re.compile(r"://|\*\*|`")
# How what stands between two prices or variables begins, goes on or ends, and a formula does not.
_BETWEEN_DOLLARS = re.compile(
    r"""^\s*[;,.:/>&)"'?!@#]|[;:=/&("_]\s*$|[^^][+-]\s*$|"|&&|(?<![^\W\d_])[^\W\d_]{2,}\s+[^\W\d_]{2}"""
)


def inline_formula(state: StateInline, silent: bool) -> bool:
    match = _INLINE.match(state.src, state.pos, state.posMax)
    if not match or not match.lastgroup or not _is_maths(match[match.lastgroup], match[0]):
        return False
    if match["dollar"] and _is_price(match["dollar"], state.src[match.end() : match.end() + 2]):
        return False
    is_in_word = state.src[state.pos - 1 : state.pos].isalpha()
    if match["parentheses"] and state.src[state.pos - 1 : state.pos] == "/":
        return False  # A group in a pattern for sed.
    if (is_in_word or match["brackets"]) and not NOTATION.search(match[match.lastgroup]):
        return False  # Such as file\(s\) and \[1\], whose brackets were only escaped.
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup = match[match.lastgroup], match[0]
        token.meta["is_display"] = match.lastgroup in ("dollars", "brackets")
    state.pos = match.end()
    return True


def block_formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One over several lines, of which Markdown would take some for a list or a heading's rule."""
    first = _line(state, start)
    closer = _CLOSERS.get(first[:2])
    if not closer or closer in first[2:] or state.is_code_block(start):
        return False
    written = first
    for number in range(start + 1, end):
        written += "\n" + (line := _line(state, number))
        has_left = line and state.sCount[number] < state.blkIndent
        if has_left or len(written) > LONGEST_FORMULA or line.startswith(first[:2] + " "):
            return False
        if closer in line or line.startswith(first[:2]):
            break
    else:
        return False
    if not line.endswith(closer) or not _is_maths(written[2:-2], written):
        return False
    if state.src.count("$$", state.bMarks[state.line], state.bMarks[start]) % 2:
        return False  # It closes one that began inside this paragraph.
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup, token.meta["is_display"] = written[2:-2], written, True
        state.line = number + 1
    return True


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] : state.eMarks[number]].strip()


def _is_price(between: str, after: str) -> bool:
    """Or a shell's variable. Such as $100 = R$ 540, $20-30$, $2,$@ and $HOME\\bin or 5$."""
    if re.fullmatch(r"[\d.,]+(-[\d.,]+)?,|[\d.,]+-[\d.,]+", between) or re.match(
        r"[A-Z]{3,}\\", between
    ):
        return True
    return bool(re.match(r"\d[^\\^_]*[A-Z]$", between) and re.match(r" ?\d", after))


def _is_maths(latex: str, written: str) -> bool:
    if _PROSE.search(latex) or not any(map(str.isalnum, latex)):
        return False
    if _COMMAND.search(latex):
        return True
    is_unclosed = sum(map(latex.count, "([")) != sum(map(latex.count, ")]"))
    if written.startswith("$") and (is_unclosed or _BETWEEN_DOLLARS.search(latex)):
        return False
    return bool(NOTATION.search(latex)) or not _WORDS.search(latex)
