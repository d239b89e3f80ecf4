"""Styled text, cut into messages that Telegram accepts.

Text is cut first and tagged afterwards, so no cut can fall inside a tag or leave one open.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import groupby, takewhile

LONGEST = 4096  # In UTF-16 units, which is safe whichever way Telegram counts.
MOST_STYLES = 90  # Past about 100 in a message, Telegram drops them.


@dataclass(frozen=True)
class Style:
    tag: str
    detail: str = ""  # A link's address, or a code block's language.

    @property
    def opening(self) -> str:
        if self.tag == "a":
            return f'<a href="{escape(self.detail, False).replace(chr(34), "&quot;")}">'
        if self.tag == "pre" and self.detail:
            return f'<pre><code class="language-{self.detail}">'
        return f"<{self.tag}>"

    @property
    def closing(self) -> str:
        return "</code></pre>" if self.tag == "pre" and self.detail else f"</{self.tag}>"


BOLD, ITALIC, CODE, PRE, QUOTE = map(Style, ("b", "i", "code", "pre", "blockquote"))


@dataclass(frozen=True)
class Span:
    text: str
    styles: tuple[Style, ...] = ()

    @property
    def address(self) -> str:
        """What plain text adds after a link's words."""
        link = next((style.detail for style in self.styles if style.tag == "a"), None)
        return f" ({link})" if link and link != self.text else ""


@dataclass(frozen=True)
class Piece:
    html: str
    plain: str  # The same message with no markup, in case Telegram refuses that.


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def split(spans: Iterable[Span]) -> list[Piece]:
    left, pieces = deque(_merged(spans)), []
    while left:
        taken = _fill(left)
        if any(span.text.strip() for span in taken):  # Telegram refuses a blank message.
            plain = "".join(span.text + span.address for span in taken)
            pieces.append(Piece(_tagged(taken), plain))
    return pieces


def _merged(spans: Iterable[Span]) -> list[Span]:
    groups = groupby((span for span in spans if span.text), key=lambda span: span.styles)
    return [Span("".join(span.text for span in group), styles) for styles, group in groups]


def _fill(left: deque[Span]) -> list[Span]:
    taken: list[Span] = []
    room, styles = LONGEST, 0
    while left and (styles := styles + len(left[0].styles)) <= MOST_STYLES:
        span = left.popleft()
        reserved = sum(units(style.detail) + 3 for style in span.styles if style.tag == "a")
        if len(span.text) <= room and (size := units(span.text) + reserved) <= room:
            taken.append(span)
            room -= size
            continue
        # A code block or a link that would fit in a message of its own is not cut.
        is_unit = any(style.tag in ("pre", "code", "a") for style in span.styles)
        if taken and is_unit and units(span.text[: LONGEST + 1]) + reserved <= LONGEST:
            at = 0
        else:
            at = _cut_point(span.text, room - reserved, may_take_nothing=room < LONGEST // 2)
        taken += [Span(span.text[:at], span.styles)] if at else []
        left.appendleft(Span(span.text[at:], span.styles))
        break
    return taken


def _cut_point(text: str, room: int, may_take_nothing: bool) -> int:
    room = max(room, 0)
    fitting = text[:room].encode("utf-16-le")[: room * 2].decode("utf-16-le", "ignore")
    for gap in ("\n\n", "\n", " "):
        if (at := fitting.rfind(gap)) >= (0 if may_take_nothing else len(fitting) // 2):
            return at + len(gap)
    return 0 if may_take_nothing else len(fitting)


def _tagged(spans: list[Span]) -> str:
    parts: list[str] = []
    opened: tuple[Style, ...] = ()
    for span in [*spans, Span("")]:
        pairs = zip(opened, span.styles, strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        parts += [style.closing for style in reversed(opened[shared:])]
        parts += [style.opening for style in span.styles[shared:]]
        parts.append(escape(span.text, quote=False))
        opened = span.styles
    return "".join(parts)
