"""The page's Markdown parser. A model's HTML stays text, and its images become links."""

import re
import time
from collections.abc import Callable, Sequence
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
from web.markdown_maths import block_formula, inline_formula
from web.tags import copy_button, link_to
from web.typesetting.client import coloured, typeset

TYPESETTING_SECONDS = 3
_LANGUAGE = re.compile(r"[\w+#.-]{0,30}", re.ASCII)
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
    # Pasted into a terminal, the last newline would run the command at once.
    code = tokens[at].content.removesuffix("\n")
    language = _LANGUAGE.findall(tokens[at].info.strip())[0]
    html = _in_time(env, lambda: coloured(code, language)) or escape(code)
    head = f'<div class="code-head"><span>{language}</span>{copy_button()}</div>'
    fault = f'<pre class="muted">{escape(drawing.fault)}</pre>' if drawing.fault else ""
    return f'<div class="copyable" dir="ltr">{head}<pre><code>{html}</code></pre>{fault}</div>'


def _formula(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    token, is_display = tokens[at], tokens[at].meta["is_display"]
    if mathml := _in_time(env, lambda: typeset(token.content, is_display)):
        html = f'<span class="maths{" display" * is_display}" dir="ltr">{mathml}</span>'
    else:
        html = f"<code>{escape(' '.join(token.markup.split()))}</code>"
    return f"<p>{html}</p>" if token.block else html


def _in_time(env: dict[str, Any], make: Callable[[], str | None]) -> str | None:
    """One text may hold hundreds of slow pieces. Those that come after its time stay plain."""
    deadline = env.setdefault("deadline", time.monotonic() + TYPESETTING_SECONDS)
    return make() if time.monotonic() < deadline else None


def _no_break_by_display(state: StateCore) -> None:
    """A displayed formula has a line of its own already."""
    for inline in state.tokens:
        for pair in pairwise(inline.children or ()):
            for one, other in (pair, pair[::-1]):
                if one.meta.get("is_display") and other.type == "softbreak":
                    other.type, other.content = "text", " "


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
parser.inline.ruler.before("formula", "inline_formula", inline_formula)
parser.block.ruler.before("table", "block_formula", block_formula, {"alt": ["paragraph"]})
parser.core.ruler.after("text_join", "no_break_by_display", _no_break_by_display)
parser.options["linkify"] = True
# Or notes.md would be a link.
parser.linkify = LinkifyIt(options={"fuzzy_link": False, "fuzzy_email": False})
for _name, _rule in {
    "link_open": _link_open,
    "image": _image,
    "fence": _fence,
    "code_block": _fence,
    "formula": _formula,
    "th_open": _cell_open,
    "td_open": _cell_open,
}.items():
    parser.add_render_rule(_name, _rule)
