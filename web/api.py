"""The JSON API."""

import json
from dataclasses import asdict
from typing import Annotated, Any, Literal

import bottle
from pydantic import Field

from crew import agents, schedules
from crew.bus import bus
from crew.check import check_home
from crew.db.tables import Conversation, Run
from crew.flows import library
from crew.memory.search import search
from crew.secrets import redact
from crew.tools.base import as_text
from crew.version import VERSION
from tasks import control
from web.http import Body, Routes, json_body, page_size, query
from workflows import approvals, controls, views
from workflows.flows import resuming, starting
from workflows.flows import views as flows
from workflows.inbound import IfBusy, start_turn
from workflows.memory import proposals, upkeep
from workflows.schedules import firing
from workflows.schedules.views import schedule_view
from workflows.telegram.polling import health as telegram
from workflows.views import View

routes = Routes()


class Inbound(Body):
    text: str
    agent: str | None = None
    conversation_id: str | None = None
    autonomous: bool | None = None
    request_id: Annotated[str, Field(max_length=200)] | None = None
    if_busy: IfBusy | None = None


class Decision(Body):
    decision: approvals.Decision | None = None
    answer: str | None = None
    reason: str | None = None


class Steer(Body):
    text: str


class Retry(Body):
    confirm: bool = False


class Resume(Body):
    steps: int | None = None
    usd: float | None = None


class StartFlow(Body):
    name: str
    inputs: dict[str, Any] = Field(default_factory=dict)
    output: str | None = None
    agent: str = agents.MASTER
    autonomous: bool | None = None


class ResumeFlow(Retry):
    artifact: Any = None
    kind: str | None = None
    output: str | None = None


class MemoryDecision(Body):
    decision: Literal["accept", "reject"]
    edits: dict[int, str] | None = None


class Upkeep(Body):
    kind: Literal["consolidate", "wiki"]
    agent: str = agents.MASTER
    afresh: bool = False


@routes.get("/healthz", public=True)
def health() -> View:
    return {"ok": True}


@routes.get("/api/status")
def status() -> View:
    findings = check_home()
    problems = {"errors": findings.errors, "warnings": findings.warnings}
    connection = {
        "problem": str(telegram.fault) if telegram.fault else None,
        "last_good_poll": views.iso(telegram.polled_at),
    }
    return redact({"version": VERSION, **problems, "telegram": connection})


@routes.post("/api/inbound")
def inbound() -> View:
    body = json_body(Inbound)
    run = start_turn(
        body.text,
        agent_id=body.agent,
        conversation_ref=body.conversation_id,
        autonomous=body.autonomous,
        request_id=body.request_id,
        if_busy=body.if_busy or "reject",
    )
    bottle.response.status = 202
    return {"run_id": run.ref, "conversation_id": Conversation.ref_of(run.conversation_id)}


@routes.get("/api/runs")
def list_runs() -> View:
    runs, following = views.list_runs(query("agent"), query("status"), page_size(), query("cursor"))
    return {"runs": runs, "next": following}


@routes.get("/api/runs/<ref>")
def get_run(ref: str) -> View:
    return views.run_view(Run.named(ref))


@routes.get("/api/runs/<ref>/export")
def export_run(ref: str) -> str:
    run = Run.named(ref)
    bottle.response.content_type = "application/json"
    bottle.response.set_header("Content-Disposition", f'attachment; filename="{run.ref}.json"')
    return json.dumps(views.run_export(run), indent=2)


@routes.post("/api/runs/<ref>/cancel")
def cancel(ref: str) -> View:
    return views.run_summary(controls.cancel(ref))


@routes.post("/api/runs/<ref>/resume")
def resume(ref: str) -> View:
    body = json_body(Resume)
    return views.run_summary(controls.resume(ref, body.steps, body.usd))


@routes.post("/api/runs/<ref>/steer")
def steer(ref: str) -> View:
    return views.run_summary(controls.steer(ref, json_body(Steer).text))


@routes.get("/api/jobs")
def list_jobs() -> View:
    return {"jobs": [views.run_summary(job) for job in Run.background_jobs()]}


@routes.get("/api/schedules")
def list_schedules() -> View:
    return {"schedules": [schedule_view(schedule) for schedule in schedules.current()]}


@routes.post("/api/schedules/<ref>/<action>")
def act_on_schedule(ref: str, action: str) -> View:
    return schedule_view(firing.act(ref, action))


@routes.get("/api/memory/search")
def search_memory() -> View:
    agent_ids = [agents.agent(name).id] if (name := query("agent")) else agents.agent_ids()
    hits = search(query("q") or "", agent_ids, page_size())
    return {"hits": redact([asdict(hit) for hit in hits])}


@routes.get("/api/memory/proposals")
def list_proposals() -> View:
    return {"proposals": [proposals.view_of(each) for each in proposals.pending()]}


@routes.post("/api/memory/proposals/<ref>")
def decide_proposal(ref: str) -> View:
    body = json_body(MemoryDecision)
    if body.decision == "reject":
        return proposals.view_of(proposals.reject(ref))
    return proposals.view_of(proposals.accept(ref, body.edits))


@routes.post("/api/memory/upkeep")
def start_upkeep() -> View:
    body = json_body(Upkeep)
    run = upkeep.start(body.agent, body.kind, body.afresh)
    bottle.response.status = 202
    return {"run_id": run.ref}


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


@routes.get("/api/approvals")
def list_approvals() -> View:
    pending, following = views.list_approvals(page_size(), query("cursor"))
    return {"approvals": pending, "next": following}


@routes.post("/api/approvals/<ref>")
def decide(ref: str) -> View:
    body = json_body(Decision)
    said = body.answer or (body.reason if body.decision == "deny" else None)
    return views.approval_view(approvals.decide(ref, body.decision, said))


@routes.get("/api/queue")
def list_queue() -> View:
    only_stuck = query("stuck") not in (None, "0", "false")
    steps, following = views.list_queue(only_stuck, page_size(), query("cursor"))
    return {"steps": steps, "next": following}


@routes.post("/api/queue/wake")
def wake() -> View:
    """The command line has written rows. Without this, they would be noticed within a second."""
    control.look_now()
    bus.rows_changed()
    return {"ok": True}


@routes.post("/api/steps/<ref>/retry")
def retry(ref: str) -> View:
    return views.step_view(controls.retry(ref, json_body(Retry).confirm))
