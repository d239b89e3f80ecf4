"""Mermaid diagrams, drawn offline if the extra [diagrams] is installed."""

import base64
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from crew.base.errors import CrewError
from crew.base.files import digest
from crew.base.isolation import run_apart
from crew.base.secrets import redact
from crew.text import t

LONGEST_SOURCE = 50_000  # Mermaid's own limit.
MOST_IN_A_TEXT = 10
SECONDS = 30
DRAWINGS_KEPT = 64
_DRAWER = Path(__file__).with_name("mermaid_drawer.py")


@dataclass(frozen=True)
class Drawing:
    """With neither an SVG nor a fault, there is nothing installed to draw it."""

    key: str = ""
    svg: str = ""
    png: bytes = b""
    fault: str | None = None

    @property
    def width(self) -> int:
        """In pixels, at its natural size."""
        stated = re.search(r"max-width: (\d{1,6})", self.svg[:1000])
        return int(stated[1]) if stated else 600

    @property
    def least_width(self) -> float:
        """A wide diagram shrinks only while it can be read. A chart misleads unless seen whole."""
        is_chart = re.search('roledescription="(xychart|pie|quadrant|radar)', self.svg[:1000])
        return 0 if is_chart else self.width * 0.7


drawn: dict[str, Drawing] = {}  # By key, the latest last.


def draw(source: str) -> Drawing:
    key = digest(source := redact(source.strip()))
    known = drawn.pop(key, None)
    if known and len(source) > LONGEST_SOURCE:  # To say so in this reader's language costs nothing.
        known = None
    drawing = drawn[key] = known or _draw(key, source)
    for stale in list(drawn)[:-DRAWINGS_KEPT]:
        drawn.pop(stale, None)
    return drawing


def sources_in(markdown: str) -> list[str]:
    from crew.text.markdown import Parser

    tokens = Parser().parse(markdown[:200_000]) if "mermaid" in markdown else []
    fenced = [t.content for t in tokens if t.type == "fence" and t.info.strip() == "mermaid"]
    return fenced[:MOST_IN_A_TEXT]


def _draw(key: str, source: str) -> Drawing:
    if not find_spec("mermaidx"):
        return Drawing()
    if len(source) > LONGEST_SOURCE:
        return Drawing(fault=t("A diagram holds at most {n} characters.", n=f"{LONGEST_SOURCE:,}"))
    try:
        made = run_apart(_DRAWER, source, SECONDS)
    except CrewError as error:
        return Drawing(fault=t("It could not be drawn: {error}.", error=error))
    return Drawing(
        key, made.get("svg", ""), base64.b64decode(made.get("png", "")), made.get("fault")
    )
