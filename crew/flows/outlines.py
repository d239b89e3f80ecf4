"""Notes as an outline. It goes by indentation as people type it, which is looser than Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

DEEPEST = 8
# A sentence above a rule is no heading, whatever Markdown makes of it.
_UNDERLINED = re.compile(r"(?m)^(\w[^\n\[]{0,80})(?<![.:])\n(?:(={3,})|-{3,})[ \t]*$")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_BULLET = re.compile(r"(?:[-*+–]|\d+[.)]|[a-z]\))\s+|[•◦▪‣·]\s*")


@dataclass
class Point:
    """A paragraph or a list item, on one line."""

    headings: tuple[str, ...]
    depth: int  # How many points it stands under.
    text: str


@dataclass
class _Block:
    headings: tuple[str, ...]
    indent: int
    is_item: bool
    lines: list[str]
    is_bare: bool  # An item with no bullet: one of the lines indented under a colon.

    @property
    def leads_in(self) -> bool:
        return self.lines[-1].rstrip("*_").endswith((":", "："))

    def ends_before(self, indent: int) -> bool:
        """Whether a next line that has no bullet is a point of its own."""
        return self.is_bare or (self.leads_in and indent > self.indent)

    def holds(self, other: "_Block") -> bool:
        if other.headings != self.headings:
            return False
        if other.indent > self.indent:
            return self.is_item or other.is_item or self.leads_in
        is_sentence = self.lines[-1].rstrip("*_").endswith((".", "!", "。", "]", "|"))
        return other.is_item and not (self.is_item or is_sentence) and other.indent == self.indent


def outline(markdown: str) -> Iterator[Point]:
    above: list[_Block] = []
    for block in _blocks(markdown):
        while above and not above[-1].holds(block):
            above.pop()
        text = " ".join(" ".join(block.lines).split())
        yield Point(block.headings, min(len(above), DEEPEST), text)
        above.append(block)


def _blocks(markdown: str) -> list[_Block]:
    blocks: list[_Block] = []
    headings: dict[int, str] = {}
    last = None  # The block that a next line may go on with.
    text = _UNDERLINED.sub(lambda match: f"{'#' if match[2] else '##'} {match[1]}", markdown)
    for line in text.expandtabs(4).split("\n"):
        words, indent = line.strip(), len(line) - len(line.lstrip())
        bullet = _BULLET.match(words)
        if indent < 4 and (heading := _HEADING.fullmatch(words)):
            level, last = len(heading[1]), None
            headings = {n: each for n, each in headings.items() if n < level} | {level: heading[2]}
        elif not re.search(r"[^\W_]", words[bullet.end() :] if bullet else words):
            last = None
        elif last and not bullet and not last.ends_before(indent):
            last.lines.append(words)
        else:
            words = words[bullet.end() :] if bullet else words
            blocks.append(
                _Block(
                    tuple(headings.values()),
                    indent,
                    bool(bullet or last),
                    [words],
                    bool(last and not bullet),
                )
            )
            last = blocks[-1]
    return blocks
