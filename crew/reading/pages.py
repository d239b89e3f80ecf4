"""A fetched page as readable text."""

import codecs
import re
import warnings
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, UnicodeDammit, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from crew.reading.fetching import Fetched
from crew.tools.base import ToolError

LONGEST_HTML = 2_000_000
_UNREAD = "script, style, noscript, template, svg, iframe, nav, title, [hidden], body > footer"
# As browsers do, since pages that name the smaller set often use the larger.
_WIDER = {"iso-8859-1": "cp1252", "euc-kr": "cp949", "gb2312": "gb18030", "shift_jis": "cp932"}
warnings.filterwarnings("ignore", category=UnusualUsageWarning)


def readable(page: Fetched) -> str:
    is_html = "html" in page.kind or (not page.kind and b"<html" in page.data[:1000].lower())
    text = _decoded(page, is_html)
    if "\0" in text[:2000]:
        raise ToolError(f"{page.url} is {page.kind or 'binary'}, not text.")
    is_cut = page.is_cut or (is_html and len(text) > LONGEST_HTML)
    text = _as_markdown(text[:LONGEST_HTML], page.url) if is_html else text
    return (text.strip() or "The page has no text. It may need JavaScript.") + (
        "\n\n[The page is over the size limit, so this is only its start.]" if is_cut else ""
    )


def _decoded(page: Fetched, is_html: bool) -> str:
    """In a browser's order. A stray byte is no reason to doubt a charset that is named."""
    data, marked = EncodingDetector.strip_byte_order_mark(page.data)
    declared = EncodingDetector.find_declared_encoding(data, is_html) or ""
    # A page that can be searched for its charset as ASCII is not in UTF-16, whatever it says.
    for name in filter(None, (marked, page.charset, declared.replace("utf-16", "utf-8"))):
        with suppress(LookupError, ValueError):
            if codecs.lookup(name).name != "ascii":  # That is what servers say by default.
                return data.decode(_WIDER.get(name.lower(), name), errors="replace")
    data = data.rpartition(b"\n")[0] or data if page.is_cut else data
    likely = ["utf-8"] if _is_utf8(data) else []
    return UnicodeDammit(data, likely, is_html=is_html).unicode_markup or ""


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
