"""What a delivery is made of: one part for each call to Telegram."""

from dataclasses import dataclass, field

from crew import workspace
from crew.db.tables import (
    Call,
)
from crew.secrets import redact
from crew.telegram.bot import Buttons
from crew.telegram.formatting import spans_of
from crew.telegram.pieces import Span, split
from crew.text import t

MOST_PIECES = 20
MOST_FILES = 20


@dataclass
class Part:
    """One call to Telegram: a text, or else a file: `content`, a canvas or one of the workspace."""

    html: str = ""
    plain: str = ""
    buttons: Buttons = field(default_factory=list)
    file: str = ""
    content: str | None = None
    canvas: int | None = None
    subject: str = ""  # The message about this id is edited, if there is one; else this becomes it.
    only_edit: bool = False
    silent: bool = False


def plain_parts(text: str) -> list[Part]:
    return styled_parts([Span(text)])


def styled_parts(spans: list[Span]) -> list[Part]:
    masked = (Span(redact(span.text), span.styles) for span in spans)
    return [Part(piece.html, piece.plain) for piece in split(masked)]


def markdown_parts(text: str) -> list[Part]:
    text = redact(text)
    parts = styled_parts(spans_of(workspace.without_file_lines(text)))
    if len(parts) > MOST_PIECES:
        notice = plain_parts(
            t("This answer is too long for messages, so the whole of it is a file.")
        )
        parts = [parts[0], *notice, Part(file="answer.md", content=text)]
    names = workspace.files_named_in(text)
    parts += [Part(file=name) for name in names[:MOST_FILES]]
    if unsent := names[MOST_FILES:]:
        parts += plain_parts(
            t("These files are only on the page: {names}", names=", ".join(unsent))
        )
    return parts


# A button outlives what it was for. Its stamp keeps it from acting on a later thing of the same id.


def stamp_of_call(call: Call) -> str:
    return call.key[:8]


def stamp_at(moment: float | None) -> str:
    return f"{moment or 0:.3f}"
