"""Reads pages of a PDF with PDFium. A script, run by crew/base/isolation.py."""

import base64
import io
import json
import math
import signal
import sys
from typing import Any

import pypdfium2 as pdfium

LONGEST_SIDE = 1600
# A scan often has a page number or a stamp as real text.
LEAST_TEXT, LONGEST_STAMP = 20, 200


def read(path: str, numbers: list[int], most_scans: int) -> dict[str, Any]:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        return {"fault": "encrypted" if "password" in str(error).lower() else "broken"}
    pages = []
    for number in (each for each in numbers if each <= len(document)):
        page = document[number - 1]
        text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").strip()
        is_scan = _is_scan(page, text)
        most_scans -= is_scan
        picture = _picture(page) if is_scan and most_scans >= 0 else None
        pages.append({"number": number, "text": text, "is_scan": is_scan, "picture": picture})
    return {"count": len(document), "pages": pages}


def _is_scan(page: Any, text: str) -> bool:
    if len(text) >= LONGEST_STAMP:
        return False
    drawn = [each for each in page.get_objects() if each.type != pdfium.raw.FPDF_PAGEOBJ_TEXT]
    boxes = (each.get_bounds() for each in drawn if each.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE)
    pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(drawn) and (len(text) < LEAST_TEXT or pictured > math.prod(page.get_size()) / 2)


def _picture(page: Any) -> str:
    jpeg = io.BytesIO()
    page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil().convert("RGB").save(
        jpeg, "JPEG"
    )
    return base64.b64encode(jpeg.getvalue()).decode()


if __name__ == "__main__":
    signal.alarm(120)  # In case the server is killed meanwhile.
    json.dump(read(**json.load(sys.stdin)), sys.stdout)
