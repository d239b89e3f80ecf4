"""A fetched page as readable text."""

import re
import warnings
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, UnicodeDammit, UnusualUsageWarning
from markdownify import MarkdownConverter

from crew.reading.fetching import Fetched
from crew.tools.base import ToolError

LONGEST_HTML = 2_000_000
_UNREAD = "script, style, noscript, template, svg, iframe, nav, title, [hidden], body > footer"
# As browsers do, since pages that name the smaller set often use the larger.
_WIDER = {"iso-8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}
warnings.filterwarnings("ignore", category=UnusualUsageWarning)


def readable(page: Fetched) -> str:
    is_html = "html" in page.kind or (not page.kind and b"<html" in page.data[:1000].lower())
    if b"\0" in page.data[:2000] and not page.data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ToolError(f"{page.url} is {page.kind or 'binary'}, not text.")
    named = [_WIDER.get(page.charset, page.charset)] if page.charset else []
    data = page.data.rpartition(b"\n")[0] or page.data if page.is_cut else page.data
    likely = ["utf-8"] if not named and _is_utf8(data) else []
    text = UnicodeDammit(data, named + likely, is_html=is_html).unicode_markup or ""
    is_cut = page.is_cut or (is_html and len(text) > LONGEST_HTML)
    text = _as_markdown(text[:LONGEST_HTML], page.url) if is_html else text
    return (text.strip() or "The page has no text. It may need JavaScript.") + (
        "\n\n[The page is over the size limit, so this is only its start.]" if is_cut else ""
    )


def _is_utf8(data: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        return b"\x1b" not in data and bool(data.decode())
    return False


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
