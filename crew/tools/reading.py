"""Tools that read the web, PDFs and images."""

import tempfile
from pathlib import Path
from typing import Annotated

from pydantic import Field

from crew.base.errors import ToolError
from crew.config.settings import config
from crew.models.images import MOST_BYTES, image_part, vision_routes
from crew.reading.fetching import fetch
from crew.reading.pdfs import read_pdf
from crew.reading.searching import search
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.requests import AskModel
from crew.workspace.attachments import image_type_of
from crew.workspace.reading import bytes_of, require_file

LARGEST_PDF = 200_000_000


@tool(read_only=True)
def fetch_url(context: ToolContext, url: str) -> str | AskModel:
    """Read a web page as text."""
    from crew.reading.pages import readable

    page = fetch(url, config().fetch_allow)
    if not page.data.startswith(b"%PDF-"):
        return readable(page)
    if page.is_cut:
        raise ToolError(
            f"That PDF is over {len(page.data):,} bytes. Download it, and use pdf_read."
        )
    with tempfile.NamedTemporaryFile() as file:
        file.write(page.data)
        file.flush()
        return read_pdf(Path(file.name), page.url, "", vision_routes(context.run))


@tool(read_only=True)
def web_search(query: Annotated[str, Field(min_length=1, max_length=400)]) -> str:
    """Search the web."""
    results = search(query, config().web_search)
    return "\n\n".join("\n".join(found) for found in results) or "The search found no results."


@tool(read_only=True, paths=["path"], rare=True)
def pdf_read(context: ToolContext, path: str, pages: str = "") -> str | AskModel:
    """Read a PDF document in the workspace, scanned pages too.

    Args:
        pages: Such as 3, 2-5 or 1,4-6. By default, from the start.
    """
    require_file(target := context.path(path), path, LARGEST_PDF)
    return read_pdf(target, path, pages, vision_routes(context.run))


@tool(read_only=True, paths=["path"], rare=True)
def image_read(context: ToolContext, path: str, question: str = "") -> AskModel:
    """Look at an image, photo or screenshot in the workspace, and answer a question about it."""
    data = bytes_of(context.path(path), path, MOST_BYTES)
    if not (kind := image_type_of(data)):
        raise ToolError(f"'{path}' is no PNG, JPEG, GIF or WebP image.")
    if not (routes := vision_routes(context.run)):
        raise ToolError("You have no model that sees. The owner can add one to vision_routes.")
    asked = question.strip() or "Describe this image, and write out any text in it."
    return AskModel(routes, [{"type": "text", "text": asked}, image_part(kind, data)])
