"""A model's Markdown as HTML. Its HTML stays text, and its images become links."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import Any

from linkify_it import LinkifyIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from crew.base.secrets import mask
from crew.canvas import diagrams
from crew.memory.wiki import LINK
from crew.text import language, t, visible
from crew.text.markdown import Parser
from web.icons import icon

LONGEST_PARSED = 60_000
_ADDRESS = re.compile(r"""(https?://[^\s<>"]*[^\s<>".,;:!?)'])""")
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ "}


def _link_to(address: object) -> str:
    quoted = escape(str(address))
    return f'<a href="{quoted}" title="{quoted}" target="_blank" rel="noopener noreferrer">'


def _link_open(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    return _link_to(tokens[at].attrs["href"])


def _image(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    # Loading it would tell its host that the reply was read, and whatever the address holds.
    address = str(tokens[at].attrs["src"])
    return f"{_link_to(address)}{escape(tokens[at].content or address)}</a>"


def _fence(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    is_drawn = tokens[at].content in env.get("diagrams", ())
    drawing = diagrams.draw(tokens[at].content) if is_drawn else diagrams.Drawing()
    if drawing.svg:
        about = f'width="{drawing.width}" alt="{escape(t("Diagram"))}"'
        return f'<img class="diagram" src="/diagrams/{drawing.key}" {about}>'
    code = f"<pre><code>{escape(tokens[at].content)}</code></pre>"
    code += f'<pre class="muted">{escape(drawing.fault)}</pre>' if drawing.fault else ""
    return f'<div class="copyable">{code}{copy_button()}</div>'


def copy_button() -> str:
    return f'<button class="plain copy" aria-label="{escape(t("Copy"))}">{icon("copy")}</button>'


def _cell_open(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    # The page's policy forbids the style attribute that would carry the alignment.
    side = str(tokens[at].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tokens[at].tag} class="{side}">' if side else f"<{tokens[at].tag}>"


def _wiki_link(state: StateInline, silent: bool) -> bool:
    locate = state.env.get("locate")
    link = locate and not state.linkLevel and LINK.match(state.src, state.pos, state.posMax)
    if not locate or not link or not link["to"]:
        return False
    if not silent:
        target, label = locate(link["to"].strip()), escape(link["label"] or link["to"])
        tag = f'<a href="{escape(target)}">' if target else '<a class="dangling">'
        state.push("html_inline", "", 0).content = f"{tag}{label}</a>"
    state.pos = link.end()
    return True


def _tick_boxes(state: StateCore) -> None:
    for item, _, inline in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        box = _BOXES.get(inline.content[:4].lower())
        if box and (item.type, inline.type) == ("list_item_open", "inline"):
            item.attrs["class"], inline.content = "task", box + inline.content[4:]


def _break_cells(state: StateCore) -> None:
    """A cell cannot hold a newline, so models write <br> there."""
    for cell, inline in pairwise(state.tokens):
        for token in (inline.children or ()) if cell.type in ("td_open", "th_open") else ():
            if token.type == "text":
                lines = map(escape, re.split(r"<br ?/?>", token.content))
                token.type, token.content = "html_inline", "<br>".join(lines)


_parser = Parser().enable("linkify")
_parser.core.ruler.before("inline", "tick_boxes", _tick_boxes)
_parser.core.ruler.before("text_join", "break_cells", _break_cells)
_parser.inline.ruler.before("link", "wiki_link", _wiki_link)
_parser.options["linkify"] = True
_parser.linkify = LinkifyIt(
    options={"fuzzy_link": False, "fuzzy_email": False}
)  # Or notes.md would be a link.
for _name, _rule in {
    "link_open": _link_open,
    "image": _image,
    "fence": _fence,
    "th_open": _cell_open,
    "td_open": _cell_open,
}.items():
    _parser.add_render_rule(_name, _rule)


def as_text(text: str) -> str:
    """Any text made safe for the page. Every value in a template passes through here."""
    return escape(_showable(text))


def markdown(text: str) -> str:
    if len(text) > LONGEST_PARSED:
        return f'<p class="verbatim">{as_text(text)}</p>'
    return _rendered(_showable(text), language.get())


def with_links(text: str) -> str:
    """Plain text, in which only addresses are special."""
    pieces = _ADDRESS.split(_showable(text))
    return "".join(
        f"{_link_to(piece)}{escape(piece)}</a>" if position % 2 else escape(piece)
        for position, piece in enumerate(pieces)
    )


def with_diagrams(text: str) -> str:
    if len(text) > LONGEST_PARSED or not (sources := diagrams.sources_in(_showable(text))):
        return markdown(text)
    return visible(_parser.render(_showable(text), {"diagrams": sources}))


def wiki_markdown(text: str, locate: Callable[[str], str | None]) -> str:
    """Each [[link]] leads to the address that `locate` gives for its title, if any."""
    if len(text) > LONGEST_PARSED:
        return markdown(text)
    return visible(_parser.render(_showable(text), {"locate": locate}))


def _showable(text: str) -> str:
    return visible(mask(text).replace("\r\n", "\n"))


@lru_cache(maxsize=256)
def _rendered(text: str, in_language: str) -> str:
    return visible(_parser.render(text))  # Again, since an entity can spell a hidden character.
