"""The page's Markdown parser. A model's HTML stays text, and its images become links."""

import re
from collections.abc import Sequence
from html import escape
from itertools import pairwise
from typing import Any

from linkify_it import LinkifyIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from crew.canvas import diagrams
from crew.memory.wiki import LINK
from crew.text import t
from crew.text.markdown import Parser
from web.tags import copy_button, link_to

_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ "}


def _link_open(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    return link_to(tokens[at].attrs["href"])


def _image(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    # Loading it would tell its host that the reply was read, and whatever the address holds.
    address = str(tokens[at].attrs["src"])
    return f"{link_to(address)}{escape(tokens[at].content or address)}</a>"


def _fence(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    is_drawn = tokens[at].content in env.get("diagrams", ())
    drawing = diagrams.draw(tokens[at].content) if is_drawn else diagrams.Drawing()
    if drawing.svg:
        about = f'width="{drawing.width}" alt="{escape(t("Diagram"))}"'
        return f'<img class="diagram" src="/diagrams/{drawing.key}" {about}>'
    code = f"<pre><code>{escape(tokens[at].content)}</code></pre>"
    code += f'<pre class="muted">{escape(drawing.fault)}</pre>' if drawing.fault else ""
    return f'<div class="copyable">{code}{copy_button()}</div>'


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


parser = Parser().enable("linkify")
parser.core.ruler.before("inline", "tick_boxes", _tick_boxes)
parser.core.ruler.before("text_join", "break_cells", _break_cells)
parser.inline.ruler.before("link", "wiki_link", _wiki_link)
parser.options["linkify"] = True
# Or notes.md would be a link.
parser.linkify = LinkifyIt(options={"fuzzy_link": False, "fuzzy_email": False})
for _name, _rule in {
    "link_open": _link_open,
    "image": _image,
    "fence": _fence,
    "th_open": _cell_open,
    "td_open": _cell_open,
}.items():
    parser.add_render_rule(_name, _rule)
