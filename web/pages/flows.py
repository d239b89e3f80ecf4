"""Starting flows, and watching one: its roles, its artifacts and its events."""

from pathlib import Path
from typing import Any

from crew import agents
from crew.base.errors import NotFound
from crew.db.connection import snapshot
from crew.db.enums import RunStatus
from crew.db.tables import Run
from crew.flows import library
from crew.flows.documents import section, title_of
from crew.flows.tables import Artifact
from crew.text import t
from web.files import as_file
from web.http import Routes, form, query, whole_number
from web.pages.cards import ApprovalCard
from web.pages.flow_chart import FlowChart
from web.rendering import page, see_other
from workflows.flows import resuming, starting, views
from workflows.flows.board import Board
from workflows.runs import approvals
from workflows.runs.explain import explain_run

RECENT_SHOWN = 20
routes = Routes()


@routes.get("/flows")
def listing() -> str:
    with snapshot():
        recent = views.recent_flows(RECENT_SHOWN)
        return page(
            "flows",
            "flows",
            t("Flows"),
            flows=views.list_flows(),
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
    return see_other(f"/flows/{starting.start_flow(ordered).ref}")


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
            events=views.events_of(board),
        )


@routes.get("/flows/<ref>/download")
def download(ref: str) -> Any:
    """What the flow published or would publish, whatever has become of the file since."""
    board = resuming.board_of(ref)
    if not (publish := board.definition.publish) or board.run.status != RunStatus.DONE:
        raise NotFound(t("There is no such page."))
    content = board.value_at(publish.content).encode()
    return as_file(content, Path(board.flow.output or f"{board.flow.name}.md").name, len(content))


@routes.get("/flows/<ref>/edit/<kind>")
def show_editor(ref: str, kind: str) -> str:
    board = resuming.board_of(ref)
    last = resuming.latest_of(board, kind)
    return page(
        "flow_edit",
        "flows",
        f"{kind} · {board.run.title}",
        run=board.run,
        text=resuming.text_to_edit(board, kind),
        version=last.version,
        path=Path(kind),
        locked=False,
        saved=None,
    )


@routes.post("/flows/<ref>/edit/<kind>")
def edit(ref: str, kind: str) -> str:
    fields = form()
    version = int(given) if (given := fields.get("version", "")).isdecimal() else 0
    return see_other(f"/flows/{resuming.edit(ref, fields.get('text', ''), kind, version).ref}")


@routes.post("/flows/<ref>/resume")
def resume(ref: str) -> str:
    fields, run = form(), Run.named(ref)
    typed = fields.get("output", "").strip()
    output = starting.owners_paths(agents.agent(run.agent))(typed) if typed else None
    resuming.resume(ref, output=output, confirm="confirm" in fields)
    return see_other(f"/flows/{run.ref}")


def _sections(board: Board, artifact: Artifact) -> list[tuple[str, str]]:
    """Each field's title, and its value as Markdown."""
    declared = board.definition.artifacts[artifact.kind]
    fans_out = board.role_of(artifact.kind).for_each
    pieces = artifact.data["items"] if fans_out else [artifact.data]
    return [
        (title_of(key) + (f" ({number})" if fans_out else ""), section(field, piece[key]))
        for number, piece in enumerate(pieces, 1)
        for key, field in declared.items()
    ]
