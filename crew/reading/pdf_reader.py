"""Reads pages of a PDF with PDFium. A script, run by crew/base/isolation.py."""

import base64
import io
import json
import math
import signal
import sys
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium

from crew.reading.pdf_annotations import annotations_of
from crew.reading.pdf_cells import cells_of
from crew.reading.pdf_layout import laid_out
from crew.reading.right_to_left import has_right_to_left

LONGEST_SIDE = 1600
# A scan often has a page number or a stamp as real text.
LEAST_TEXT, LONGEST_STAMP = 20, 200


def read(path: str, numbers: list[int], most_scans: int) -> dict[str, Any]:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        return {"fault": "encrypted" if "password" in str(error).lower() else "broken"}
    document.init_forms()
    pages = []
    for number in (each for each in numbers if each <= len(document)):
        page = document[number - 1]
        text, is_scan = _text_of(page)
        most_scans -= is_scan
        picture = _picture(page) if is_scan and most_scans >= 0 else None
        pages.append({"number": number, "text": text, "is_scan": is_scan, "picture": picture})
    return {"count": len(document), "pages": pages, "losses": list(_losses_in(document))}


def _text_of(page: Any) -> tuple[str, bool]:
    """With it comes whether the page is a scan."""
    characters = page.get_textpage()
    cells, over = cells_of(page, characters), annotations_of(page, characters)
    words = " ".join(cell.text for cell in cells)
    drawn = [each for each in page.get_objects() if each.type != pdfium.raw.FPDF_PAGEOBJ_TEXT]
    boxes = (each.get_bounds() for each in drawn if each.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    pictured = area / (math.prod(page.get_size()) or 1)
    is_scan = bool(drawn) and len(words) < (LONGEST_STAMP if pictured > 1 / 2 else LEAST_TEXT)
    lines = [laid_out(cells, over.fields), *over.lines]
    if pictured > 1 / 10 and not is_scan:
        lines.append("[This page also has pictures, which are not read.]")
    if has_right_to_left(words):
        lines.append("[Right-to-left text was put in order by its place, which can go wrong.]")
    indexes = range(characters.count_chars())
    if unknown := sum(pdfium.raw.FPDFText_HasUnicodeMapError(characters, n) > 0 for n in indexes):
        lines.append(f"[The fonts do not name {unknown} character(s) here, which may be wrong.]")
    return "\n".join(filter(None, lines)), is_scan


def _losses_in(document: Any) -> Iterator[str]:
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        yield "It is an XFA form, whose content is not read. Ask for a copy printed to PDF."
    if count := document.count_attachments():
        names = ", ".join(document.get_attachment(n).get_name() for n in range(min(count, 10)))
        yield f"It has {count} attached file(s), which are not read: {names}."


def _picture(page: Any) -> str:
    jpeg = io.BytesIO()
    page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil().convert("RGB").save(
        jpeg, "JPEG"
    )
    return base64.b64encode(jpeg.getvalue()).decode()


if __name__ == "__main__":
    signal.alarm(120)  # In case the server is killed meanwhile.
    json.dump(read(**json.load(sys.stdin)), sys.stdout)
