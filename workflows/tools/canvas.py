"""The canvas tools. Each write happens in its step's commit."""

from pathlib import Path
from typing import Literal

from crew.base.errors import ToolError
from crew.base.files import storable, write_file
from crew.base.secrets import MASK, redact
from crew.canvas import diagrams, store
from crew.canvas.tables import Canvas, CanvasKind
from crew.db.tables import Call, ContextMarks, Run
from crew.marks import files as marked_files
from crew.marks import store as marks
from crew.text import t
from crew.text.diffs import diff
from crew.text.replacing import edited
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from crew.workspace.reading import require_file, text_of
from workflows.seams import Feature
from workflows.turn.requests import InCommit

Kind = Literal["markdown", "code", "html", "svg", "mermaid"]
_KIND_OF_SUFFIX = {f".{suffix}": kind for kind, suffix in store.EXTENSIONS.items()}
_KIND_OF_SUFFIX |= {".markdown": "markdown", ".htm": "html", ".mermaid": "mermaid"}
_NEEDED_NEXT = ["canvas_read", "canvas_edit", "canvas_write"]


@tool(repeatable=True, asks=False, words=lambda title: t("Create the canvas {title}", title=title))
def canvas_create(
    context: ToolContext, title: str, content: str, kind: Kind = "markdown"
) -> InCommit:
    """Open a document beside the chat. The owner can edit it. HTML has no network or storage."""
    _check(kind, content)

    def create(run: Run, call: Call) -> str:
        ContextMarks.of(context.run.conversation_id).load_tools(_NEEDED_NEXT)
        return _write(context, store.create(store.place_of(run), title, CanvasKind(kind)), content)

    return InCommit(create)


@tool(read_only=True, rare=True, words=lambda: t("List the canvases"))
def canvas_list(context: ToolContext) -> str:
    """List this conversation's canvases."""
    listed = _in_reach(context.run)
    return "\n".join(map(_heading, listed)) or "There are no canvases."


@tool(read_only=True, rare=True, words=lambda: t("Read a canvas"))
def canvas_read(context: ToolContext, id: str) -> str:
    """Read a canvas. The first line gives its version."""
    canvas = _find(context, id)
    return f"{_heading(canvas)}\n{store.version_of(canvas).content}"


@tool(repeatable=True, asks=False, rare=True, words=lambda: t("Edit a canvas"))
def canvas_edit(context: ToolContext, id: str, old: str, new: str, version: int) -> InCommit:
    """Replace one piece of text in a canvas.

    Args:
        old: The exact text to replace. It must occur exactly once.
        version: The version that you last saw.
    """
    canvas = _find(context, id)
    seen = store.version_of(canvas, version).content
    # The edits of one reply all name the same version, so each builds on the turn's own writes.
    if not store.has_another_written(canvas, version, context.run):
        version, seen = canvas.version, store.version_of(canvas).content
    try:
        content = edited(seen, canvas.ref, old, new)
    except ToolError:
        if version == canvas.version:
            raise
        raise store.outdated(canvas, version) from None
    return _save(context, canvas, content, version)


@tool(repeatable=True, asks=False, rare=True, words=lambda: t("Rewrite a canvas"))
def canvas_write(context: ToolContext, id: str, content: str, version: int) -> InCommit:
    """Rewrite the whole of a canvas.

    Args:
        version: The version that you last saw.
    """
    canvas = _find(context, id)
    seen = store.version_of(canvas, version).content
    if MASK in content and redact(seen) != seen:
        raise ToolError(f"It holds a secret that you saw as {MASK}. Use canvas_edit around it.")
    return _save(context, canvas, content, version)


@tool(
    repeatable=True,
    asks=False,
    paths=["path"],
    rare=True,
    words=lambda path: t("Open {path} as a canvas", path=path),
)
def canvas_import(context: ToolContext, path: str, title: str = "") -> InCommit:
    """Open a text file of the workspace as a new canvas."""
    require_file(target := context.path(path), path, store.LARGEST)
    kind = _KIND_OF_SUFFIX.get(target.suffix.lower(), "code")
    text = text_of(target, path)
    marks.add_to_conversation(context.run.conversation_id, marked_files.on_any([target]))
    made: InCommit = canvas_create(context, title or Path(path).name, text, kind)
    return made


def _exported(context: ToolContext, id: str, path: str) -> bytes:
    canvas = _find(context, id)
    if (target := context.path(path)).exists() and not target.is_file():
        raise ToolError(f"'{path}' is not a file. Give a file name.")
    return store.version_of(canvas).content.encode()


@tool(
    repeatable=True,
    paths=["path"],
    rare=True,
    preview=_exported,
    words=lambda path: t("Save a canvas as {path}", path=path),
)
def canvas_export(context: ToolContext, id: str, path: str) -> Result:
    """Save a canvas as a file in the workspace."""
    canvas = _find(context, id)
    write_file(context.path(path), _exported(context, id, path))
    return Result(f"Wrote version {canvas.version} of {canvas.ref} to {path}.", files=[path])


def _in_reach(run: Run) -> list[Canvas]:
    """Any answer may name them all, so whoever looks at one takes in the marks of each."""
    listed = store.of_conversation(store.place_of(run))
    for canvas in listed:
        marks.add_to_conversation(run.conversation_id, marks.on(canvas.ref))
    return listed


def _find(context: ToolContext, name: str) -> Canvas:
    try:
        return store.find(store.place_of(context.run), name)
    finally:
        _in_reach(context.run)


def _news(run: Run) -> list[str]:
    if news := store.news_for_agent(run):
        _in_reach(run)
    return news


def _check(kind: str, content: str, before: str = "") -> None:
    store.require_room(content)
    sources = {"mermaid": [content]}.get(kind, [])
    for source in diagrams.sources_in(content) if kind == "markdown" else sources:
        is_new = not before or source not in (before, *diagrams.sources_in(before))
        if is_new and (fault := diagrams.draw(source).fault):
            raise ToolError(f"Nothing was saved, because the diagram has an error. {fault}")


def _save(context: ToolContext, canvas: Canvas, content: str, based_on: int) -> InCommit:
    store.require_room(content)
    merged = store.with_later_changes(canvas, content, based_on)
    _check(canvas.kind, merged, store.version_of(canvas).content)
    return InCommit(lambda *_: _write(context, canvas, content, based_on))


def _write(context: ToolContext, canvas: Canvas, content: str, based_on: int = 0) -> str:
    saved = store.write(canvas.id, content, based_on, context.run.id)
    marks.add_to_conversation(context.run.conversation_id, marks.on(saved.ref))
    marks.add(saved.ref, marks.in_run(context.run))
    others = diff(storable(content), store.version_of(saved).content, store.LONGEST_DIFFERENCE)
    merged = [f"It keeps these changes, made since version {based_on}:", *others] if others else []
    return "\n".join([f"Saved {_heading(saved)}", *merged])


def _heading(canvas: Canvas) -> str:
    return f"{canvas.ref}, version {canvas.version} ({canvas.kind}): {canvas.title}"


CANVAS = Feature(
    tools=[
        canvas_create,
        canvas_list,
        canvas_read,
        canvas_edit,
        canvas_write,
        canvas_import,
        canvas_export,
    ],
    news=_news,
)
