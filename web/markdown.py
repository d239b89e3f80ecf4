"""Text and Markdown as HTML that is safe to show."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import escape

from crew.base.secrets import mask
from crew.canvas import diagrams
from crew.text import language, t, visible
from web.tags import link_to

LONGEST_SHORT = 4000
LONGEST_PARSED = 60_000
_ADDRESS = re.compile(r"""(https?://[^\s<>"]*[^\s<>".,;:!?)'])""")


def as_text(text: str) -> str:
    """Any text made safe for the page. Every value in a template passes through here."""
    return escape(_showable(text))


def markdown(text: str) -> str:
    if len(text) > LONGEST_PARSED:
        limit = f"{LONGEST_PARSED:,}"
        why = t("This is over {n} characters, so it is shown without formatting.", n=limit)
        return f'<p class="notice">{escape(why)}</p><p class="verbatim">{as_text(text)}</p>'
    cached = _short if len(text) <= LONGEST_SHORT else _long
    return cached(_showable(text), language.get())


def with_links(text: str) -> str:
    """Plain text, in which only addresses are special."""
    pieces = _ADDRESS.split(_showable(text))
    return "".join(
        f"{link_to(piece)}{escape(piece)}</a>" if position % 2 else escape(piece)
        for position, piece in enumerate(pieces)
    )


def with_diagrams(text: str) -> str:
    if len(text) > LONGEST_PARSED or not (sources := diagrams.sources_in(_showable(text))):
        return markdown(text)
    return _render(_showable(text), diagrams=sources)


def wiki_markdown(text: str, locate: Callable[[str], str | None]) -> str:
    """Each [[link]] leads to the address that `locate` gives for its title, if any."""
    if len(text) > LONGEST_PARSED:
        return markdown(text)
    return _render(_showable(text), locate=locate)


def _showable(text: str) -> str:
    return visible(mask(text).replace("\r\n", "\n"))


def _rendered(text: str, in_language: str) -> str:
    return _render(text)


# Two caches, so that together they hold some megabytes at most. Each holds more than a page.
_short, _long = (lru_cache(maxsize=count)(_rendered) for count in (256, 48))


def _render(text: str, **env: object) -> str:
    from web.markdown_rules import parser  # A tenth of the start-up, if it were imported then.

    return visible(parser.render(text, env))  # Again, since an entity can spell a hidden character.
