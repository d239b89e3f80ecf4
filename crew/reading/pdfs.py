"""A PDF's pages as text."""

import base64
import re
from itertools import chain, islice
from pathlib import Path

from crew.base.errors import CrewError, ToolError
from crew.base.isolation import run_apart

MOST_PAGES = 50
MOST_SCANS = 5
SECONDS = 60
_READER = Path(__file__).with_name("pdf_reader.py")
_FAULTS = {
    "encrypted": "is encrypted. Ask the owner for a copy with no password",
    "broken": "is broken, or is no PDF",
}


def read_pdf(path: Path, name: str, pages: str, can_see: bool) -> tuple[str, dict[int, bytes]]:
    """The text, and by page number a JPEG of each scan that a model is to read."""
    numbers = _numbers_in(pages)
    orders = {"path": str(path), "numbers": numbers[:MOST_PAGES]}
    try:
        found = run_apart(_READER, orders | {"most_scans": MOST_SCANS * can_see}, SECONDS)
    except CrewError as error:
        raise ToolError(f"'{name}' is broken or too heavy: {error}.") from None
    if "fault" in found:
        raise ToolError(f"'{name}' {_FAULTS[found['fault']]}.")
    if not found["pages"]:
        raise ToolError(f"'{name}' has only {found['count']} page(s).")
    unread = "ask for this page alone" if can_see else "no model in vision_routes can read it"
    parts = [" ".join([f"{name} has {found['count']} page(s).", *found["losses"]])]
    for page in found["pages"]:
        scan = "(Scanned: see below.)" if page["picture"] else f"(Scanned and not read: {unread}.)"
        said = f"{scan}\n{page['text']}" if page["is_scan"] else page["text"] or "(Blank.)"
        parts.append(f"[Page {page['number']}]\n{said.rstrip()}")
    if numbers[MOST_PAGES:] and numbers[MOST_PAGES] <= found["count"]:
        parts.append(f"[One call reads {MOST_PAGES} pages. Go on from page {numbers[MOST_PAGES]}.]")
    scans = {p["number"]: base64.b64decode(p["picture"]) for p in found["pages"] if p["picture"]}
    return "\n\n".join(parts), scans


def _numbers_in(pages: str) -> list[int]:
    """One more than a call reads, at most."""
    ranges = []
    for part in re.sub(r"(?i)^\s*(all)?\s*$", "1-", pages.strip("[]")).split(","):
        match = re.fullmatch(r"\s*(\d{1,6})\s*(?:([-–])\s*(\d{1,6})?)?\s*", part)
        first = int(match[1]) if match else 0
        last = (int(match[3] or 10**6) if match[2] else first) if match else 0
        if not 1 <= first <= last:
            raise ToolError("Give pages counted from 1, such as 3, 2-5, 7- or 1,4-6.")
        ranges.append(range(first, last + 1))
    return list(dict.fromkeys(islice(chain(*ranges), 1000)))[: MOST_PAGES + 1]
