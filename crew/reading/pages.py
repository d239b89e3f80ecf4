"""A fetched page as readable text."""

import re
import warnings
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, UnusualUsageWarning
from markdownify import MarkdownConverter
from w3lib.encoding import html_to_unicode

from crew.base.errors import ToolError
from crew.reading.fetching import Fetched

LONGEST_HTML = 2_000_000
_UNREAD = "script, style, noscript, template, svg, iframe, nav, title, [hidden], body > footer"
warnings.filterwarnings("ignore", category=UnusualUsageWarning)


def readable(page: Fetched) -> str:
    is_html = "html" in page.kind or (not page.kind and b"<html" in page.data[:1000].lower())
    # Servers say us-ascii by default, whatever the page holds.
    named = page.charset and page.charset.lower() not in ("us-ascii", "ascii")
    _, text = html_to_unicode(f"text/html; charset={page.charset}" if named else None, page.data)
    if "\0" in text[:2000]:
        raise ToolError(f"{page.url} is {page.kind or 'binary'}, not text.")
    is_cut = page.is_cut or (is_html and len(text) > LONGEST_HTML)
    text = _as_markdown(text[:LONGEST_HTML], page.url) if is_html else text
    return (text.strip() or "The page has no text. It may need JavaScript.") + (
        "\n\n[The page is over the size limit, so this is only its start.]" if is_cut else ""
    )


def _as_markdown(html: str, url: str) -> str:
    soup = BeautifulSoup(html, "html.parser")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    for tag in soup.select(_UNREAD):
        tag.extract()
    for link in soup.select("a[href]"):
        with suppress(ValueError):
            link["href"] = urljoin(url, str(link["href"]))
    plain: dict[str, Any] = {"escape_asterisks": False, "escape_underscores": False}
    try:
        text = MarkdownConverter(heading_style="ATX", strip=["img"], **plain).convert_soup(soup)
    except RecursionError:
        text = soup.get_text("\n")
    return re.sub(r"\n\s*\n", "\n\n", f"{title}\n\n{text}")
