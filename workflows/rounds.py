"""A round is one reply's tool calls. The model is asked again when each of them has a result.

All of this happens inside a commit.
"""

import secrets
from typing import Any

from crew import gate
from crew.base import clock
from crew.base.files import storable
from crew.base.secrets import redact
from crew.config.settings import owners_language
from crew.db.tables import Call, Conversation, Message, Run
from crew.models.reply import Reply
from crew.text import t
from tasks import control
from workflows import approvals, background, inbox, limits, runs, script_calls, sleeping
from workflows.notices import add_notice
from workflows.queueing import queue_model_call, queue_step
from workflows.telegram import outbox
from workflows.vetting import Proposal


def record_reply(run: Run, reply: Reply, route: str) -> Message:
    run.change(model_calls=run.model_calls + 1, route=route)
    text = storable(reply.text.strip())
    return run.add_message("assistant", text, route=route, reasoning=reply.reasoning)


def give_answer(run: Run, message: Message, is_cut: bool) -> None:
    outbox.answer(run, message)
    conversation = Conversation.load(run.conversation_id)
    if run.unattended or clock.now() - run.created_at > background.PATIENCE_SECONDS:
        conversation.announce(message)
    elif conversation.is_archived:
        conversation.change(archived_at=None)
    if is_cut:
        with owners_language():
            add_notice(run, t("The model's token limit cut this answer short."))
    if inbox.has_unread(run):  # The owner steered while this was being written.
        next_round(run)
    else:
        runs.end(run, "done", reply=message.text)


def open_calls(run: Run, message: Message, proposals: list[Proposal]) -> None:
    for proposal in proposals:
        verdict, name = proposal.verdict, storable(proposal.call.name[:200])
        repeats = limits.count_repeat(run, name, proposal.arguments or _unparsed(proposal))
        if repeats >= limits.HALT_AT:
            verdict = gate.Refuse(limits.LOOP_REFUSAL)
        call = run.add_call(
            message,
            wire_id=unused_id(run, proposal.call.id),
            tool=name,
            arguments=proposal.arguments,
            extra=proposal.call.extra,
            repeats=repeats,
            **terms_of(verdict),
        )
        hold_back(call, verdict)
    advance(run)


def terms_of(verdict: gate.Verdict) -> dict[str, Any]:
    """What a call keeps of its tool, which may be changed or gone when the call is cut."""
    if isinstance(verdict, gate.Refuse):
        return {}
    return {"effect": verdict.tool.effect, "time_limit": verdict.tool.timeout}


def _unparsed(proposal: Proposal) -> str:
    return proposal.call.arguments if isinstance(proposal.verdict, gate.Refuse) else ""


def hold_back(call: Call, verdict: gate.Verdict) -> None:
    """Acts on a verdict that keeps a call from running now."""
    match verdict:
        case gate.Refuse(why):
            deny(call, "refused", f"Error, nothing was run. {why}")
        case gate.Ask() if call.is_scripts:
            deny(call, "denied", "Not run: it needs the owner, and a script never waits.")
        case gate.Ask(pattern=pattern, why=why):
            cause = "pattern" if pattern else "review" if why else "tool"
            approvals.request(call, cause, pattern, why)
        case gate.Screen():
            call.change(screening="due")


def deny(call: Call, status: str, why: str) -> None:
    call.change(status="open")
    queue_step("denial", Run.load(call.run_id), call=call.id, status=status, why=redact(why))


def release(call: Call) -> None:
    call.change(status="ready", approved=True)
    if call.caller_id:
        start_call(call)
    else:
        advance(Run.load(call.run_id))


def screen_again(call: Call) -> None:
    call.change(screening="due", approved=False)
    start_call(call)


def start_call(call: Call, run: Run | None = None) -> None:
    call.change(status="open")
    run = run or Run.load(call.run_id)
    if call.screening == "due":
        queue_step("hook_before", run, call=call.id)
    else:
        kind = "delegate" if call.starts_child else "tool_call"
        queue_step(kind, run, time_limit=call.time_limit, call=call.id)


def close_call(call: Call, status: str, result: str) -> None:
    result += script_calls.abandon(call)
    call.change(status=status, result=storable(result) + call.remarks + limits.reminder(call))
    if call.caller_id:
        control.wake(call.caller_id)
    else:
        advance(Run.load(call.run_id))


def advance(run: Run) -> None:
    """Starts every call whose turn has come. Reads go side by side; a write goes alone."""
    unanswered = Call.where(
        "run_id = ? AND result IS NULL AND caller_id IS NULL ORDER BY id", run.id
    )
    if not unanswered:
        next_round(run)
    for position, call in enumerate(unanswered):
        if call.status == "ready" and not (call.writes and position):
            start_call(call, run)
        if call.writes:
            break


def next_round(run: Run) -> None:
    if run.repeats >= limits.HALT_AT:
        halt(run, "loop", "loop")
    elif run.model_calls >= run.max_steps:
        halt(run, "max_steps", "max_steps")
    elif run.wake_at:
        sleeping.fall_asleep(run)
    else:
        queue_model_call(run)


def halt(run: Run, reason: str, limit: str) -> None:
    run = Run.load(run.id)
    if job := background.job_to_ask_for(run, reason):
        background.ask_for_more(run, job, reason, limit)
    else:
        runs.end(run, "halted", reason, limit)


def go_past_limit(request: Call, is_granted: bool) -> None:
    run = Run.load(request.run_id)
    request.change(status="ok" if is_granted else "denied")
    if is_granted:
        limits.grant_more(Run.load(request.extra["job"]))
        next_round(run)
    else:
        runs.end(run, "halted", request.extra["reason"], request.extra["limit"])


def unused_id(run: Run, offered: str = "") -> str:
    usable = offered.strip() and offered.isprintable() and len(offered) <= 2000
    if usable and not Call.first(
        "conversation_id = ? AND wire_id = ?", run.conversation_id, offered
    ):
        return offered
    return secrets.token_hex(5)[:9]  # Nine letters and digits suit the strictest provider.
