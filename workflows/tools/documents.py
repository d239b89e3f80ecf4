"""document_write. Reading a document is part of workspace_read."""

from typing import Annotated, Any

from pydantic import Field

from crew.base.files import write_file
from crew.db.tables import Run
from crew.documents.writing import document_of, with_remark
from crew.text import t
from crew.tools.base import tool
from crew.tools.builtin.files import name_in, require_room_for
from crew.tools.context import ToolContext
from crew.tools.results import Result
from crew.workspace import staleness
from workflows.seams import Feature


def _made(context: ToolContext, path: str, content: str, formulas: bool = False) -> bytes:
    require_room_for(target := context.path(path), path)
    data = document_of(path, content, formulas)
    staleness.require_seen(context.run, name_in(context, target), target, data)
    return data


def _make_ahead(run: Run, arguments: dict[str, Any]) -> None:
    """At the gate, since the card is drawn inside a commit, which must be quick."""
    document_of(arguments["path"], arguments["content"], bool(arguments.get("formulas")))


@tool(
    repeatable=True,
    paths=["path"],
    rare=True,
    preview=_made,
    review=_make_ahead,
    words=lambda path: t("Write {path}", path=path),
)
def document_write(
    context: ToolContext,
    path: str,
    content: Annotated[str, Field(min_length=1, max_length=500_000)],
    formulas: bool = False,
) -> Result:
    """Make a Word document (.docx) or an Excel spreadsheet (.xlsx) in the workspace.

    Args:
        content: Markdown. For .xlsx, tables or CSV; a heading above each names its sheet.
        formulas: In .xlsx, cells that start with = are formulas. Otherwise they stay text.
    """
    name = name_in(context, target := context.path(path))
    with staleness.writing:
        write_file(target, data := _made(context, path, content, formulas))
    seen = staleness.as_seen(name, data) if staleness.last_seen(context.run, name) else {}
    remark = with_remark(path, content, formulas)[1]
    return Result(f"Wrote {path}, {len(data):,} bytes. {remark}".strip(), data=seen, files=[path])


DOCUMENTS = Feature(tools=[document_write])
