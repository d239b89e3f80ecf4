"""How a child's work reaches its parent."""

import json

from crew import agents
from crew.changes.tables import WorkingCopy
from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Call, Message, Run
from crew.text import excerpt, in_english
from crew.workspace import files_named_in
from workflows.channels import outbox
from workflows.channels.events import Said
from workflows.jobs import copies
from workflows.runs import lifecycle
from workflows.runs.explain import describe_call, explain_ending
from workflows.runs.queries import denied_calls
from workflows.seams import kind_of, program_of

CALLS_REPORTED = 20
STEERINGS_REPORTED = 5
BRIEFING = """\
This task comes from another agent. It sees only your final answer and the files that you hand \
over, so make that answer complete. Other tasks may be using your workspace too, so name new files \
after your task."""


@in_english()
def report_on(child: Run) -> str:
    if _is_kept_from_parent(child):
        return (
            f"{child.agent} has ended (status: {child.status}). It is a private agent, so what it "
            "said has gone straight to the owner, and you cannot see it."
        )
    if program := program_of(child):
        return program.report(child)
    said = _said_by(child)
    if child.status == RunStatus.DONE:
        report = [f"{child.agent} is done (status: done). Its answer:", said]
        report += _calls_not_run(child)
    else:
        ending = f"{child.agent} did not finish (status: {child.status})."
        report = [ending, explain_ending(child).state]
        report += [f"What it had said so far:\n{said}"] if said else []
        report += _calls_made(child)
    report += [
        f"While it worked, it was also told: {excerpt(text, 500)}"
        for text in steering_read_by(child)
    ]
    return "\n".join([*report, *copies.report_on(child)])


def files_from(child: Run) -> list[str]:
    """Those of a copy that is still there have been merged, or are named in the report."""
    is_withheld = _is_kept_from_parent(child) or child.program or WorkingCopy.find(child.id)
    return [] if is_withheld else files_named_in(_said_by(child))


def wind_up(child: Run) -> None:
    """Inside the commit that tells its parent. A failure that can still be retried stays listed."""
    if not (child.has_stopped and kind_of(child).outlives_parent):
        lifecycle.dismiss_failures(child, keep_unsettled=True)
    if _is_kept_from_parent(child):
        text = f"**{child.agent}**\n\n{child.reply or explain_ending(child).state}"
        where = child.root.conversation_id
        aside = child.add_message(MessageRole.ASIDE, text, conversation_id=where)
        outbox.send(Said(child.id, aside), outbox.listeners(child))


def _is_kept_from_parent(child: Run) -> bool:
    return agents.is_private(child) and Run.load(child.parent_id).agent != child.agent


def _said_by(child: Run) -> str:
    if child.status == RunStatus.DONE:
        return child.reply or ""
    said = (
        Message.run_id == child.id,
        Message.role.in_([MessageRole.ASSISTANT, MessageRole.PARTIAL]),
    )
    messages = Message.select().where(*said, Message.text != "").order_by(Message.id)
    return "\n".join(message.text for message in messages)


def steering_read_by(child: Run) -> list[str]:
    """The last words that it was given after its task, which its parent may not know of."""
    heard = Message.select().where(Message.run_id == child.id, Message.role == MessageRole.USER)
    after_task = [message.text for message in heard.order_by(Message.id)][1:]
    return [text for text in after_task if not text.startswith("[Crew] ")][-STEERINGS_REPORTED:]


def _calls_made(child: Run) -> list[str]:
    its = Message.select(Message.id).where(
        Message.run_id == child.id, Message.role != MessageRole.NOTICE
    )
    own = Call.select().where(
        Call.conversation_id == child.conversation_id, Call.message_id.in_(its)
    )
    latest = list(own.order_by(Call.id.desc()).limit(CALLS_REPORTED))
    lines = [
        f"- {call.tool} {excerpt(json.dumps(call.arguments, ensure_ascii=False))}: "
        + excerpt(call.result or "", 200)
        for call in reversed(latest)
    ]
    return ["Its last calls:", *lines] if lines else []


def _calls_not_run(child: Run) -> list[str]:
    """Its own answer may not own up to them."""
    names = ", ".join(map(describe_call, denied_calls(child.conversation_id, child.id)[:5]))
    return [f"Not run, for lack of the owner's approval: {names}."] if names else []
