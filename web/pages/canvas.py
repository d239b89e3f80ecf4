"""The canvas beside a chat: showing, editing and restoring it, and the frame that it runs in."""

from pathlib import Path
from typing import Any

import bottle

from crew.base.errors import BadInput, NotFound, TooLarge
from crew.base.secrets import redact
from crew.canvas import diagrams, store
from crew.canvas.tables import Canvas, CanvasKind
from crew.db.tables import Conversation
from crew.marks import store as marks
from crew.marks.wording import listed
from crew.text import t
from web.files import as_file
from web.http import Forbidden, Routes, form, query, whole_number
from web.rendering import address, see_other
from workflows.server.editing import is_masked

LONGEST_SHOWN = 200_000
VERSIONS_SHOWN = 10
_INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:"
_ISOLATED = f"{_INERT}; form-action 'none'; base-uri 'none'; frame-ancestors 'self'; sandbox"
# With no allow-same-origin, its origin is opaque: it has no cookie, and cannot reach the page.
_SCRIPTED = (
    "script-src 'unsafe-inline' 'unsafe-eval'; media-src data: blob:; "
    f"{_ISOLATED} allow-scripts allow-forms allow-modals"
)
_FRAME_SCRIPT = Path(__file__).parents[1] / "static" / "canvas_frame.js"
routes = Routes()


class Panel:
    """The address chooses what it shows. By default, that is the canvas that changed last.

    An address also names the newest canvas of its time, so that it cannot hide one made later.
    """

    def __init__(self, conversation: Conversation) -> None:
        self._chat = f"/chats/{conversation.ref}"
        self.listed = store.shown_beside(conversation)
        asked, self.view = query("canvas"), query("view")
        chosen = [each for each in self.listed if asked in (None, each.ref)]
        self.is_asked = bool(asked and chosen)
        number, self.merged_with = whole_number("version"), whole_number("merged")
        newest = whole_number("newest")
        if newest and not self.view and (later := [c for c in self.listed if c.id > newest]):
            chosen, number, self.merged_with = later, 0, 0
        self.canvas = max(chosen, key=lambda each: each.changed_at, default=None)
        if self.canvas:
            self.version = store.version_of(self.canvas, number or None)

    def link(self, canvas: str, view: str | None = None, version: int | None = None) -> str:
        newest = _newest(self.listed)
        return address(self._chat, canvas=canvas, view=view, version=version, newest=newest)

    @property
    def text(self) -> str:
        return self.version.content[:LONGEST_SHOWN]

    @property
    def is_locked(self) -> bool:
        return is_masked(self.version.content.replace("\r\n", "\n"))

    @property
    def held_back_by(self) -> str:
        """A frame's policy stops requests, but not every name lookup or WebRTC."""
        sources = marks.on(str(Canvas.ref_of(self.version.canvas_id))) if marks.are_kept() else {}
        is_let = query("shown") == f"{self.version.canvas_id}.{self.version.number}"
        return "" if is_let else listed(sources)

    @property
    def link_to_show(self) -> str:
        canvas, number = self.version.canvas_id, self.version.number
        return f"{self.link(str(Canvas.ref_of(canvas)))}&shown={canvas}.{number}"

    @property
    def drawing(self) -> diagrams.Drawing:
        return diagrams.draw(self.version.content)

    def history(self, canvas: Canvas) -> list[tuple[int, int | None, float]]:
        """The page of versions that holds the chosen one."""
        skipped = (canvas.version - self.version.number) // VERSIONS_SHOWN * VERSIONS_SHOWN
        return store.history_of(canvas.id, canvas.version - skipped, VERSIONS_SHOWN)

    def changes(self, old: int, new: int) -> tuple[str, ...]:
        return store.changes(Canvas.load(self.version.canvas_id), old, new)


@routes.post("/canvases/<ref>")
def save(ref: str) -> str:
    try:
        canvas, fields = Canvas.named(ref), form(4 * store.LARGEST)
    except TooLarge:
        raise TooLarge(t("A canvas holds at most 4 MB.")) from None
    if not fields.keys() & {"text", "restore"}:
        raise BadInput(t("The form has no text, so nothing was saved."))
    based_on = _number(fields.get("version", ""))
    if "restore" in fields:
        store.restore(canvas.id, _number(fields["restore"]), based_on)
    else:
        ending = "\r\n" if "\r\n" in store.text_at(canvas, based_on) else "\n"
        store.write(canvas.id, fields["text"].replace("\n", ending), based_on)
    conversation = Conversation.load(canvas.conversation_id)
    return see_other(
        f"/chats/{conversation.ref}",
        canvas=canvas.ref,
        newest=_newest(store.shown_beside(conversation)),
        merged=canvas.version if based_on != canvas.version else None,
    )


@routes.get("/canvases/<ref>/<number:int>/download")
def download(ref: str, number: int) -> Any:
    canvas = Canvas.named(ref)
    content = store.version_of(canvas, number).content.encode()
    return as_file(content, store.file_name(canvas), len(content))


@routes.get("/canvases/<ref>/<number:int>/frame")
def frame(ref: str, number: int) -> Any:
    # In a tab of its own, nothing would keep it from going to another site with what it holds.
    if bottle.request.environ.get("HTTP_SEC_FETCH_DEST") == "document":
        raise Forbidden(t("A canvas runs only beside its chat."))
    canvas = Canvas.named(ref)
    content = redact(store.version_of(canvas, number).content)
    if canvas.kind == CanvasKind.HTML:
        opening = f"<!doctype html><script>{_FRAME_SCRIPT.read_text()}</script>"
        return _isolated(opening + content, "text/html", _SCRIPTED)
    drawing = diagrams.draw(content) if canvas.kind == CanvasKind.MERMAID else None
    svg, least = (drawing.svg, drawing.least_width) if drawing else (content, 0)
    sizes = f"max-width:100%;height:auto;min-width:{least:.0f}px"
    style = f"<style>body{{margin:1rem;text-align:center}}body>svg{{{sizes}}}</style>"
    return _isolated(f"<!doctype html>{style}{svg}", "text/html")


@routes.get("/diagrams/<key>")
def diagram(key: str) -> Any:
    """The page that names it has just had it drawn."""
    if not (drawing := diagrams.drawn.get(key)):
        raise NotFound(t("There is no such page."))
    return _isolated(drawing.svg, "image/svg+xml")


def _isolated(content: str, kind: str, policy: str = _ISOLATED) -> Any:
    headers = {
        "Content-Type": f"{kind}; charset=utf-8",
        "Content-Security-Policy": policy,
        "X-DNS-Prefetch-Control": "off",
    }
    return bottle.HTTPResponse(content.encode(), headers=headers)


def _newest(listed: list[Canvas]) -> int:
    return max((each.id for each in listed), default=0)


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise BadInput(t("The form names no version, so nothing was saved."))
    return int(text)
