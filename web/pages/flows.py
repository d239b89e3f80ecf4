"""Starting flows, and watching one: its roles, its artifacts and its events."""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from crew import agents, workspace
from crew.base.errors import NotFound
from crew.db.connection import snapshot
from crew.db.tables import Run
from crew.flows import library, uploads
from crew.flows.documents import section, title_of
from crew.flows.tables import Artifact
from crew.text import t, translated
from crew.workspace.attachments import LARGEST_UPLOAD
from web.files import as_file
from web.http import Routes, form, query, raw_body, whole_number
from web.pages import flow_fields
from web.pages.cards import ApprovalCard
from web.pages.flow_chart import FlowChart
from web.rendering import page, see_other
from workflows.flows import archive, progress, publishing, resuming, starting, views
from workflows.flows.board import Board, event_word
from workflows.runs import approvals
from workflows.runs.explain import explain_run

RECENT_SHOWN = 20
routes = Routes()


@routes.get("/flows")
def listing() -> str:
    before, in_review = whole_number("before"), query("stage") == progress.HUMAN_REVIEW
    with snapshot():
        recent, following = views.flow_runs(RECENT_SHOWN, before, in_review)
        return page(
            "flows",
            "flows",
            t("Flows"),
            flows=[] if before or in_review else views.list_flows(),
            opened=query("open"),
            trashed=query("trashed"),
            following=following,
            in_review=in_review,
            recent=[(board.run, views.stage_of(board)) for board in recent],
            agent_ids=agents.agent_ids(),
        )


@routes.post("/flows")
def start() -> str:
    fields = form()
    given = {k.removeprefix("input."): v for k, v in fields.items() if k.startswith("input.")}
    agent = agents.agent(fields.get("agent") or agents.MASTER)
    flow, output = library.load(fields.get("name", "")), fields.get("output", "").strip()
    ordered = starting.order(flow, agent, given, output, starting.owners_paths(agent))
    earlier = fields.get("instead_of")
    run = resuming.start_in_place_of(earlier, ordered) if earlier else starting.start_flow(ordered)
    return see_other(f"/flows/{run.ref}")


@routes.post("/flow-sources")
def upload() -> dict[str, Any]:
    data, agent = raw_body(LARGEST_UPLOAD), agents.agent(query("agent") or agents.MASTER)
    path, files = uploads.add(agent, query("beside") or "", query("name") or "", data)
    return {"path": str(path), "full_path": str(workspace.root_of(agent) / path), "files": files}


@routes.get("/flows/<ref>")
def show(ref: str) -> str:
    with snapshot():
        board = resuming.board_of(ref)
        made = [each.kind for each in board.all_latest() if board.versions(each.kind)]
        wanted = query("kind"), board.run.ended and resuming.kind_to_edit(board), *made[-1:]
        kind = next((each for each in wanted if each in made), None)
        versions = board.versions(kind) if kind else []
        asked = (each for each in versions if each.version == whole_number("version"))
        shown = next(asked, versions[-1] if versions else None)
        return page(
            "flow",
            "flows",
            board.run.title,
            board=board,
            run=board.run,
            stage=views.stage_of(board),
            explanation=explain_run(board.run),
            cards=[ApprovalCard(each) for each in approvals.asked_under(board.run)],
            chart=FlowChart(board),
            made=made,
            versions=versions,
            shown=shown,
            sections=_sections(board, shown) if shown else [],
            may_edit=kind and resuming.is_editable(board) and resuming.may_be_edited(board, kind),
            events=[(each, event_word(each.type)) for each in views.events_of(board)],
            may_repeat=board.run.has_stopped and bool(resuming.unknown_outcomes(board)),
            may_publish=resuming.may_publish(board),
            unpublished=views.why_unpublished(board),
            needs_inputs=board.run.has_stopped and progress.needs_other_inputs(board),
            **_another_run(board),
        )


@routes.get("/flows/<ref>/download")
def download(ref: str) -> Any:
    """What the flow published or would publish, whatever has become of the file since."""
    board = resuming.board_of(ref)
    if not board.definition.publish:
        return download_folder(ref)
    if (text := publishing.content_of(board)) is None:
        raise NotFound(t("There is no such page."))
    content = text.encode()
    return as_file(content, Path(board.flow.output or f"{board.flow.name}.md").name, len(content))


@routes.get("/flows/<ref>/files")
def download_folder(ref: str) -> Any:
    board = resuming.board_of(ref)
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        archive.write_zip(board, file)
        size = file.tell()
        file.seek(0)
        on_failure.pop_all()  # The server closes it once it is sent.
    return as_file(file, f"{board.folder.name}.zip", size)


@routes.get("/flows/<ref>/edit/<kind>")
def show_editor(ref: str, kind: str) -> str:
    board = resuming.board_of(ref)
    last = resuming.latest_of(board, kind)
    declared, data = board.definition.fields_of(kind), resuming.data_to_edit(board, kind)
    key = resuming.only_text(declared)
    return page(
        "flow_edit",
        "flows",
        f"{translated(kind)} · {board.run.title}",
        run=board.run,
        text=data[key] if key else None,
        controls=None if key else flow_fields.controls(declared, data),
        version=last.version,
        path=Path(kind),
        locked=False,
        saved=None,
    )


@routes.post("/flows/<ref>/edit/<kind>")
def edit(ref: str, kind: str) -> str:
    fields = form()
    version = int(given) if (given := fields.get("version", "")).isdecimal() else 0
    board, text = resuming.board_of(ref), fields.get("text", "")
    if any(name.startswith(f"{flow_fields.ROOT}.") for name in fields):
        resuming.latest_of(board, kind)
        was = resuming.data_to_edit(board, kind)
        text = json.dumps(flow_fields.read(board.definition.fields_of(kind), fields, was))
    return see_other(f"/flows/{resuming.edit(ref, text, kind, version).ref}")


@routes.post("/flows/<ref>/resume")
def resume(ref: str) -> str:
    fields, run = form(), Run.named(ref)
    typed = fields.get("output", "").strip()
    output = starting.owners_paths(agents.agent(run.agent))(typed) if typed else None
    resuming.resume(ref, output=output, confirm="confirm" in fields)
    return see_other(f"/flows/{run.ref}")


def _another_run(board: Board) -> dict[str, Any]:
    """For the form that starts the flow as it is today, filled in as this run was."""
    listed = views.list_flows() if board.run.ended else []
    inputs, output = starting.as_given(board)
    today = library.listing().get(board.flow.name) if board.run.has_stopped else None
    return {
        "has_old_code": isinstance(today, library.FlowFile) and today.code != board.flow.code,
        "flow": next((each for each in listed if each["name"] == board.flow.name), None),
        "kept": {"output": output} | {f"input.{key}": value for key, value in inputs.items()},
        "agent_ids": agents.agent_ids(),
    }


def _sections(board: Board, artifact: Artifact) -> list[tuple[str, str]]:
    """Each field's title, and its value as Markdown."""
    declared = board.definition.artifacts[artifact.kind]
    fans_out = board.role_of(artifact.kind).for_each
    pieces = artifact.data["items"] if fans_out else [artifact.data]
    return [
        (
            translated(title_of(key)) + (f" ({number})" if fans_out else ""),
            section(field, piece[key]),
        )
        for number, piece in enumerate(pieces, 1)
        for key, field in declared.items()
    ]
