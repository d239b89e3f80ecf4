"""The canvas beside a chat: showing, editing and restoring it, and the frame that it runs in."""

from typing import Any

import bottle

from crew.base.errors import BadInput, NotFound, TooLarge
from crew.base.secrets import redact
from crew.canvas import diagrams, store
from crew.canvas.tables import Canvas, CanvasKind
from crew.db.tables import Conversation
from crew.text import t
from web.files import as_file
from web.http import Forbidden, Routes, form, query, whole_number
from web.rendering import address, see_other
from workflows.server.editing import is_masked

LONGEST_SHOWN = 200_000
VERSIONS_SHOWN = 200
_INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:"
_ISOLATED = f"{_INERT}; form-action 'none'; base-uri 'none'; frame-ancestors 'self'; sandbox"
# With no allow-same-origin, its origin is opaque: it has no cookie, and cannot reach the page.
_SCRIPTED = (
    "script-src 'unsafe-inline' 'unsafe-eval'; media-src data: blob:; "
    f"{_ISOLATED} allow-scripts allow-forms"
)
# No policy covers WebRTC. This stops its plain use, but not one from a frame inside the canvas.
_NO_WEBRTC = "<!doctype html><script>RTCPeerConnection = webkitRTCPeerConnection = null</script>"
routes = Routes()


class Panel:
    """The address chooses what it shows. By default, that is the canvas that changed last."""

    def __init__(self, conversation: Conversation) -> None:
        self._chat = f"/chats/{conversation.ref}"
        self.listed = store.shown_beside(conversation)
        self.asked, self.view = query("canvas"), query("view")
        chosen = (each for each in self.listed if self.asked in (None, each.ref))
        self.canvas = max(chosen, key=lambda each: each.changed_at, default=None)
        if self.canvas:
            self.version = store.version_of(self.canvas, whole_number("version") or None)

    def link(self, canvas: str, view: str | None = None, version: int | None = None) -> str:
        return address(self._chat, canvas=canvas, view=view, version=version)

    @property
    def text(self) -> str:
        return self.version.content[:LONGEST_SHOWN]

    @property
    def is_locked(self) -> bool:
        return is_masked(self.version.content.replace("\r\n", "\n"))

    @property
    def drawing(self) -> diagrams.Drawing:
        return diagrams.draw(self.version.content)

    def history(self) -> list[tuple[int, int | None, float]]:
        return store.history_of(self.version.canvas_id, VERSIONS_SHOWN)

    def changes(self, old: int, new: int) -> list[str]:
        lines = store.changes_since(Canvas.load(self.version.canvas_id), old, new)
        return [line[:2000] for line in lines[:2000]]


@routes.post("/canvases/<ref>")
def save(ref: str) -> str:
    try:
        canvas, fields = Canvas.named(ref), form(4 * store.LARGEST)
    except TooLarge:
        raise TooLarge(t("A canvas holds at most 4 MB.")) from None
    if not fields.keys() & {"text", "restore"}:
        raise BadInput("The form has no text, so nothing was saved.")
    text = fields.get("text", "")
    if "restore" in fields:
        text = store.version_of(canvas, _number(fields["restore"])).content
    elif "\r\n" in store.version_of(canvas).content:
        text = text.replace("\n", "\r\n")
    store.write(canvas.id, text, _number(fields.get("version", "")))
    return see_other(f"/chats/{Conversation.ref_of(canvas.conversation_id)}", canvas=canvas.ref)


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
        return _isolated(_NO_WEBRTC + content, "text/html", _SCRIPTED)
    drawing = diagrams.draw(content) if canvas.kind == CanvasKind.MERMAID else None
    # A wide diagram shrinks only while it can be read, and then scrolls.
    svg, least = (drawing.svg, drawing.width * 0.7) if drawing else (content, 0)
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


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise BadInput("The form names no version, so nothing was saved.")
    return int(text)
