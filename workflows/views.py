"""Runs, steps and approvals as the API and the command line show them, with secrets masked."""

import json
from datetime import UTC, datetime
from typing import Any

from crew.base.secrets import redact
from crew.db.connection import snapshot
from crew.db.tables import Approval, Call, Conversation, Message, Run, Spend
from crew.text import exact, t
from tasks.table import Step
from workflows import runs
from workflows.explain import explain_run, explain_step

View = dict[str, Any]


_AT_WORK = (
    "EXISTS (SELECT 1 FROM step WHERE run_id = run.id AND step.status IN ('queued', 'running')"
    " AND line IS NULL)"
)
HAS_STATUS = {
    **{name: f"status = '{name}'" for name in ("queued", "done", "halted", "failed", "cancelled")},
    "running": f"status = 'running' AND {_AT_WORK}",
    "waiting": f"status = 'running' AND NOT {_AT_WORK}",
}


def status_of(run: Run) -> str:
    if run.status != "running":
        return run.status
    return "waiting" if Run.count(f"id = ? AND {HAS_STATUS['waiting']}", run.id) else "running"


def run_summary(run: Run) -> View:
    why = explain_run(run)
    view = {
        "id": run.ref,
        "agent": run.agent,
        "conversation_id": Conversation.ref_of(run.conversation_id),
        "parent_id": Run.ref_of(run.parent_id),
        "children": [child.ref for child in run.children()],
        "title": run.title,
        "status": status_of(run),
        "reason": run.reason,
        "why": str(why) or None,
        "reply": run.reply,
        "background": run.background,
        "autonomous": run.autonomous,
        "cost_usd": run.known_cost,
        "unpriced_calls": run.unpriced_calls,
        "created_at": iso(run.created_at),
        "ended_at": iso(run.ended_at),
    }
    return redact(view)


def run_view(run: Run) -> View:
    with snapshot():
        run = Run.load(run.id)
        spends: dict[int, list[Spend]] = {}
        for spend in Spend.where("run_id = ?", run.id):
            spends.setdefault(spend.step_id, []).append(spend)
        steps = Step.where("run_id = ? ORDER BY id", run.id)
        notes = Message.where("run_id = ? AND role IN ('note', 'notice') ORDER BY id", run.id)
        return run_summary(run) | {
            "notes": [redact(note.text) for note in notes],
            "steps": [step_view(step) | usage_of(spends.get(step.id)) for step in steps],
        }


def step_view(step: Step) -> View:
    view = {
        "id": step.ref,
        "run_id": Run.ref_of(step.run_id),
        "kind": step.kind,
        "status": step.status,
        "attempts": step.attempts,
        "why": None if step.status in ("done", "cancelled") else str(explain_step(step)),
        "output": step.output,
        "events": [event | {"at": iso(event["at"])} for event in step.events],
        "worked_seconds": round(step.worked, 4),
        "created_at": iso(step.created_at),
        "ended_at": iso(step.ended_at),
    }
    if call := runs.call_of(step):
        view |= {"tool": call.tool, "arguments": call.arguments, "result": call.result}
    return redact(view)


def model_exchange(step: Step) -> View:
    """What was new in a model call's request, and what it answered. The rest came before."""
    exchange: View = {"input": None, "reply": None}
    if newest := Message.first("id = ?", step.state.get("after")):
        calls = Call.of_message(newest.id)
        results = (f"{call.tool}: {call.result}" for call in calls)
        exchange["input"] = "\n\n".join(results) or newest.text
    if "message" in step.output:
        answer = Message.named(step.output["message"])
        calls = Call.of_message(answer.id)
        asked = (f"{call.tool}({json.dumps(call.arguments, ensure_ascii=False)})" for call in calls)
        exchange["reply"] = "\n".join([answer.text, *asked]).strip()
    return redact(exchange)


def run_export(run: Run) -> View:
    """A run with its children inside it, and each model call's input and reply."""
    with snapshot():
        view = run_view(run)
        for step in view["steps"]:
            step |= model_exchange(Step.named(step["id"])) if step["kind"] == "model_call" else {}
        return view | {"children": [run_export(child) for child in run.children()]}


def approval_view(approval: Approval) -> View:
    run, call = Run.load(approval.run_id), Call.load(approval.call_id)
    view = {
        "id": approval.ref,
        "run_id": run.ref,
        "agent": run.agent,
        "request": run.root.title,
        "kind": "question" if approval.cause == "question" else "approval",
        "tool": call.tool,
        "arguments": call.arguments,
        "why": why_it_asks(approval, call),
        "status": approval.status,
        "created_at": iso(approval.created_at),
        "expires_at": iso(approval.expires_at),
    }
    return redact(view)


def arguments_of(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    """A call's arguments as text, with nothing in them hidden but secrets."""
    return [
        (
            exact(name),
            exact(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)),
        )
        for name, value in redact(arguments).items()
    ]


def who_asks(approval: Approval, call: Call, agent: str) -> str:
    if approval.cause == "question":
        return t("{agent} asks you", agent=agent)
    if approval.cause == "limit":
        return t("{agent} asks to go on", agent=agent)
    if approval.cause == "decision":
        return t("May this be published?") if call.tool == "publish" else t("May this go on?")
    return t("{agent} wants to use {tool}", agent=agent, tool=call.tool)


def what_always_allows(call: Call) -> str:
    if Conversation.load(call.conversation_id).delegated:
        return t("“Always” allows {tool} until this task ends.", tool=call.tool)
    return t("“Always” allows {tool} for the rest of this conversation.", tool=call.tool)


def why_it_asks(approval: Approval, call: Call) -> str:
    if approval.cause == "question":
        return t("It needs your answer to go on.")
    if approval.why:
        return approval.why
    why = t("{tool} asks first unless the conversation is autonomous.", tool=call.tool)
    if approval.cause == "pattern":
        why = t("The command contains “{pattern}”, which always asks.", pattern=approval.pattern)
    if call.tool == "shell_run" and (folder := Run.load(call.run_id).folder):
        why += " " + t("It runs in {folder}, and may run code written there.", folder=folder)
    return why


def usage_of(spends: list[Spend] | None) -> View:
    if not spends:
        return {}

    def total(column: str) -> float | None:
        known = [value for spend in spends if (value := getattr(spend, column)) is not None]
        return sum(known) if known else None

    tokens = {name: total(name) for name in ("prompt_tokens", "completion_tokens")}
    return {"route": spends[-1].route, "cost_usd": total("cost"), **tokens}


def iso(moment: float | None) -> str | None:
    return (
        None
        if moment is None
        else datetime.fromtimestamp(moment, UTC).isoformat("T", "milliseconds")
    )
