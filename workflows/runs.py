"""A run takes its conversation, and gives it up. All of this happens inside a commit."""

from contextlib import suppress
from typing import Any

from crew import agents
from crew.base import clock
from crew.base.bus import bus
from crew.base.errors import CrewError
from crew.base.files import storable
from crew.config.settings import config
from crew.db.connection import after_commit
from crew.db.tables import Approval, Call, Conversation, Flow, Message, Run
from crew.text import t
from crew.tools.commands import Command
from tasks import control
from tasks.steps import on_failure
from tasks.table import Step
from workflows import inbox, script_calls
from workflows.queueing import queue_step
from workflows.telegram import outbox

AFTER_THE_RUN = ("stop_command", "job_result", "schedule_result")
_CUT_SHORT = {
    "cancelled": "the turn was cancelled",
    "failed": "the turn failed",
}


def holder_of(conversation_id: int) -> Run | None:
    return Run.first("conversation_id = ? AND holds_conversation = 1", conversation_id)


def terms(conversation: Conversation, agent: agents.Agent) -> dict[str, Any]:
    """The settings that a run keeps from its start to its end."""
    settings, chosen = agent.settings, conversation.autonomous
    deadline_from = config().telegram if conversation.chat_id else settings
    return {
        "autonomous": settings.autonomous if chosen is None else chosen,
        "approval_ttl": deadline_from.approval_ttl_seconds,
        "private": settings.private,
        "max_steps": settings.max_steps,
        "cost_cap": settings.cost_cap_usd,
    }


def begin(run: Run) -> None:
    for earlier in Run.where("conversation_id = ? AND status = 'failed'", run.conversation_id):
        dismiss_failures(earlier, keep_unsettled=True)
    run.change(status="running", holds_conversation=True, started_at=run.started_at or clock.now())
    inbox.read(run)
    for first_step in control.unfinished_steps(run.id):
        control.wake(first_step.id)


def end(
    run: Run,
    status: str,
    reason: str | None = None,
    detail: str | None = None,
    reply: str | None = None,
) -> None:
    """Records the outcome, wakes the parent, and starts the conversation's next turn."""
    run = Run.load(run.id)
    if status in _CUT_SHORT:
        stop_everything(run, status)
    if run.holds_conversation:
        inbox.read(run)  # A steering message that came too late is still kept.
    outcome = {"status": status, "reason": reason, "detail": detail, "reply": reply}
    run.change(ended_at=clock.now(), wake_at=run.wake_at if status == "halted" else None, **outcome)
    _announce_ending(run)
    if run.holds_conversation:
        give_up_conversation(run)


def _announce_ending(run: Run) -> None:
    if run.background:
        if run.reason != "parent":  # A parent that stopped it needs no telling.
            queue_step("job_result", run)
    elif run.parent_step_id:
        control.wake(run.parent_step_id)
    elif Conversation.load(run.conversation_id).schedule_id:
        queue_step("schedule_result", run)
    elif run.started_at:
        outbox.ending(run)


def give_up_conversation(run: Run) -> None:
    run.change(holds_conversation=False)
    next_in_line = "conversation_id = ? AND status = 'queued' ORDER BY id"
    if queued := Run.first(next_in_line, run.conversation_id):
        if queued.started_at is None:  # One that wakes from a sleep keeps the terms that it had.
            with suppress(CrewError):  # If the agent cannot be read, its first step says so.
                conversation = Conversation.load(queued.conversation_id)
                queued.change(**terms(conversation, agents.agent(queued.agent)))
        begin(queued)


@on_failure
def fail(step: Step, why: str) -> None:
    if step.run_id and not step.line and not (run := Run.load(step.run_id)).ended:
        end(run, "failed", "error", why)


def obstacle_to_reopening(run: Run) -> str | None:
    if run.status == "cancelled":
        return t("it was cancelled")
    if run.parent_id and not Flow.of(run):
        return t("its parent has already been told how it ended")
    # Later by its messages, not by its id: an older run may have woken from a sleep since.
    spoke_last = """SELECT run_id FROM message WHERE conversation_id = ?
        AND role IN ('user', 'assistant') ORDER BY id DESC LIMIT 1"""
    later = f"holds_conversation = 1 OR status = 'queued' OR (id = ({spoke_last}) AND ?)"
    has_spoken = bool(Message.first("run_id = ? AND role = 'user'", run.id))
    here = run.conversation_id
    if newer := Run.first(
        f"conversation_id = ? AND id != ? AND ({later})", here, run.id, here, has_spoken
    ):
        return t("its conversation has moved on to run {run}", run=newer.ref)
    return None


def dismiss_failures(run: Run, keep_unsettled: bool = False) -> None:
    """Takes a run's failed steps off the queue's list. They stay in the run.

    An unknown outcome and an unsent message are unsettled: a later turn does not mend them.
    """
    for step in Step.where("run_id = ? AND status = 'failed' AND needs_attention = 1", run.id):
        call = call_of(step)
        if not (keep_unsettled and (step.line or (call and call.status == "unknown"))):
            step.change(needs_attention=False)


def resumable() -> list[Run]:
    """The latest halted runs that can still be continued."""
    halted = Run.where("status = 'halted' ORDER BY id DESC LIMIT 20")
    recent = (run for run in halted if clock.now() - (run.ended_at or 0) < 7 * 86400)
    return [run for run in recent if not obstacle_to_reopening(run)]


def failed_step(run: Run) -> Step | None:
    return Step.first(
        "run_id = ? AND status = 'failed' AND line IS NULL ORDER BY ended_at DESC", run.id
    )


def call_of(step: Step) -> Call | None:
    return Call.load(step.input["call"]) if "call" in step.input else None


def stop_everything(run: Run, status: str) -> None:
    for step in control.unfinished_steps(run.id):
        control.cancel(step)
        if step.kind == "hook_after":  # The call itself has ended, so its result is known.
            Call.load(step.input["call"]).change(status="ok", result=step.input["result"])
        if words := bus.text_of(step.ref):  # The owner was reading this. The model never gets it.
            run.add_message("partial", storable(words))
    for approval in Approval.where("status = 'pending' AND run_id = ?", run.id):
        approval.change(status="cancelled", decided_at=clock.now())
        outbox.outcome(approval)
    for child in run.children():
        if not child.ended and (status == "cancelled" or not child.background):
            end(child, "cancelled", "parent")
    open_calls = Call.where("run_id = ? AND result IS NULL", run.id)
    begun = "run_id = ? AND kind IN ('tool_call', 'delegate') AND attempts > 0"
    begun_ids = {step.input["call"] for step in Step.where(begun, run.id)} if open_calls else set()
    for call in open_calls:
        _close_cut_call(run, call, _CUT_SHORT[status], began=call.id in begun_ids)


def _close_cut_call(run: Run, call: Call, because: str, began: bool) -> None:
    if began and call.writes:
        text = (
            f"Stopped while it ran, because {because}: outcome unknown. Check before repeating it."
        )
        call.change(status="unknown", result=text + script_calls.abandon(call))
    elif began:
        call.change(status="cancelled", result=f"Stopped before it finished, because {because}.")
    else:
        call.change(status="cancelled", result=f"Not run, because {because}.")
    if began and call.tool == "shell_run":
        # The step makes sure of it. The callback makes it prompt, even with no server running.
        queue_step("stop_command", run, key=call.key)
        after_commit(Command(call.key).try_to_stop)
