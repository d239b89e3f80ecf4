"""Starting, reading and resuming flows."""

from typing import Any

import bottle
from pydantic import Field

from crew import agents
from crew.db.tables import Run
from crew.flows import library
from crew.tools.base import as_text
from web.http import Body, Routes, json_body
from workflows.flows import resuming, starting
from workflows.flows import views as flows
from workflows.views import View

routes = Routes()


class StartFlow(Body):
    name: str
    inputs: dict[str, Any] = Field(default_factory=dict)
    output: str | None = None
    agent: str = agents.MASTER
    autonomous: bool | None = None


class ResumeFlow(Body):
    confirm: bool = False
    artifact: Any = None
    kind: str | None = None
    output: str | None = None


@routes.get("/api/flows")
def list_flows() -> View:
    return {"flows": flows.list_flows()}


@routes.post("/api/flows")
def start_flow() -> View:
    body = json_body(StartFlow)
    agent = agents.agent(body.agent)
    inputs = {key: as_text(value) for key, value in body.inputs.items() if value is not None}
    given = inputs, body.output, starting.owners_paths(agent)
    run = starting.start_flow(
        starting.order(library.load(body.name), agent, *given), body.autonomous
    )
    bottle.response.status = 202
    return {"run_id": run.ref}


@routes.get("/api/flows/<ref>")
def get_flow(ref: str) -> View:
    return flows.flow_view(resuming.board_of(ref).run.id)


@routes.post("/api/flows/<ref>/resume")
def resume_flow(ref: str) -> View:
    body = json_body(ResumeFlow)
    locate = starting.owners_paths(agents.agent(Run.named(ref).agent))
    output = locate(body.output) if body.output else None
    if body.artifact is None:
        return flows.flow_view(resuming.resume(ref, output=output, confirm=body.confirm).id)
    return flows.flow_view(
        resuming.edit(ref, as_text(body.artifact), body.kind, None, output, body.confirm).id
    )
