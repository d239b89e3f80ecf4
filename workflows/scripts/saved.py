"""A saved script as a step. Unlike a model's script, it can wait: for years, as a row.

Its input holds its source, so an edit of the file changes no run that has begun. Its state has:

    pending       the calls that it is paused at
    is_gathering  whether the script gets their results as a list
    is_retried    whether those that failed are to be made again
    printed       the end of all that it has printed
    in_a_row      how many calls it has made since it last waited
"""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from crew import agents
from crew.agents import Agent
from crew.base import clock
from crew.base.secrets import redact
from crew.config.settings import local_time, owners_language
from crew.db.enums import CallStatus, RunStatus
from crew.db.tables import Call, Conversation, Run
from crew.marks import store as marks
from crew.scripts.tables import Snapshot
from crew.text import duration, since, t
from tasks import control
from tasks.steps import Commit, Fail, Outcome, Retry, Wait
from tasks.table import Lane, Step
from workflows.runs import keys, lifecycle
from workflows.runs.explain import describe_call
from workflows.runs.queries import calls_made_by
from workflows.scripts import calling, history, running
from workflows.seams import Action, Explanation, step

if TYPE_CHECKING:
    from crew.scripts.interpreter import Paused, ScriptFault

SECONDS = 120  # Between two calls.
MOST_CALLS_IN_A_ROW = 10_000
PRINTED_KEPT = 100_000


def pending_of(step: Step) -> list[Call]:
    return [Call.load(each) for each in step.state.get("pending", ())]


def _explain(step: Step) -> Explanation | None:
    if (call := next((each for each in pending_of(step) if each.result is None), None)) is None:
        return None
    own, until = call.extra.get("own"), call.data.get("until")
    about = {"name": step.input["name"], "line": call.extra["line"]}
    place = t("The script {name} is at line {line}.", **about)
    if own == "sleep":
        times = {"time": local_time(until), "left": duration(until - clock.now())}
        state = t("It sleeps until {time}, in {left}.", **times)
        return Explanation(f"{place} {state}", f"`crew retry {step.ref}` wakes it.", (Action.WAKE,))
    if own != "wait_for":
        return Explanation(f"{place} {t('It waits for {call}.', call=describe_call(call))}")
    name, waited = call.arguments["name"], since(call.data["since"])
    state = t("It has waited {time} for the signal “{name}”.", time=waited, name=name)
    end = t("It gives up at {time}.", time=local_time(until)) if until else ""
    return Explanation(f"{place} {state} {end}".strip(), f"`crew signal {name}` sends it.")


@step(
    Lane.SLOW,
    waits_for=lambda _: t("its script"),
    explain=_explain,
    wakes_early=True,
    reads_inbox=lambda _: False,
    on_cancel=lambda step: Snapshot.remove(step.id),
)
def saved_script(step: Step) -> Commit:
    if step.is_overdue:
        return partial(
            Fail, t("The script passed its limit of {n} s between two calls.", n=SECONDS)
        )
    pending = pending_of(step)
    if any(call.result is None for call in pending):
        return lambda: calling.wait_for(step, pending_of(step), is_woken=not step.was_cut)
    run = Run.load(step.run_id)
    if step.state.get("is_retried"):
        return _make_again(step, agents.agent_in(run), pending)
    return _go_on(step, run, pending)


class _Stretch(NamedTuple):
    """From one pause to the next, or to the script's end."""

    paused: "Paused | None"
    fault: "ScriptFault | None"
    printed: str
    kept: dict[str, Any]


def _go_on(step: Step, run: Run, answered: list[Call]) -> Commit:
    from crew.scripts.interpreter import Interrupted

    agent, state = agents.agent_in(run), step.state
    scope = Conversation.value("series", run.conversation_id) or f"script:{step.input['name']}"
    before = running.stored_in(scope)
    marks.add_to_conversation(run.conversation_id, marks.on(scope) if before else {})
    in_a_row = 0 if any(map(calling.has_waited, answered)) else state.get("in_a_row", 0)
    paused, fault, printed, kept = _run_stretch(step, agent, answered, before, in_a_row)
    if isinstance(fault, Interrupted) and step.attempts < 3:  # Ctrl-C reaches it too.
        return partial(Retry, clock.now() + 1, str(fault))
    printed = (state.get("printed", "") + printed)[-PRINTED_KEPT:]
    makings = _makings_for(step, agent, paused) if paused else []
    can_go_on = bool(fault) and _can_go_on_after(fault, answered)
    kept = before if can_go_on else kept  # A retry runs this stretch again.

    def commit() -> Outcome:
        if running.is_overtaken(scope, before, kept):
            return Wait(clock.now())
        running.keep(scope, before, kept)
        marks.add(scope, marks.in_run(run) if kept != before else {})  # Others load it.
        step.state = state | ({"has_stored": True} if kept != before else {})
        if fault:
            return _fail(step, str(fault), printed, answered, can_go_on)
        Snapshot.remove(step.id)
        for call in answered:
            control.take_signal(keys.result_of(call))
            running.keep_sample_of(call)
        if not paused:
            _end(step, redact(printed).rstrip())
            return None
        Snapshot.add(id=step.id, data=paused.snapshot)
        is_gathering = paused.is_own and paused.tool == "gather"
        step.state |= {"printed": printed, "in_a_row": in_a_row + 1, "is_gathering": is_gathering}
        return _park(step, [make() for make in makings])

    return commit


def _run_stretch(
    step: Step, agent: Agent, answered: list[Call], kept: dict[str, Any], in_a_row: int
) -> _Stretch:
    from crew.scripts.interpreter import Interpreter, ScriptFault

    script = Interpreter("", kept, lambda: not step.abandoned.is_set(), may_wait=True)
    source = step.input["source"]
    try:
        if snapshot := Snapshot.find(step.id):
            paused = script.resume(bytes(snapshot.data), _answer_from(answered, step.state))
        else:
            paused = script.start(source, running.tools_for(agent, source), step.input["variables"])
        if paused and in_a_row >= MOST_CALLS_IN_A_ROW:
            raise ScriptFault(
                t(
                    "It made {n} calls with no wait. Add a sleep to its loop.",
                    n=f"{MOST_CALLS_IN_A_ROW:,}",
                )
            )
    except ScriptFault as fault:
        return _Stretch(None, fault, script.printed, script.kept)
    return _Stretch(paused, None, script.printed, script.kept)


def _can_go_on_after(fault: "ScriptFault | None", calls: list[Call]) -> bool:
    """It is a call's failure that has ended it, or the interpreter's, and no fault of its own."""
    from crew.scripts.interpreter import Interrupted, Unreadable

    raised = (each for each in map(calling.answer_from, calls) if isinstance(each, Exception))
    is_a_calls = any(f"{type(each).__name__}: {str(each)[:200]}" in str(fault) for each in raised)
    return is_a_calls or isinstance(fault, Interrupted | Unreadable)


def _answer_from(calls: list[Call], state: dict[str, object]) -> object:
    answers = list(map(calling.answer_from, calls))
    failures = (each for each in answers if isinstance(each, Exception))
    return next(failures, answers) if state["is_gathering"] else answers[0]


def _makings_for(step: Step, agent: Agent, paused: "Paused") -> list[calling.Making]:
    line = paused.line_in(step.input["source"])
    if not paused.is_own:
        return [calling.of_tool(step, agent, paused.tool, paused.arguments, line)]
    if paused.tool != "gather":
        return [calling.of_own(step, paused.tool, paused.arguments, line)]
    listed = paused.arguments["calls"]
    return [calling.of_tool(step, agent, each["tool"], each["arguments"], line) for each in listed]


def _make_again(step: Step, agent: Agent, calls: list[Call]) -> Commit:
    """Only those that failed."""

    def making(call: Call) -> calling.Making:
        if call.status == CallStatus.OK:
            return lambda: call
        if "own" in call.extra:
            return calling.of_own(step, call.tool, call.arguments, call.extra["line"])
        return calling.of_tool(step, agent, call.tool, call.arguments, call.extra["line"])

    makings, state = list(map(making, calls)), step.state

    def commit() -> Outcome:
        step.state = state | {"is_retried": False, "in_a_row": 0}
        return _park(step, [make() for make in makings])

    return commit


def _park(step: Step, calls: list[Call]) -> Outcome:
    step.state["pending"] = [call.id for call in calls]
    step.change(attempts=0)  # Or the restarts of a year would make it look stuck.
    history.trim(step)
    return calling.wait_for(step, calls, is_woken=False)


def _fail(step: Step, fault: str, printed: str, calls: list[Call], can_go_on: bool) -> Fail:
    """Its snapshot and its calls stay whole, for a retry."""
    is_unknown = any(call.status == CallStatus.UNKNOWN for call in calls)
    is_refused = any(
        call.status == CallStatus.REFUSED for call in calls
    )  # The script may be wrong.
    may_repeat = is_unknown or ((is_refused or not can_go_on) and has_had_effects(step))
    step.output = {"printed": redact(printed)[-4000:], "may_repeat": may_repeat}
    step.output["starts_again"] = not can_go_on
    with owners_language():
        advice = (
            "" if can_go_on else t("Once you have mended the script, a retry starts it afresh.")
        )
    return Fail(f"{redact(fault)[:4000].rstrip('.')}. {advice}".strip())


def has_had_effects(step: Step) -> bool:
    made = (call for call in calls_made_by(step.id) if call.status != CallStatus.REFUSED)
    return any(call.writes or call.tool in ("delegate", "notify", "signal") for call in made)


def _end(step: Step, printed: str) -> None:
    run, then = Run.load(step.run_id), step.input["then"]
    step.state, step.output = (
        step.state | {"printed": "", "pending": []},
        {"printed": printed[:4000]},
    )
    if printed and then:
        run.change(program=None)
        running.hand_to_model(run, then, printed)
    else:
        lifecycle.end(run, RunStatus.DONE, reply=printed)
