"""Why a turn is where it is: what it waits for, since when, and what would move it."""

from itertools import chain

from crew.base import clock
from crew.base.secrets import redact
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import database, is_locked
from crew.db.enums import CallStatus, RunStatus
from crew.db.tables import Call, Run
from crew.text import duration, excerpt, money, since, t
from tasks import control
from tasks.inspection import UNTAKEN_SECONDS, step_that_runs_alone
from tasks.lock import home_lock
from tasks.steps import uncommitted
from tasks.table import Cause, Lane, Step, StepStatus
from workflows.runs import children, lifecycle, limits
from workflows.runs.naming import call_words, uses_words
from workflows.runs.queries import call_of, failed_step, holder_of
from workflows.seams import Action, CoreStep, Explanation, kind_of_step, program_of

PROMPT_SECONDS = 1


def explain_step(step: Step) -> Explanation:
    """For a step that is unfinished or failed."""
    run = Run.load(step.run_id) if step.run_id and not step.line else None
    if step.status == StepStatus.FAILED:
        return _failed(step, run)
    if run and run.status == RunStatus.QUEUED:
        return _in_line(run)
    attended = home_lock.is_attended(step.scope)
    if step.status == StepStatus.WAITING and (step.due_at is None or step.due_at > clock.now()):
        parked = _parked(step)
    elif not attended:
        parked = _unattended(step)
    elif _is_locked_out(step):
        parked = Explanation(
            t("Another program has locked the database, crew.db. This goes on when it lets go.")
        )
    else:
        parked = _running(step) if step.status == StepStatus.RUNNING else _due(step)
    start = "" if attended else " `crew serve` must be running for it to go on."
    stop = f" `crew cancel {run.ref}` stops the turn." if run and not run.ended else ""
    move = f"{parked.move}{start}{stop}".strip()
    return Explanation(parked.state, move, (*parked.actions, *([Action.CANCEL] if stop else [])))


def telling_steps(run: Run) -> list[Step]:
    """A run's unfinished steps. Those that wait for calls of their own come last."""
    return sorted(control.unfinished_steps(run.id), key=lambda step: "calls" in step.state)


def acting_step(run: Run) -> Step | None:
    """The step that the buttons of the run's explanation act on."""
    return failed_step(run) if run.ended else next(iter(telling_steps(run)), None)


def explain_run(run: Run) -> Explanation:
    open_steps = [] if run.ended else telling_steps(run)
    return explain_step(open_steps[0]) if open_steps else explain_ending(run)


def explain_ending(run: Run) -> Explanation:
    if run.status == RunStatus.HALTED:
        return _halted(run)
    if run.status == RunStatus.FAILED:
        failed = failed_step(run)
        return _failed(failed, run, timed=False) if failed else Explanation(run.detail or "")
    if run.status != RunStatus.CANCELLED:
        return Explanation("")
    by_parent = run.reason == "parent"
    said = [
        t("Cancelled, because its parent was stopped.")
        if by_parent
        else t("Cancelled by the owner.")
    ]
    for call in _unknown_calls(run)[:3]:
        said.append(
            t("{call} was stopped while it ran: outcome unknown.", call=describe_call(call))
        )
    return Explanation(" ".join(said))


@compiled.rows
def _own_unknown_calls(conversation_id: int, run_id: int) -> Query[Call]:
    own = Call.conversation_id == conversation_id, Call.run_id == run_id
    return Call.select().where(*own, Call.status == CallStatus.UNKNOWN).order_by(Call.id)


def _unknown_calls(run: Run) -> list[Call]:
    theirs = (
        _unknown_calls(child) for child in run.children() if child.status == RunStatus.CANCELLED
    )
    return [*_own_unknown_calls(run.conversation_id, run.id), *chain(*theirs)]


def _halted(run: Run) -> Explanation:
    program = program_of(run)
    own = program.explain_halt(run) if program else None
    state = own.state if own else _limit_reached(run)
    if not lifecycle.obstacle_to_reopening(run):
        state = f"{state} {limits.daily_cap_warning(run)}".strip()
        move = (own and own.move) or f"`crew resume {run.ref}` continues it."
        return Explanation(state, move, (Action.RESUME,))
    if top := children.continued_by(run):
        state += " " + t("It goes on when {run} is continued.", run=top.ref)
    return Explanation(state, f"`crew resume {top.ref}` continues it." if top else "")


def _limit_reached(run: Run) -> str:
    if run.detail == "max_steps":
        return t("Halted at its limit of {n} model calls (max_steps).", n=run.max_steps)
    if run.detail == "loop":
        return t("Halted in a loop: the same tool call came {n} times in a row.", n=limits.HALT_AT)
    if run.detail == "daily_cost_cap_usd":
        return t("Halted because the day's budget is spent (daily_cost_cap_usd).")
    payer = next(filter(limits.run_cap_is_spent, run.payers()), run)
    return t(
        "Halted because the turn's budget is spent: {spent} of {cap} (cost_cap_usd).",
        spent=money(payer.cost),
        cap=money(payer.cost_cap),
    )


def _failed(step: Step, run: Run | None, timed: bool = True) -> Explanation:
    call = call_of(step)
    unknown = call is not None and call.status == CallStatus.UNKNOWN
    if call and unknown:
        state = t(
            "{call} was cut off {time} ago: outcome unknown. Check what it did.",
            call=describe_call(call),
            time=since(step.ended_at),
        )
    elif timed:
        state = t("Failed {time} ago. {error}", time=since(step.ended_at), error=step.error)
    else:
        state = t("Failed. {error}", error=step.error)
    moves = {}
    is_passed = call and call.caller_id and run and run.status == RunStatus.DONE
    is_spent = "repeated" in step.state or is_passed or (call and call.cannot_wait)
    unknown = unknown or step.output.get("may_repeat", False)
    if not run or (run.ended and not lifecycle.obstacle_to_reopening(run) and not is_spent):
        flag = " --confirm` repeats it." if unknown else "` goes on from this step."
        program = program_of(run) if run else None
        command = program.retry_command(run) if run and program else f"crew retry {step.ref}"
        flag = flag if unknown or not step.output.get("starts_again") else "` starts it again."
        moves[Action.REPEAT if unknown else Action.RETRY] = f"`{command}{flag}"
    if step.needs_attention:
        moves[Action.DISMISS] = f"`crew cancel {step.ref}` dismisses it."
    return Explanation(state, " ".join(moves.values()), tuple(moves))


def _in_line(run: Run) -> Explanation:
    ahead = holder_of(run.conversation_id)
    state = t(
        "Queued for {time} behind run {run} in the same conversation.",
        time=since(run.created_at),
        run=ahead.ref if ahead else "",
    )
    return Explanation(
        state, f"It starts when that ends; `crew cancel {run.ref}` drops it.", (Action.CANCEL,)
    )


def _parked(step: Step) -> Explanation:
    waited = since(step.created_at)
    if step.is_blocked:
        state = t(
            "Stuck for {time}. {error} It goes on from this step when you retry it, or once the "
            "key changes.",
            time=waited,
            error=step.error,
        )
        return Explanation(state, f"`crew retry {step.ref}` tries now.", (Action.RETRY,))
    if step.cause == Cause.RETRY:
        state = t(
            "Waiting {time} so far for {what}; attempt {n} is in {delay}. {error}",
            time=waited,
            what=_awaited(step),
            n=step.attempts + 1,
            delay=duration((step.due_at or 0) - clock.now()),
            error=step.error,
        )
        if step.line:
            move = f"`crew retry {step.ref}` tries now, and `crew cancel {step.ref}` gives it up."
            return Explanation(state, move, (Action.RUN_NOW, Action.DISMISS))
        return Explanation(state, f"`crew retry {step.ref}` tries now.", (Action.RUN_NOW,))
    if step.line:
        return Explanation(
            t("Waiting {time} so far behind an earlier message of its chat.", time=waited)
        )
    if (explain := kind_of_step(step).explain) and (own := explain(step)):
        return own
    if call := call_of(step):
        state = t("Waiting {time} so far for {call} to end.", time=waited, call=describe_call(call))
        return Explanation(state)
    return Explanation(t("Waiting {time} so far for {what}.", time=waited, what=_awaited(step)))


def _is_locked_out(step: Step) -> bool:
    is_slow = clock.now() - (step.due_at or step.claimed_at or 0) > PROMPT_SECONDS
    return is_slow and not database.in_transaction() and is_locked()


def _unattended(step: Step) -> Explanation:
    """Only the terminal shows this, since the page needs a server."""
    waited = since(step.due_at or step.claimed_at)
    state = f"Due for {waited}"
    if step.status == StepStatus.RUNNING:
        state = f"Begun {waited} ago and cut off"
    elif step.status == StepStatus.WAITING and step.kind == CoreStep.APPROVAL_WAIT:
        state = f"Its approval expired {waited} ago"
    holder = home_lock.holder()
    other = f" `crew {holder.command}` (pid {holder.pid}) runs only its own turn." if holder else ""
    return Explanation(f"{state}, and no server is running.{other}")


def _awaited(step: Step) -> str:
    if waits_for := kind_of_step(step).waits_for:
        return waits_for(step)
    return describe_call(call) if (call := call_of(step)) else step.kind


def _running(step: Step) -> Explanation:
    what, waited = _awaited(step), since(step.claimed_at)
    if why := uncommitted.get(step.id):
        return Explanation(t("Its result waits to be saved. {why}", why=why))
    if step.time_limit and clock.now() > (step.claimed_at or 0) + step.time_limit:
        state = t("Waiting {time} so far for {what}, past its deadline.", time=waited, what=what)
        return Explanation(state, "Restarting `crew serve` releases it.")
    return Explanation(t("Working: {what} has been at it for {time}.", what=what, time=waited))


def _due(step: Step) -> Explanation:
    waited = since(step.due_at)
    if step.lane == Lane.ALONE:
        return Explanation(t("Cut by {n} crashes, so it waits to run alone.", n=step.cuts))
    if step.lane == Lane.SLOW and (alone := step_that_runs_alone()):
        state = t(
            "Waiting {time} so far for step {step} of run {run}, which runs alone because the "
            "server died {n} times during it.",
            time=waited,
            step=alone.ref,
            run=Run.ref_of(alone.run_id),
            n=alone.cuts,
        )
        return Explanation(state, f"`crew cancel {Run.ref_of(alone.run_id)}` lets the rest go on.")
    late = clock.now() - (step.due_at or 0) > UNTAKEN_SECONDS
    move = "If every worker stays busy, raise `workers` in config.yaml and restart." if late else ""
    return Explanation(t("Waiting {time} so far for a free worker.", time=waited), move)


def describe_call(call: Call) -> str:
    if uses_words.get():
        return f"“{call_words(call)}”"
    subject = call_subject(call, 60)
    return f"{call.tool} “{subject}”" if subject else call.tool


def call_subject(call: Call, length: int) -> str:
    """The argument that best says what a call is about."""
    telling = (call.arguments.get(name) for name in ("command", "task", "pattern", "path"))
    texts = (value for value in (*telling, *call.arguments.values()) if isinstance(value, str))
    return excerpt(redact(next(texts, "")), length)
