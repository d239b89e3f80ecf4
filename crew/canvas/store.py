"""Canvases and their versions. A write names the version that it is based on."""

from itertools import chain
from typing import Any

from peewee import fn

from crew.agents import is_private
from crew.base import clock
from crew.base.errors import BadInput, ChangedMeanwhile, NotFound, TooLarge
from crew.base.files import storable
from crew.canvas.tables import Canvas, CanvasKind, CanvasVersion
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import transaction
from crew.db.tables import Conversation, Run
from crew.schedules.tables import Schedule
from crew.text import excerpt, t
from crew.text.diffs import BUDGET, diff
from crew.text.merge import merge
from crew.workspace.attachments import safe_name

EXTENSIONS = {"markdown": "md", "code": "txt", "html": "html", "svg": "svg", "mermaid": "mmd"}
LARGEST = 4_000_000
MOST_CANVASES = 100
LONGEST_DIFFERENCE = 4000


def place_of(run: Run) -> int:
    """The conversation whose canvases a run works on: the one in which the work was asked for.

    A series keeps them all in its first, and so do a chat's branches.
    A private agent's stay out of reach of whoever delegated.
    """
    while run.parent_id:
        if is_private(run) and Run.load(run.parent_id).agent != run.agent:
            break
        run = Run.load(run.parent_id)
    series = Conversation.load(run.conversation_id).series
    return _first_of(series) if series else _trunk_of(run.conversation_id)


def shown_beside(conversation: Conversation) -> list[Canvas]:
    """Its own, and those of the schedules that post to it."""
    series = {conversation.series, *map(Schedule.ref_of, chain(*_posting_to(conversation.id)))}
    places = {_trunk_of(conversation.id), *map(_first_of, filter(None, series))}
    return [canvas for place in sorted(places) for canvas in of_conversation(place)]


@compiled.tuples
def _posting_to(conversation_id: int) -> Any:
    return Schedule.select(Schedule.id).where(Schedule.conversation_id == conversation_id)


def _trunk_of(conversation_id: int) -> int:
    return Conversation.stretches_of(conversation_id)[0][0]


def _first_of(series: str) -> int:
    return int(_least_id_in(series) or 0)


@compiled.scalar
def _least_id_in(series: str) -> Any:
    return Conversation.select(fn.min(Conversation.id)).where(Conversation.series == series)


@compiled.rows
def of_conversation(conversation_id: int) -> Query[Canvas]:
    return Canvas.select().where(Canvas.conversation_id == conversation_id).order_by(Canvas.id)


@compiled.first
def _version(canvas_id: int, number: int) -> Query[CanvasVersion]:
    own = CanvasVersion.canvas_id == canvas_id
    return CanvasVersion.select().where(own, CanvasVersion.number == number)


@compiled.tuples
def history_of(canvas_id: int, newest: int, limit: int) -> Any:
    """Each version's number, the run that wrote it, and when. The newest first."""
    about = CanvasVersion.select(
        CanvasVersion.number, CanvasVersion.run_id, CanvasVersion.created_at
    )
    return (
        about.where(CanvasVersion.canvas_id == canvas_id, CanvasVersion.number <= newest)
        .order_by(CanvasVersion.number.desc())
        .limit(limit)
    )


def find(conversation_id: int, name: str) -> Canvas:
    """By its id, or by its title."""
    listed = of_conversation(conversation_id)
    found = [c for c in listed if c.ref == name] or [c for c in listed if c.title == name]
    if len(found) != 1:
        known = ", ".join(f"{each.ref} ({each.title})" for each in listed) or "none"
        raise NotFound(
            t(
                "'{name}' names no one canvas. This conversation has: {known}.",
                name=name[:80],
                known=known,
            )
        )
    return found[0]


def version_of(canvas: Canvas, number: int | None = None) -> CanvasVersion:
    wanted = canvas.version if number is None else min(number, 2**62)
    if found := _version(canvas.id, wanted):
        return found
    raise NotFound(
        t("{canvas} has the versions 1 to {version}.", canvas=canvas.ref, version=canvas.version)
    )


def file_name(canvas: Canvas) -> str:
    return f"{safe_name(canvas.title).removesuffix(f'.{canvas.extension}')}.{canvas.extension}"


def create(conversation_id: int, title: str, kind: CanvasKind) -> Canvas:
    """Inside a commit, which also writes its first version."""
    if len(of_conversation(conversation_id)) >= MOST_CANVASES:
        raise BadInput(
            t("A conversation holds at most {n} canvases. Rewrite one.", n=MOST_CANVASES)
        )
    title = excerpt(storable(title), 100) or kind
    suffix = title.rpartition(".")[2] if "." in title and kind == CanvasKind.CODE else ""
    extension = suffix if suffix.isascii() and suffix.isalnum() else EXTENSIONS[kind]
    return Canvas.add(conversation_id=conversation_id, title=title, kind=kind, extension=extension)


def write(canvas_id: int, content: str, based_on: int, run_id: int | None = None) -> Canvas:
    """With no run, it is the owner who writes."""
    require_room(content := storable(content))
    with transaction():
        canvas = Canvas.load(canvas_id)
        content = with_later_changes(canvas, content, based_on)
        if canvas.version and version_of(canvas).content == content:
            return canvas
        number = canvas.version + 1
        CanvasVersion.add(canvas_id=canvas.id, number=number, run_id=run_id, content=content)
        canvas.change(
            version=number, changed_at=clock.now(), told=number if run_id else canvas.told
        )
        return canvas


def restore(canvas_id: int, number: int, based_on: int) -> None:
    """Never merged, since the owner asks for exactly that version."""
    with transaction():
        canvas = Canvas.load(canvas_id)
        if based_on != canvas.version:
            raise outdated(canvas, based_on)
        write(canvas_id, version_of(canvas, number).content, based_on)


def with_later_changes(canvas: Canvas, content: str, based_on: int) -> str:
    """The content, merged with whatever was saved after the version that it is based on."""
    if based_on == canvas.version:
        return content
    merged = merge(text_at(canvas, based_on), content, version_of(canvas).content)
    if merged is None:
        raise outdated(canvas, based_on)
    require_room(merged)
    return merged


def require_room(content: str) -> None:
    if (size := len(content.encode(errors="replace"))) > LARGEST:
        raise TooLarge(t("A canvas holds at most 4 MB, and this is {n} bytes.", n=f"{size:,}"))


def outdated(canvas: Canvas, based_on: int) -> ChangedMeanwhile:
    words = t(
        "Nothing was saved: this is based on version {old}, and the canvas is at version {new}. "
        "Take in what has changed:",
        old=based_on,
        new=canvas.version,
    )
    return ChangedMeanwhile(f"{words}\n{difference(canvas, based_on)}")


def text_at(canvas: Canvas, number: int) -> str:
    return version_of(canvas, number).content if number else ""


def changes(canvas: Canvas, old: int, new: int, budget: int = BUDGET) -> tuple[str, ...]:
    return diff(text_at(canvas, old), text_at(canvas, new), budget)


def difference(canvas: Canvas, since: int) -> str:
    lines = changes(canvas, since, canvas.version, LONGEST_DIFFERENCE)
    return "\n".join(lines) or t("The text is the same.")


def has_another_written(canvas: Canvas, since: int, run: Run) -> bool:
    later = history_of(canvas.id, canvas.version, canvas.version - since)
    return any(writer != run.id for _, writer, _ in later)


def news_for_agent(run: Run) -> list[str]:
    """Inside a commit. Each of the owner's edits is told once."""
    news = []
    for canvas in (each for each in of_conversation(place_of(run)) if each.told < each.version):
        heading = f"The owner has edited the canvas {canvas.ref}, now at version {canvas.version}:"
        news.append(f"[Crew] {heading}\n{difference(canvas, canvas.told)}")
        canvas.change(told=canvas.version)
    return news


def unsent_of(run: Run) -> list[Canvas]:
    """Those that the run or its children wrote, and that Telegram does not have as they stand."""
    versions = CanvasVersion.select(CanvasVersion.id).join(Run, on=Run.id == CanvasVersion.run_id)
    written = versions.where(
        CanvasVersion.canvas_id == Canvas.id, (Run.id == run.id) | (Run.root_id == run.id)
    )
    unsent = Canvas.conversation_id == place_of(run), Canvas.sent < Canvas.version
    return list(Canvas.select().where(*unsent, fn.EXISTS(written)))
