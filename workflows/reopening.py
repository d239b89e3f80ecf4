"""Taking up a turn that has ended: from its failed step, or past the limit that halted it."""

from crew.base.errors import Conflict, NeedsConfirmation, Superseded
from crew.db.tables import Call, Message, Run
from crew.text import t
from tasks import control
from tasks.table import Step
from workflows import limits, rounds, runs


def require_reopenable(run: Run) -> None:
    if obstacle := runs.obstacle_to_reopening(run):
        raise Superseded(
            t("{run} is superseded: {why}. Ask again in a new message.", run=run.ref, why=obstacle)
        )
    if not run.ended:
        raise Conflict(t("{run} is still at work. Wait for it to end, or cancel it.", run=run.ref))


def require_confirmation(what: str, confirm: bool) -> None:
    if not confirm:
        raise NeedsConfirmation(
            f"The outcome of {what} is unknown, so repeating it may do it twice. "
            'Check first, then retry with --confirm, or "confirm": true in the API.'
        )


def reopen(run: Run) -> None:
    cleared = dict.fromkeys(("reason", "detail", "reply", "ended_at", "route", "last_call"))
    run.change(status="running", holds_conversation=True, repeats=0, pruned=False, **cleared)


def go_past_halt(run: Run, steps: int | None = None, usd: float | None = None) -> None:
    reopen(run)
    limits.grant_more(run, steps, usd)
    rounds.next_round(run)


def go_on_from(step: Step, run: Run, confirm: bool) -> None:
    call = runs.call_of(step)
    later = Step.where("run_id = ? AND id > ? AND line IS NULL", run.id, step.id)
    went_on = step.state.get("repeated") if call else any(map(_is_progress, later))
    if call and call.is_scripts:
        raise Conflict(f"{step.ref} was a script's call, which cannot be repeated alone.")
    if step.kind == "schedule_script" and Call.first("caller_id = ? AND effect != 'none'", step.id):
        require_confirmation("running this script again from its first line", confirm)
    if went_on:
        raise Superseded(f"{step.ref} is superseded: its run has already gone on from it.")
    require_reopenable(run)
    reopen(run)
    if call is None:
        control.reopen(step)
        return
    if call.status == "unknown":
        require_confirmation(f"this {call.tool} call", confirm)
    step.change(needs_attention=False, state={**step.state, "repeated": True})
    _repeat(run, call)


def _is_progress(step: Step) -> bool:
    call = runs.call_of(step)
    return step.kind not in runs.AFTER_THE_RUN and not (call and call.caller_id)


def _repeat(run: Run, call: Call) -> None:
    """The history only grows, so a repeated call is a new call with the same arguments."""
    run.add_message("user", f"[Crew] The owner asked to repeat the {call.tool} call.")
    asked = Message.load(call.message_id)
    message = run.add_message("assistant", "", route=asked.route, reasoning=asked.reasoning)
    same = {
        name: getattr(call, name)
        for name in ("tool", "arguments", "extra", "effect", "time_limit", "approved")
    }
    run.add_call(message, wire_id=rounds.unused_id(run), **same)
    rounds.advance(run)
