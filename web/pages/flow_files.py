"""Writing and mending a flow's own files."""

from urllib.parse import quote

from crew.base.errors import BadInput
from crew.flows import library
from crew.text import t
from web.http import Routes, form, query
from web.rendering import page, see_other
from workflows.server import editing
from workflows.server.flow_editing import EditableFlow, name_for_new

routes = Routes()


@routes.post("/flow-files")
def add() -> str:
    return see_other(f"/flow-files/{quote(name_for_new(form().get('name', '')))}")


@routes.get("/flow-files/<name>")
def show(name: str) -> str:
    flow = EditableFlow(name)
    text, code, version = flow.read()
    found = library.listing().get(name)
    return page(
        "flow_files",
        "flows",
        name,
        flow=flow,
        text=text,
        code=code,
        version=version,
        locked=flow.is_locked(),
        problem=found if isinstance(found, str) else None,
        saved=query("saved"),
    )


@routes.post("/flow-files/<name>")
def save(name: str) -> str:
    fields, flow = form(), EditableFlow(name)
    if not {"text", "code"} <= fields.keys():
        raise BadInput(t("The form has no text, so nothing was saved."))
    if flow.is_locked():
        raise editing.not_shown_whole()
    flow.save(fields["text"], fields["code"], fields.get("version", ""))
    return see_other(f"/flow-files/{quote(name)}", saved=flow.version())


@routes.post("/flow-files/<name>/delete")
def delete(name: str) -> str:
    return see_other("/flows", trashed=EditableFlow(name).delete().name)
