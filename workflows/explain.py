"""Why a turn is where it is: what it waits for, since when, and what would move it."""

from dataclasses import dataclass
from itertools import chain

from crew import schedules
from crew.base import clock
from crew.base.secrets import redact
from crew.config.settings import local_time
from crew.db.tables import Approval, Call, Flow, Run, Schedule
from crew.text import duration, excerpt, money, t
from tasks import control
from tasks.inspection import UNTAKEN_SECONDS
from tasks.lock import home_lock
from tasks.steps import uncommitted
from tasks.table import ALONE, Step
from workflows import limits, runs


@dataclass(frozen=True)
class Explanation:
    state: str
    move: str = ""  # For the terminal and the API. The page shows `actions` as buttons instead.
    actions: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.state} {self.move}".strip()


def explain_step(step: Step) -> Explanation:
    """For a step that is unfinished or failed."""
    run = Run.load(step.run_id) if step.run_id and not step.line else None
    if step.status == "failed":
        return _failed(step, run)
    if run and run.status == "queued":
        return _in_line(run)
    attended = home_lock.is_attended(step.scope)
    if step.status == "waiting" and (step.due_at is None or step.due_at > clock.now()):
        parked = _parked(step)
    elif not attended:
        parked = _unattended(step)
    else:
        parked = _running(step) if step.status == "running" else _due(step)
    start = "" if attended else " `crew serve` must be running for it to go on."
    stop = f" `crew cancel {run.ref}` stops the turn." if run and not run.ended else ""
    move = f"{parked.move}{start}{stop}".strip()
    return Explanation(parked.state, move, (*parked.actions, *(["cancel"] if stop else [])))


def telling_steps(run: Run) -> list[Step]:
    """A run's unfinished steps. Those that wait for calls of their own come last."""
    return sorted(control.unfinished_steps(run.id), key=lambda step: "calls" in step.state)


def explain_run(run: Run) -> Explanation:
    open_steps = [] if run.ended else telling_steps(run)
    return explain_step(open_steps[0]) if open_steps else explain_ending(run)


def explain_ending(run: Run) -> Explanation:
    if run.reason == "human_review":
        move = (
            f"`crew flow resume {run.ref}` grants another attempt, `--artifact FILE` puts in your "
            f"own version, and `crew cancel {run.ref}` stops it."
        )
        return Explanation(t("It needs your review. {why}", why=run.detail), move, ("resume",))
    if run.status == "halted":
        state = _halt(run)
        if runs.obstacle_to_reopening(run):
            return Explanation(state)
        return Explanation(state, f"`crew resume {run.ref}` continues it.", ("resume",))
    if run.status == "failed":
        failed = runs.failed_step(run)
        return _failed(failed, run, timed=False) if failed else Explanation(run.detail or "")
    if run.status != "cancelled":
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


def _unknown_calls(run: Run) -> list[Call]:
    mine = "conversation_id = ? AND run_id = ? AND status = 'unknown'"
    theirs = (_unknown_calls(child) for child in run.children() if child.status == "cancelled")
    return [*Call.where(mine, run.conversation_id, run.id), *chain(*theirs)]


def _halt(run: Run) -> str:
    if Flow.of(run) and run.detail != "daily_cost_cap_usd" and not limits.run_cap_is_spent(run):
        return t("Halted because one of its roles reached a limit ({limit}).", limit=run.detail)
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
    call = runs.call_of(step)
    unknown = call is not None and call.status == "unknown"
    if call and unknown:
        state = t(
            "{call} was cut off {time} ago: outcome unknown. Check what it did.",
            call=describe_call(call),
            time=_since(step.ended_at),
        )
    elif timed:
        state = t("Failed {time} ago. {error}", time=_since(step.ended_at), error=step.error)
    else:
        state = t("Failed. {error}", error=step.error)
    moves = {}
    is_spent = "repeated" in step.state or (call and call.is_scripts)
    if not run or (run.ended and not runs.obstacle_to_reopening(run) and not is_spent):
        flag = " --confirm` repeats it." if unknown else "` goes on from this step."
        command = f"flow resume {run.ref}" if run and Flow.of(run) else f"retry {step.ref}"
        moves["repeat" if unknown else "retry"] = f"`crew {command}{flag}"
    if step.needs_attention:
        moves["dismiss"] = f"`crew cancel {step.ref}` dismisses it."
    return Explanation(state, " ".join(moves.values()), tuple(moves))


def _in_line(run: Run) -> Explanation:
    ahead = runs.holder_of(run.conversation_id)
    state = t(
        "Queued for {time} behind run {run} in the same conversation.",
        time=_since(run.created_at),
        run=ahead.ref if ahead else "",
    )
    return Explanation(
        state, f"It starts when that ends; `crew cancel {run.ref}` drops it.", ("cancel",)
    )


def _parked(step: Step) -> Explanation:
    since, call = _since(step.created_at), runs.call_of(step)
    if step.cause == "retry":
        state = t(
            "Waiting {time} so far for {what}; attempt {n} is in {delay}. {error}",
            time=since,
            what=_awaited(step),
            n=step.attempts + 1,
            delay=duration((step.due_at or 0) - clock.now()),
            error=step.error,
        )
        if step.line:
            move = f"`crew retry {step.ref}` tries now, and `crew cancel {step.ref}` gives it up."
            return Explanation(state, move, ("run_now", "dismiss"))
        return Explanation(state, f"`crew retry {step.ref}` tries now.", ("run_now",))
    if step.kind in ("sleep", "schedule_fire"):
        return _for_its_time(step)
    if step.line:
        return Explanation(
            t("Waiting {time} so far behind an earlier message of its chat.", time=since)
        )
    if call and (approval := Approval.first("step_id = ?", step.id)):
        return _for_owner(approval, call)
    if "child" in step.state:
        child = Run.load(step.state["child"])
        state = t(
            "Waiting {time} so far for {agent} to finish run {run}.",
            time=since,
            agent=child.agent,
            run=child.ref,
        )
        return Explanation(state, f"`crew show {child.ref}` says how that stands.")
    if call:
        state = t("Waiting {time} so far for {call} to end.", time=since, call=describe_call(call))
        return Explanation(state)
    return Explanation(t("Waiting {time} so far for {what}.", time=since, what=_awaited(step)))


def _for_its_time(step: Step) -> Explanation:
    due = step.due_at or 0
    times = {"time": local_time(due), "left": duration(due - clock.now())}
    if step.kind == "sleep":
        state = t(
            "Asleep for {since} so far, until {time}, in {left}.",
            since=_since(step.created_at),
            **times,
        )
        return Explanation(state, f"`crew retry {step.ref}` wakes it now.", ("wake",))
    schedule = Schedule.load(step.input["schedule"])
    state = t(
        "The schedule “{name}” is next due at {time}, in {left}.",
        name=schedules.title_of(schedule),
        **times,
    )
    return Explanation(state, f"`crew schedule run {schedule.ref}` runs it now.")


def _for_owner(approval: Approval, call: Call) -> Explanation:
    times = {
        "time": _since(approval.created_at),
        "left": duration(approval.expires_at - clock.now()),
    }
    if approval.cause == "question":
        state = t(
            "Waiting {time} so far for your answer to “{question}”; {left} left.",
            question=excerpt(redact(call.arguments["question"])),
            **times,
        )
        return Explanation(
            state, f"`crew approve {approval.ref} --answer TEXT` answers.", ("decide",)
        )
    state = t(
        "Waiting {time} so far for your approval of {call}; {left} left.",
        call=describe_call(call),
        **times,
    )
    move = f"`crew approve {approval.ref}` or `crew deny {approval.ref}` decides."
    return Explanation(state, move, ("decide",))


def _unattended(step: Step) -> Explanation:
    """Only the terminal shows this, since the page needs a server."""
    since = _since(step.due_at or step.claimed_at)
    state = f"Due for {since}"
    if step.status == "running":
        state = f"Begun {since} ago and cut off"
    elif step.status == "waiting" and step.kind == "approval_wait":
        state = f"Its approval expired {since} ago"
    holder = home_lock.holder()
    other = f" `crew {holder.command}` (pid {holder.pid}) runs only its own turn." if holder else ""
    return Explanation(f"{state}, and no server is running.{other}")


def _awaited(step: Step) -> str:
    if call := runs.call_of(step):
        words = describe_call(call)
        return t("a hook on {call}", call=words) if step.kind.startswith("hook_") else words
    if "role" in step.input:
        return t("the role {role}", role=step.input["role"])
    return {
        "flow_publish": t("publishing"),
        "model_call": t("the model"),
        "schedule_script": t("its script"),
        "memory_upkeep": t("the model"),
        "summarise": t("a summary of the earlier conversation"),
        "deliver": "Telegram",
        "telegram_media": t("the files of the message"),
    }.get(step.kind, step.kind)


def _running(step: Step) -> Explanation:
    what, since = _awaited(step), _since(step.claimed_at)
    if why := uncommitted.get(step.id):
        return Explanation(t("Its result waits to be saved. {why}", why=why))
    if step.time_limit and clock.now() > (step.claimed_at or 0) + step.time_limit:
        state = t("Waiting {time} so far for {what}, past its deadline.", time=since, what=what)
        return Explanation(state, "Restarting `crew serve` releases it.")
    return Explanation(t("Working: {what} has been at it for {time}.", what=what, time=since))


def _due(step: Step) -> Explanation:
    since = _since(step.due_at)
    if step.lane == ALONE:
        return Explanation(t("Cut by {n} crashes, so it waits to run alone.", n=step.cuts))
    late = clock.now() - (step.due_at or 0) > UNTAKEN_SECONDS
    move = "If every worker stays busy, raise `workers` in config.yaml and restart." if late else ""
    return Explanation(t("Waiting {time} so far for a free worker.", time=since), move)


def describe_call(call: Call) -> str:
    subject = call_subject(call, 60)
    return f"{call.tool} “{subject}”" if subject else call.tool


def call_subject(call: Call, length: int) -> str:
    """The argument that best says what a call is about."""
    telling = (call.arguments.get(name) for name in ("command", "task", "pattern", "path"))
    texts = (value for value in (*telling, *call.arguments.values()) if isinstance(value, str))
    return excerpt(redact(next(texts, "")), length)


def _since(moment: float | None) -> str:
    return duration(clock.now() - (moment or clock.now()))
