"""What a delivery is made of: one part for each call to Telegram."""

from dataclasses import dataclass, field

from crew import workspace
from crew.base.secrets import redact
from crew.canvas import diagrams
from crew.canvas import store as canvases
from crew.canvas.tables import CanvasKind
from crew.db.tables import Message, Run
from crew.telegram.bot import Buttons
from crew.telegram.pieces import Span, split
from crew.text import t

MOST_PIECES = 20
MOST_FILES = 20


@dataclass
class Part:
    """One call to Telegram: a text, or else a file: `content`, a canvas, or the workspace's."""

    html: str = ""
    plain: str = ""
    buttons: Buttons = field(default_factory=list)
    file: str = ""
    content: str | None = None
    canvas: int | None = None
    diagram: str = ""  # Mermaid, to send as a picture if it can be drawn.
    subject: str = ""  # The message about this id is edited, if there is one; else this becomes it.
    only_edit: bool = False
    silent: bool = False


def plain_parts(text: str) -> list[Part]:
    return styled_parts([Span(text)])


def styled_parts(spans: list[Span]) -> list[Part]:
    masked = (Span(redact(span.text), span.styles) for span in spans)
    return [Part(piece.html, piece.plain) for piece in split(masked)]


def message_parts(message: Message) -> list[Part]:
    from crew.telegram.formatting import spans_of  # Its parser is slow to import.

    if message.is_plain:
        return _within_limit(plain_parts(message.text), message.text, "answer.txt")
    text = redact(message.text)
    parts = styled_parts(spans_of(workspace.without_file_lines(text)))
    parts = _within_limit(parts, text, "answer.md")
    names = workspace.files_named_in(text)
    parts += [Part(file=name) for name in names[:MOST_FILES]]
    if unsent := names[MOST_FILES:]:
        parts += plain_parts(
            t("These files are only on the page: {names}", names=", ".join(unsent))
        )
    return parts


def canvas_parts(run: Run) -> list[Part]:
    parts = []
    for canvas in canvases.unsent_of(run)[:MOST_FILES]:
        name, text = canvases.file_name(canvas), canvases.version_of(canvas).content
        sources = diagrams.sources_in(text) if canvas.kind == CanvasKind.MARKDOWN else []
        parts += [Part(file=name, canvas=canvas.id), *(Part(file=name, diagram=s) for s in sources)]
    return parts


def _within_limit(parts: list[Part], text: str, name: str) -> list[Part]:
    if len(parts) <= MOST_PIECES:
        return parts
    notice = plain_parts(t("This answer is too long for messages, so the whole of it is a file."))
    return [parts[0], *notice, Part(file=name, content=redact(text))]


# A button outlives what it was for. Its stamp keeps it from acting on a later thing of the same id.
def stamp_at(moment: float | None) -> str:
    return f"{moment or 0:.3f}"
