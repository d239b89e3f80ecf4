"""Markdown as the few styles that Telegram has. It has no headings, lists or tables."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode as Node

from crew.telegram.pieces import BOLD, CODE, ITALIC, PRE, QUOTE, Span, Style
from crew.text.markdown import Parser

Styles = tuple[Style, ...]
LONGEST_LINK = 1000
LONGEST_PARSED = 200_000
_INLINE = {"strong": BOLD, "em": ITALIC, "s": Style("s")}
# Telegram garbles or drops any other link, even one to localhost. In text, it finds a mail address
# or a phone number by itself.
_LINKABLE = re.compile(r"https?://[^/?#]*[.\[]", re.IGNORECASE)
_CONTACT = re.compile(r"\b(?:mailto|tel|sms):[^\s)>]+", re.IGNORECASE)


class _Literal(Parser):
    """Leaves alone what would otherwise be rewritten or hidden."""

    def __init__(self) -> None:
        super().__init__()
        self.disable(["entity", "reference"])

    def validateLink(self, url: str) -> bool:
        return super().validateLink(url) or bool(_CONTACT.match(url))

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


_parser = _Literal()


def spans_of(markdown: str) -> list[Span]:
    """If Markdown would hide any text, such as a table's extra cells, it goes as it was written."""
    if len(markdown) <= LONGEST_PARSED:
        with suppress(RecursionError):
            spans = list(_blocks(Node(_parser.parse(markdown)).children, (), "\n\n"))
            kept = "".join(s.text + "".join(style.detail for style in s.styles) for s in spans)
            written = _CONTACT.sub("", markdown)  # These are spelled out in another way.
            if kept.strip() and not Counter(filter(str.isalnum, written)) - Counter(kept):
                return spans
    return [Span(markdown)]


def _blocks(nodes: list[Node], styles: Styles, gap: str, indent: str = "") -> Iterator[Span]:
    for position, node in enumerate(nodes):
        if position:
            yield Span(gap + indent, styles)
        yield from _block(node, styles, indent)


def _block(node: Node, styles: Styles, indent: str) -> Iterator[Span]:
    match node.type:
        case "fence" | "code_block":
            language = re.match(r"[\w+#.-]{0,30}", node.info.strip(), re.ASCII)
            yield Span(
                node.content.removesuffix("\n"), (Style("pre", language[0] if language else ""),)
            )
        case "table":
            yield Span(_table(node), (PRE,))
        case "hr":
            yield Span("———", styles)
        case "blockquote":
            yield from _blocks(node.children, _with(styles, QUOTE), "\n")
        case "bullet_list" | "ordered_list":
            yield from _blocks(node.children, styles, "\n", indent)
        case "list_item":
            yield Span(f"{node.info}{node.markup} " if node.info else "• ", styles)
            yield from _blocks(node.children, styles, "\n", indent + "    ")
        case _:
            yield from _inline(node, _with(styles, BOLD) if node.type == "heading" else styles)


def _inline(node: Node, styles: Styles) -> Iterator[Span]:
    in_link = any(style.tag == "a" for style in styles)
    match node.type:
        case "text" | "text_special":
            yield Span(node.content, styles)
        case "softbreak" | "hardbreak":
            yield Span("\n", styles)
        case "code_inline":  # Telegram lets code be neither bold nor a link.
            quoted = (QUOTE,) if QUOTE in styles else ()
            yield Span(node.content, styles if in_link else (*quoted, CODE))
        case "link" | "image":
            yield from _link(node, styles, in_link)
        case _:
            inner = _with(styles, _INLINE[node.type]) if node.type in _INLINE else styles
            for child in node.children:
                yield from _inline(child, inner)


def _link(node: Node, styles: Styles, in_link: bool) -> Iterator[Span]:
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    linkable = _LINKABLE.match(address) and not in_link and len(address) <= LONGEST_LINK
    inner = (*styles, Style("a", address)) if linkable else styles
    words = [span for child in node.children for span in _inline(child, inner)]
    label, shown = "".join(span.text for span in words).strip(), _spelled_out(address)
    if label in ("", address, shown) and not (linkable and label):
        yield Span(shown, inner)
    else:
        yield from words
        yield Span("" if linkable or not address else f" ({shown})", styles)
    if title := node.attrs.get("title"):
        yield Span(f" ({title})", styles)


def _spelled_out(address: str) -> str:
    """A mail link as its address, and then its subject and body."""
    if not _CONTACT.match(address):
        return address
    to, _, query = address.partition(":")[2].partition("?")
    fields = (field.replace("=", ": ", 1) for field in query.split("&") if field)
    return ", ".join(map(unquote, filter(None, [to, *fields])))


def _table(table: Node) -> str:
    rows = [
        ["".join(map(_in_cell, _inline(cell, ()))) for cell in row.children]
        for section in table.children
        for row in section.children
    ]
    widths = [min(max(map(len, column)), 30) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([lines[0], "-+-".join("-" * width for width in widths), *lines[1:]])


def _in_cell(span: Span) -> str:
    return f"~~{span.text}~~" if _INLINE["s"] in span.styles else span.text + span.address


def _with(styles: Styles, style: Style) -> Styles:
    return styles if style in styles else (*styles, style)
