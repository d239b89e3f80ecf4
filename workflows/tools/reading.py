"""Tools that read the web, PDFs and images."""

import tempfile
from pathlib import Path
from typing import Annotated

from pydantic import Field

from crew.base.errors import ToolError
from crew.config.settings import config
from crew.db.tables import Run
from crew.documents.reading import document_text
from crew.marks import store as marks
from crew.models.images import MOST_BYTES, vision_routes
from crew.models.messages import Image, ModelMessage
from crew.reading.fetching import Fetched, fetch, require_fetchable
from crew.reading.pdfs import read_pdf
from crew.reading.searching import search
from crew.text import t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from crew.tools.results import Result
from crew.workspace.attachments import image_type_of
from crew.workspace.reading import bytes_of, require_file
from workflows.seams import Equipment, Feature
from workflows.turn.requests import AskModel

LARGEST_PDF = 200_000_000
_TRANSCRIBE = (
    "These are the scanned pages {numbers} of a document. Write out all their text exactly, each "
    "page under a line such as [Page 3]. Describe a picture in a line. Add nothing."
)


@tool(
    read_only=True,
    verbatim=True,
    reach=lambda agent, arguments: Reach(Way.ADDRESS, arguments["url"]),
    check=lambda context, url: require_fetchable(url, config().fetch_allow),
    words=lambda url: t("Read {path}", path=url.removeprefix("https://").removeprefix("http://")),
)
def fetch_url(context: ToolContext, url: str) -> Result | AskModel:
    """Read a web page as text."""
    from crew.reading.pages import readable

    def mark(contacted: str) -> None:
        marks.add_to_conversation(context.run.conversation_id, {marks.name_of(contacted): ""})

    page = fetch(url, config().fetch_allow, mark)
    if text := _document_in(page):
        return Result(text, source=page.url)
    if page.refusal or not page.data.startswith(b"%PDF-"):
        return Result(readable(page), source=page.url)
    if page.is_cut:
        raise ToolError(
            f"That PDF is over {len(page.data):,} bytes. Download it, and use pdf_read."
        )
    with tempfile.NamedTemporaryFile() as file:
        file.write(page.data)
        file.flush()
        return _pdf(context.run, Path(file.name), page.url, "", source=page.url)


@tool(
    read_only=True,
    verbatim=True,
    source=marks.SEARCH,
    reach=lambda *_: Reach(Way.QUERY, marks.SEARCH),
    words=lambda query: t("Search the web for {query}", query=query),
)
def web_search(query: Annotated[str, Field(min_length=1, max_length=400)]) -> str:
    """Search the web."""
    results = search(query, config().web_search)
    text = "\n\n".join("\n".join(found) for found in results)
    return text or "The search found no results."


@tool(
    read_only=True,
    paths=["path"],
    rare=True,
    verbatim=True,
    words=lambda path: t("Read {path}", path=path),
)
def pdf_read(context: ToolContext, path: str, pages: str = "") -> Result | AskModel:
    """Read a PDF document in the workspace, scanned pages too.

    Args:
        pages: Such as 3, 2-5 or 1,4-6. By default, from the start.
    """
    require_file(target := context.path(path), path, LARGEST_PDF)
    return _pdf(context.run, target, path, pages)


@tool(read_only=True, paths=["path"], rare=True, words=lambda path: t("Look at {path}", path=path))
def image_read(context: ToolContext, path: str, question: str = "") -> AskModel:
    """Look at an image, photo or screenshot in the workspace, and answer a question about it."""
    data = bytes_of(context.path(path), path, MOST_BYTES)
    if not (kind := image_type_of(data)):
        raise ToolError(f"'{path}' is no PNG, JPEG, GIF or WebP image.")
    if not (routes := vision_routes(context.run)):
        raise ToolError("You have no model that sees. The owner can add one to vision_routes.")
    asked = question.strip() or "Describe this image, and write out any text in it."
    return AskModel(routes, ModelMessage("user", asked, [Image(kind, data)]))


def _document_in(page: Fetched) -> str | None:
    if page.refusal or ("html" in page.kind and b"\0" not in page.data):
        return None
    if page.is_cut and page.data.startswith(b"PK"):
        raise ToolError(
            f"That file is over {len(page.data):,} bytes. Download it, and use workspace_read."
        )
    if "json" in page.kind or page.kind.endswith(("/xml", "+xml")):
        return None  # An API's account of a file, whatever its address ends in.
    return document_text(page.data, page.url.partition("?")[0], page.kind)


def _pdf(
    run: Run, path: Path, name: str, pages: str, source: str | None = None
) -> Result | AskModel:
    """Scanned pages go to a model that sees."""
    routes = vision_routes(run)
    text, scans = read_pdf(path, name, pages, can_see=bool(routes))
    if not scans:
        return Result(text, source=source)
    asked = _TRANSCRIBE.format(numbers=", ".join(map(str, scans)))
    return AskModel(
        routes,
        ModelMessage("user", asked, [Image("image/jpeg", scan) for scan in scans.values()]),
        finish=lambda answer: f"{text}\n\n[The scanned pages, as a model read them]\n{answer}",
        otherwise=lambda why: f"{text}\n\n[The scanned pages could not be read. {why}]",
        source=source,
    )


def _equip(equipment: Equipment) -> None:
    if equipment.agent.is_offline:
        equipment.withhold(fetch_url, web_search)


READING = Feature(tools=[fetch_url, web_search, pdf_read, image_read], equip=_equip)
