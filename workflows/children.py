"""Delegation: starting a child turn, and reporting its ending to the parent."""

import json

from crew import agents, clock
from crew.db.tables import Call, Message, Run
from crew.errors import CrewError
from crew.handover import Handed, hand_back, hand_over
from crew.text import excerpt
from crew.tools.base import StartChild, ToolContext
from crew.workspace import files_named_in
from tasks.steps import Commit, Outcome, Wait
from tasks.table import Step
from workflows import runs
from workflows.explain import explain_ending
from workflows.inbound import start_turn
from workflows.results import give_result

CALLS_REPORTED = 20
MOST_CHILDREN = 100  # In one turn's whole tree. Where cost is unknown, nothing else bounds it.


def start(step: Step, context: ToolContext, request: StartChild) -> Commit:
    handed = hand_over(context.agent, request.agent, request.files)
    listing = "".join(f"\n- {file.copy}" for file in handed)
    task = (
        f"{request.task}\n\nFiles for you, in your workspace:{listing}" if handed else request.task
    )

    too_many = f"Error: this turn is at its limit of {MOST_CHILDREN} delegations. Do it yourself."

    def commit() -> Outcome:
        # Counted here, since the delegations of one reply start side by side.
        if Run.count("id > ? AND root_id = ?", step.scope, step.scope) >= MOST_CHILDREN:
            return give_result(step, Call.load(step.input["call"]), "error", too_many)()
        child = start_turn(task, agent_id=request.agent.id, parent_step=step)
        step.state = {"child": child.id, "files": handed}
        return Wait()

    return commit


def collect(step: Step, call: Call) -> Commit:
    child = Run.load(step.state["child"])
    if not child.ended:
        return lambda: Wait(clock.now() if Run.load(child.id).ended else None)
    if child.status == "done":
        said = child.reply or ""
        report = [f"{child.agent} is done (status: done). Its answer:", said]
    else:
        said = "\n".join(message.text for message in _words_of(child))
        report = [
            f"{child.agent} did not finish (status: {child.status}).",
            explain_ending(child).state,
        ]
        report += [f"What it had said so far:\n{said}"] if said else []
        report += _calls_made(child)
    report += _bring_back_files(step, child, files_named_in(said))
    status = "ok" if child.status == "done" else "error"
    return give_result(
        step,
        call,
        status,
        "\n".join(report),
        lambda: runs.dismiss_failures(child, keep_unsettled=True),
    )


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
        giver, taker = agents.agent(child.agent), agents.agent(Run.load(step.run_id).agent)
    except CrewError as error:
        return [f"Its files were not copied. {error}"]
    return hand_back(giver, taker, paths, handed)
