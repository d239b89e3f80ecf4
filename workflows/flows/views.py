"""Flows as the API, the command line and the page show them."""

from typing import Any

from peewee import fn

from crew.base.secrets import redact
from crew.db import compiled
from crew.db.connection import snapshot
from crew.db.enums import RunStatus
from crew.db.tables import Run
from crew.flows import library
from crew.flows.tables import Artifact, Flow, FlowEvent
from workflows.flows.board import Board
from workflows.flows.progress import HUMAN_REVIEW
from workflows.flows.publishing import READY
from workflows.flows.resuming import is_unpublished
from workflows.runs import approvals
from workflows.runs.explain import explain_run
from workflows.views import View, iso

SUCCESSES = ("done", "ready_to_publish", "published")


def list_flows() -> list[View]:
    return [
        {"name": name, "problem": flow}
        if isinstance(flow, str)
        else {
            "name": name,
            "problem": None,
            "description": flow.definition.description.strip(),
            "inputs": {key: given.model_dump() for key, given in flow.definition.inputs.items()},
            "roles": flow.definition.in_order(),
            "publishes": bool(flow.definition.publish),
        }
        for name, flow in library.listing().items()
    ]


def stage_of(board: Board) -> str:
    run = board.run
    if not run.ended:
        return "awaiting_approval" if approvals.asked_under(run) else "running"
    if run.status == RunStatus.DONE and board.definition.publish:
        return "published" if board.flow.publication else "ready_to_publish"
    if run.status == RunStatus.HALTED and run.reason == HUMAN_REVIEW:
        return HUMAN_REVIEW
    return "error" if run.status == RunStatus.FAILED else run.status


def flow_view(run_id: int) -> View:
    with snapshot():
        board = Board(run_id)
        run, flow, waiting = board.run, board.flow, approvals.asked_under(board.run)
        versions = {
            role.makes: board.versions(role.makes) for role in board.definition.roles.values()
        }
        made = [artifact for each in versions.values() for artifact in each]
        view = {
            **{key: board.value_at(at) for key, at in board.definition.report.items()},
            "run_id": run.ref,
            "flow": flow.name,
            "stage": stage_of(board),
            "why": str(explain_run(run)) or None,
            "error": run.detail if run.status == RunStatus.FAILED else why_unpublished(board),
            "approval_id": waiting[0].ref if waiting else None,
            "attempt": max((artifact.version for artifact in made), default=1),
            "operation_id": flow.operation_id,
            "inputs": flow.inputs,
            "folder": run.folder if board.folder.is_dir() else None,
            "cost_usd": run.known_cost,
            "events": [_event_view(event) for event in events_of(board)],
            "result": {kind: each[-1].data if each else None for kind, each in versions.items()},
            "artifacts": [_artifact_view(artifact) for artifact in made],
            "publication": flow.publication,
        }
        return redact(view)


def why_unpublished(board: Board) -> str | None:
    if not is_unpublished(board):
        return None
    return next((e.text for e in reversed(events_of(board)) if e.type == READY), None)


def flow_runs(
    limit: int, before: int = 0, in_review: bool = False
) -> tuple[list[Board], int | None]:
    """A page of them, the newest first, and the `before` of the next page if there is one."""
    found = Run.select(Run.id).join(Flow, on=Flow.id == Run.id)
    found = found.where(Run.id < before) if before else found
    found = found.where(_is_in_review()) if in_review else found
    ids = [run.id for run in found.order_by(Flow.id.desc()).limit(limit + 1)]
    return [Board(each) for each in ids[:limit]], ids[limit - 1] if len(ids) > limit else None


def _is_in_review() -> Any:
    return (Run.status == RunStatus.HALTED) & (Run.reason == HUMAN_REVIEW)


@compiled.scalar
def count_in_review() -> Any:
    return Run.select(fn.count()).where(_is_in_review())


def events_of(board: Board) -> list[FlowEvent]:
    return list(
        FlowEvent.select().where(FlowEvent.flow_id == board.flow.id).order_by(FlowEvent.sequence)
    )


def _event_view(event: FlowEvent) -> View:
    about = {"role": event.role, "text": event.text, "at": iso(event.created_at)}
    return {"sequence": event.sequence, "type": event.type, **about}


def _artifact_view(artifact: Artifact) -> View:
    names = ("kind", "version", "status", "reasons", "by_owner", "digest")
    return {name: getattr(artifact, name) for name in names}
