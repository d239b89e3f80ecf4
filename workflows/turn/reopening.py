"""Taking up a run that has ended: from its failed step, or past the limit that halted it."""

from crew.base import clock
from crew.base.errors import Conflict, NeedsConfirmation, Superseded
from crew.db.enums import CallStatus, MessageRole, RunStatus
from crew.db.tables import Call, Message, Run
from crew.text import t
from tasks import control
from tasks.table import UNINDEXED_ID, Step
from workflows.runs import children, lifecycle, limits
from workflows.runs.queries import call_of, calls_made_by
from workflows.seams import CoreStep, kind_of, kind_of_step, program_of
from workflows.turn import rounds


def require_reopenable(run: Run) -> None:
    if obstacle := lifecycle.obstacle_to_reopening(run):
        if top := children.continued_by(run):
            raise Superseded(t("It goes on when {run} is continued.", run=top.ref))
        raise Superseded(
            t("{run} is superseded: {why}. Ask again in a new message.", run=run.ref, why=obstacle)
        )
    if not run.ended:
        raise Conflict(t("{run} is still at work. Wait for it to end, or cancel it.", run=run.ref))


def require_confirmation(what: str, confirm: bool) -> None:
    if not confirm:
        raise NeedsConfirmation(
            t(
                "The outcome of {what} is unknown, so repeating it may do it twice. Check first, "
                'then retry with --confirm, or "confirm": true in the API.',
                what=what,
            )
        )


def reopen(run: Run) -> None:
    cleared = dict.fromkeys(("reason", "detail", "reply", "ended_at", "route", "last_call"))
    run.change(status=RunStatus.RUNNING, holds_conversation=True, reopened_at=clock.now())
    run.change(repeats=0, pruned=False, dismissed=False, **cleared)
    kind_of(run).on_reopen(run)


def go_past_halt(run: Run, steps: int | None = None, usd: float | None = None) -> None:
    if program := program_of(run):
        program.resume(run, usd)
        return
    reopen(run)
    limits.grant_more(run, steps, usd)
    rounds.go_on_after_limit(run)


def go_past_failure(run: Run, failed: Step) -> None:
    """For a step that is no tool call."""
    reopen(run)
    if failed.kind == CoreStep.MODEL_CALL and rounds.reopen_calls(run):
        failed.change(needs_attention=False)
    else:
        control.reopen(failed)


def go_on_from(step: Step, run: Run, confirm: bool) -> None:
    call = call_of(step)
    if call and call.cannot_wait:
        raise Conflict(
            t("{step} was a script's call, which cannot be repeated alone.", step=step.ref)
        )
    if call is None and any(each.writes for each in calls_made_by(step.id)):
        require_confirmation(t("running this script again from its first line"), confirm)
    if step.state.get("repeated") if call else _has_gone_on(run, step):
        raise Superseded(
            t("{step} is superseded: its run has already gone on from it.", step=step.ref)
        )
    require_reopenable(run)
    if call is None:
        go_past_failure(run, step)
        return
    reopen(run)
    if call.status == CallStatus.UNKNOWN:
        require_confirmation(t("this {tool} call", tool=call.tool), confirm)
    step.change(needs_attention=False, state={**step.state, "repeated": True})
    _repeat(run, call)


def _has_gone_on(run: Run, step: Step) -> bool:
    def is_progress(later: Step) -> bool:
        call = call_of(later)
        return not (kind_of_step(later).follows_run or (call and call.caller_id))

    own = Step.run_id == run.id, Step.line.is_null()
    return any(map(is_progress, Step.select().where(*own, step.id < UNINDEXED_ID)))


def _repeat(run: Run, call: Call) -> None:
    """The model has seen the result, so a repeated call is a new one with the same arguments."""
    run.add_message(MessageRole.USER, f"[Crew] The owner asked to repeat the {call.tool} call.")
    asked = Message.load(call.message_id)
    message = run.add_message(
        MessageRole.ASSISTANT, "", route=asked.route, reasoning=asked.reasoning
    )
    same = ("tool", "arguments", "extra", "effect", "time_limit", "approved", "shown", "step_kind")
    run.add_call(
        message, wire_id=rounds.unused_id(run), **{name: getattr(call, name) for name in same}
    )
    rounds.advance(run)
