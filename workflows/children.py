"""Delegation: starting a child turn, and reporting its ending to the parent."""

import json
from functools import partial

from crew import agents
from crew.base import clock
from crew.base.errors import CrewError
from crew.base.secrets import redact
from crew.db.tables import Call, Conversation, Flow, Message, Run
from crew.text import excerpt
from crew.tools.context import ToolContext
from crew.tools.requests import StartChild, StartFlow
from crew.workspace import files_named_in
from crew.workspace.handover import Handed, hand_back, hand_over
from tasks.steps import Commit, Outcome, Wait, step
from tasks.table import QUICK, Step
from workflows import background, runs
from workflows.explain import explain_ending
from workflows.flows import starting
from workflows.inbound import start_turn
from workflows.results import give_result
from workflows.telegram import outbox

CALLS_REPORTED = 20
LONGEST_REPORT = 50_000
MOST_CHILDREN = 100  # In one turn's whole tree. Where cost is unknown, nothing else bounds it.


def start(step: Step, call: Call, context: ToolContext, request: StartChild) -> Commit:
    handed = hand_over(context.agent, request.agent.working_in(request.folder), request.files)
    listing = "".join(f"\n- {file.copy}" for file in handed)
    task = request.task + (f"\n\nFiles for you, in your workspace:{listing}" if handed else "")
    too_many = f"Error: this turn is at its limit of {MOST_CHILDREN} delegations. Do it yourself."

    def commit() -> Outcome:
        # Counted here, since the delegations of one reply start side by side.
        if Run.count("id > ? AND root_id = ?", step.scope, step.scope) >= MOST_CHILDREN:
            return give_result(step, call, "error", too_many)()
        if request.background and background.has_too_many(context.run):
            return give_result(step, call, "error", background.TOO_MANY)()
        child = start_turn(task, agent_id=request.agent.id, parent_step=step, by_owner=False)
        step.state = {"child": child.id, "files": handed}
        if not request.background:
            return Wait(child.created_at + background.PATIENCE_SECONDS)
        child.change(folder=request.folder)
        background.send_off(child)
        if request.budget:
            child.change(own_budget=request.budget, cost_cap=request.budget)
        return _left_to_work(step, call, child)()

    return commit


def start_flow(step: Step, context: ToolContext, request: StartFlow) -> Commit:
    ordered = starting.order(request.flow, context.agent, request.inputs)

    def commit() -> Wait:
        child = starting.start_flow(ordered, parent_step=step)
        step.state = {"child": child.id, "files": []}
        return Wait(child.created_at + background.PATIENCE_SECONDS)

    return commit


def collect(step: Step, call: Call) -> Commit:
    child = Run.load(step.state["child"])
    if child.background:
        return _left_to_work(step, call, child)
    if not child.ended:
        return partial(_wait_for, child.id)
    status = "ok" if child.status == "done" else "error"
    return give_result(step, call, status, _report(step, child), partial(_wind_up, child))


@step(QUICK)
def job_result(step: Step) -> Commit:
    """Queued by the commit that ends a background job, so its result starts exactly one turn."""
    job = Run.load(step.run_id)
    parent = Run.load(job.parent_id)
    report = redact(_report(Step.load(job.parent_step_id), job))
    text = f"[Crew] Background job {job.ref} (“{job.title}”) has ended. Tell the owner.\n{report}"

    def commit() -> None:
        _wind_up(job)
        where = Conversation.ref_of(parent.conversation_id)
        turn = start_turn(
            text[:LONGEST_REPORT], conversation_ref=where, if_busy="queue", by_owner=False
        )
        turn.change(title=job.title)

    return commit


def _wind_up(child: Run) -> None:
    runs.dismiss_failures(child, keep_unsettled=True)
    if _is_kept_from_parent(child):
        text = f"**{child.agent}**\n\n{child.reply or explain_ending(child).state}"
        where = child.root.conversation_id
        outbox.aside(child, child.add_message("aside", text, conversation_id=where))


def _is_kept_from_parent(child: Run) -> bool:
    return agents.is_private(child) and Run.load(child.parent_id).agent != child.agent


def _wait_for(child_id: int) -> Wait:
    """Its first minute is over. The owner may have written during it."""
    parent = Run.load(Run.load(child_id).parent_id)
    if background.is_in_the_owners_way(parent):
        background.make_way(parent)
    child = Run.load(child_id)
    return Wait(clock.now() if child.ended or child.background else None)


def _left_to_work(step: Step, call: Call, child: Run) -> Commit:
    text = (
        f"{child.agent} works on it as background job {child.ref}. "
        "Its result will come as a message. Do not wait for it."
    )
    return give_result(step, call, "ok", text)


def _report(step: Step, child: Run) -> str:
    if _is_kept_from_parent(child):
        return (
            f"{child.agent} has ended (status: {child.status}). It is a private agent, so what it "
            "said has gone straight to the owner, and you cannot see it."
        )
    if flow := Flow.of(child):
        ending = (
            child.reply or f"{explain_ending(child).state} The owner can act on the Flows page."
        )
        return f"The flow {flow.name}, run {child.ref}, has the status {child.status}.\n{ending}"
    if child.status == "done":
        said = child.reply or ""
        report = [f"{child.agent} is done (status: done). Its answer:", said]
    else:
        said = "\n".join(message.text for message in _words_of(child))
        ending = f"{child.agent} did not finish (status: {child.status})."
        report = [ending, explain_ending(child).state]
        report += [f"What it had said so far:\n{said}"] if said else []
        report += _calls_made(child)
    return "\n".join(report + _bring_back_files(step, child, files_named_in(said)))


def _words_of(child: Run) -> list[Message]:
    return Message.where("run_id = ? AND role != 'user' AND text != '' ORDER BY id", child.id)


def _calls_made(child: Run) -> list[str]:
    latest = Call.where(
        "conversation_id = ? ORDER BY id DESC LIMIT ?", child.conversation_id, CALLS_REPORTED
    )
    lines = [
        f"- {call.tool} {excerpt(json.dumps(call.arguments, ensure_ascii=False))}: "
        + excerpt(call.result or "", 200)
        for call in reversed(latest)
    ]
    return ["Its last calls:", *lines] if lines else []


def _bring_back_files(step: Step, child: Run, paths: list[str]) -> list[str]:
    if not paths:
        return []
    handed = [Handed(*file) for file in step.state["files"]]
    try:
        giver, taker = agents.agent_in(child), agents.agent_in(Run.load(step.run_id))
    except CrewError as error:
        return [f"Its files were not copied. {error}"]
    return hand_back(giver, taker, paths, handed)
