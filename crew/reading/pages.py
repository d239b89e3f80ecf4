"""A fetched page as readable text."""

import re
import warnings
from contextlib import suppress
from itertools import accumulate
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import MarkdownConverter
from w3lib.encoding import html_to_unicode

from crew.base.errors import ToolError
from crew.base.secrets import redact
from crew.reading.article import MAIN, article_first
from crew.reading.fetching import Fetched
from crew.reading.formulas import spell_out_formulas
from crew.reading.notation import LOWERED, RAISED, settled, shifted

LONGEST_HTML = 2_000_000
LONGEST_REFUSAL = 2000
LONGEST_CELL = 1500
_UNREAD = "script, style, noscript, template, svg, iframe, nav, title, [hidden], body > footer"
LONGEST_SHELL = 600
NEEDS_JAVASCRIPT = (
    "[This page seems to need JavaScript, which fetch_url does not run, so content may be missing. "
    'If you have a browser, tool_search "navigate snapshot click" loads it. '
    "Otherwise try another source, or say so.]"
)
_RUNNABLE = re.compile(r"|module|.*(java|ecma)script.*", re.IGNORECASE)
_MOUNTS = "#root, #app, #content, #__next, #__nuxt, #___gatsby, app-root"  # Where scripts draw.
_PLACEHOLDER = re.compile(r"((loading|đang tải)[\w ]{0,20}[.…]*)?", re.IGNORECASE)
_ASKS_FOR_IT = re.compile(
    r"\b(enable|turn on|requires?|bật) javascript|javascript (is required|is disabled|must be)",
    re.IGNORECASE,
)
warnings.filterwarnings("ignore", category=UnusualUsageWarning)


class _Converter(MarkdownConverter):
    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return shifted(RAISED, text)

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return shifted(LOWERED, text)

    def convert_strike(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"~~{text}~~"


def readable(page: Fetched) -> str:
    """Raises ToolError, with the start of what the server said, if it answered with an error."""
    if page.refusal:
        said = ""
        with suppress(ToolError):
            said = redact(_text_of(page))  # Before the cut, which could halve a secret.
        cut = " [Cut]" if len(said) > LONGEST_REFUSAL else ""
        told = f" It said:\n{said[:LONGEST_REFUSAL]}{cut}" if said else ""
        raise ToolError(f"{page.url} answered {page.refusal}.{told}")
    return _text_of(page) or "The page has no text."


def _text_of(page: Fetched) -> str:
    is_html = "html" in page.kind or (not page.kind and b"<html" in page.data[:1000].lower())
    # Servers say us-ascii by default, whatever the page holds.
    named = page.charset and page.charset.lower() not in ("us-ascii", "ascii")
    header = f"text/html; charset={page.charset}" if named else None
    codec, text = html_to_unicode(header, page.data)
    if "\0" in text[:2000]:
        raise ToolError(f"{page.url} is {page.kind or 'binary'}, not text.")
    is_cut = page.is_cut or (is_html and len(text) > LONGEST_HTML)
    text = _as_markdown(text[:LONGEST_HTML], page.url) if is_html else text
    parts = [text.strip()]
    if lost := text.count("\ufffd"):
        parts.append(
            f"[{lost:,} character(s) are lost, since the page's encoding is not all {codec}.]"
        )
    if is_cut:
        parts.append("[The page is over the size limit, so this is only its start.]")
    return "\n\n".join(parts)


def _as_markdown(html: str, url: str) -> str:
    soup = BeautifulSoup(html.replace(MAIN, ""), "html.parser")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    notices = " ".join(tag.get_text() for tag in soup.select("noscript"))
    has_script = any(_RUNNABLE.fullmatch(str(tag.get("type", ""))) for tag in soup.select("script"))
    for tag in soup.select(_UNREAD):
        tag.extract()
    advice = NEEDS_JAVASCRIPT if _is_shell(soup, has_script, notices) else ""
    for link in soup.select("a[href]"):
        with suppress(ValueError):
            link["href"] = urljoin(url, str(link["href"]))
    spell_out_formulas(soup)
    _unwrap_layout_tables(soup)
    if main := soup.select_one("main, [role=main]"):
        main.insert_before(MAIN)
    plain: dict[str, Any] = {"escape_asterisks": False, "escape_underscores": False}
    try:
        text = _Converter(heading_style="ATX", strip=["img"], **plain).convert_soup(soup)
    except RecursionError:
        text = soup.get_text("\n")
    return re.sub(
        r"\n\s*\n", "\n\n", f"{title}\n\n{article_first(settled(text), soup)}\n\n{advice}"
    )


def _is_shell(soup: BeautifulSoup, has_script: bool, notices: str) -> bool:
    """Nearly every page has scripts, and many a notice, so neither is enough."""
    mounts = (tag for tag in soup.select(_MOUNTS) if not tag.select_one("img, video"))
    is_unfilled = any(_PLACEHOLDER.fullmatch(tag.get_text(strip=True)) for tag in mounts)
    is_told = "javascript" in notices.lower() and "comments" not in notices.lower()
    if len(text := " ".join(soup.stripped_strings)) > LONGEST_SHELL:
        return is_unfilled and is_told
    is_waiting = is_unfilled or _PLACEHOLDER.fullmatch(text) or _ASKS_FOR_IT.search(text)
    return is_told or bool(has_script and is_waiting)


def _unwrap_layout_tables(soup: BeautifulSoup) -> None:
    """A table with no headings and a very long cell arranges the page. It would become one line."""
    for table in soup.select("table"):
        groups = [table, *table.find_all(["thead", "tbody", "tfoot"], recursive=False)]
        rows = [row for group in groups for row in group.find_all("tr", recursive=False)]
        cells = [cell for row in rows for cell in row.find_all(["td", "th"], recursive=False)]
        if any(cell.name == "th" for cell in cells):
            continue
        lengths = (accumulate(map(len, cell.stripped_strings)) for cell in cells)
        if any(length > LONGEST_CELL for each in lengths for length in each):
            for tag in (table, *rows, *cells):
                tag.name = "div"
