"""Canvases and their versions. A write names the version that it is based on."""

from crew.agents import is_private
from crew.base import clock
from crew.base.errors import BadInput, ChangedMeanwhile, NotFound, TooLarge
from crew.base.files import storable
from crew.base.secrets import redact
from crew.db.connection import transaction
from crew.db.tables import Canvas, CanvasVersion, Conversation, Run, Schedule
from crew.text import excerpt, t
from crew.text.diffs import diff_or_whole
from crew.workspace.attachments import safe_name

EXTENSIONS = {"markdown": "md", "code": "txt", "html": "html", "svg": "svg", "mermaid": "mmd"}
LARGEST = 4_000_000
MOST_CANVASES = 100
LONGEST_DIFFERENCE = 4000


def place_of(run: Run) -> int:
    """The conversation whose canvases a run works on: the one in which the work was asked for.

    A schedule's are all in its first. A private agent's stay out of reach of whoever delegated.
    """
    while run.parent_id:
        if is_private(run) and Run.load(run.parent_id).agent != run.agent:
            break
        run = Run.load(run.parent_id)
    schedule_id = Conversation.load(run.conversation_id).schedule_id
    return _first_of(schedule_id) if schedule_id else run.conversation_id


def shown_beside(conversation: Conversation) -> list[Canvas]:
    posting = Schedule.where(
        "conversation_id = ? OR id = ?", conversation.id, conversation.schedule_id
    )
    places = {conversation.id, *(_first_of(schedule.id) for schedule in posting)}
    return [canvas for place in sorted(places) for canvas in of_conversation(place)]


def _first_of(schedule_id: int) -> int:
    first = Conversation.first("schedule_id = ? ORDER BY id", schedule_id)
    return first.id if first else 0


def of_conversation(conversation_id: int) -> list[Canvas]:
    return Canvas.where("conversation_id = ? ORDER BY id", conversation_id)


def find(conversation_id: int, name: str) -> Canvas:
    """By its id, or by its title."""
    listed = of_conversation(conversation_id)
    found = [c for c in listed if c.ref == name] or [c for c in listed if c.title == name]
    if len(found) != 1:
        known = ", ".join(f"{each.ref} ({each.title})" for each in listed) or "none"
        raise NotFound(f"'{name[:80]}' names no one canvas. This conversation has: {known}.")
    return found[0]


def version_of(canvas: Canvas, number: int | None = None) -> CanvasVersion:
    wanted = canvas.version if number is None else min(number, 2**62)
    if found := CanvasVersion.first("canvas_id = ? AND number = ?", canvas.id, wanted):
        return found
    raise NotFound(f"{canvas.ref} has the versions 1 to {canvas.version}.")


def file_name(canvas: Canvas) -> str:
    return f"{safe_name(canvas.title).removesuffix(f'.{canvas.extension}')}.{canvas.extension}"


def create(conversation_id: int, title: str, kind: str) -> Canvas:
    """Inside a commit, which also writes its first version."""
    if Canvas.count("conversation_id = ?", conversation_id) >= MOST_CANVASES:
        raise BadInput(f"A conversation holds at most {MOST_CANVASES} canvases. Rewrite one.")
    title = excerpt(storable(title), 100) or kind
    suffix = title.rpartition(".")[2] if "." in title and kind == "code" else ""
    extension = suffix if suffix.isascii() and suffix.isalnum() else EXTENSIONS[kind]
    return Canvas.add(conversation_id=conversation_id, title=title, kind=kind, extension=extension)


def write(canvas_id: int, content: str, based_on: int, run_id: int | None = None) -> Canvas:
    """With no run, it is the owner who writes."""
    require_room(content := storable(content))
    with transaction():
        canvas = Canvas.load(canvas_id)
        if based_on != canvas.version:
            raise outdated(canvas, based_on)
        if canvas.version and version_of(canvas).content == content:
            return canvas
        number = canvas.version + 1
        CanvasVersion.add(canvas_id=canvas.id, number=number, run_id=run_id, content=content)
        canvas.change(
            version=number, changed_at=clock.now(), told=number if run_id else canvas.told
        )
        return canvas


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


def changes_since(canvas: Canvas, old: int, new: int | None = None) -> tuple[str, ...]:
    before = version_of(canvas, old).content if old else ""
    return diff_or_whole(redact(before), redact(version_of(canvas, new).content))


def difference(canvas: Canvas, since: int) -> str:
    text = "\n".join(changes_since(canvas, since))
    return text if len(text) <= LONGEST_DIFFERENCE else f"{text[:LONGEST_DIFFERENCE]}\n[…]"


def has_another_written(canvas: Canvas, since: int, run: Run) -> bool:
    later = "canvas_id = ? AND number > ? AND run_id IS NOT ?"
    return CanvasVersion.count(later, canvas.id, since, run.id) > 0


def news_for_agent(run: Run) -> list[str]:
    """Inside a commit. Each of the owner's edits is told once."""
    news = []
    for canvas in Canvas.where("conversation_id = ? AND told < version", place_of(run)):
        heading = f"The owner has edited the canvas {canvas.ref}, now at version {canvas.version}:"
        news.append(f"[Crew] {heading}\n{difference(canvas, canvas.told)}")
        canvas.change(told=canvas.version)
    return news


def unsent_of(run: Run) -> list[Canvas]:
    """Those that the run or its children wrote, and that Telegram does not have as they stand."""
    written = """SELECT 1 FROM canvas_version JOIN run ON run.id = run_id
        WHERE canvas_id = canvas.id AND ? IN (run.id, run.root_id)"""
    unsent = f"conversation_id = ? AND sent < version AND EXISTS ({written})"
    return Canvas.where(unsent, place_of(run), run.id)
