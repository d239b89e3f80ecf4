"""One tool call: the gate once more, then the tool, then its result on the way into the history."""

import logging
from dataclasses import replace
from functools import partial
from typing import cast

from crew import agents
from crew.base import clock
from crew.base.backoff import backoff
from crew.base.errors import CrewError, CutOff, ToolError, Unavailable
from crew.base.files import storable
from crew.base.secrets import redact
from crew.config.settings import config, owners_language
from crew.db.enums import CallStatus, Effect
from crew.db.tables import Call, Output, Run
from crew.text import excerpt, in_english, t
from crew.tools import gate
from crew.tools.base import Tool
from crew.tools.context import ToolContext
from crew.tools.results import Result, shorten, within_storage_limit
from tasks.steps import Commit, Fail, Outcome, Retry
from tasks.table import Lane, Step
from workflows.channels import outbox
from workflows.model import setbacks
from workflows.runs import previews
from workflows.runs.explain import describe_call
from workflows.seams import Request, StepKind, engine, equipment_of, queue_step, request_of, step
from workflows.seams.witnesses import Observer
from workflows.turn import rounds

log = logging.getLogger(__name__)

MOST_TRIES = 16  # Of a server that is down: about ten minutes.
_CHANGED_MEANWHILE = (
    "The file or its folder changed while this waited for approval. "
    "Read it again, and redo your change on what is there now."
)


def run_call(step: Step) -> Commit:
    """Runs the tool. If that returns a request which parks the step, it is taken up again here."""
    return in_english()(_run_call(step))  # Its commit too writes to the model.


@in_english()
def _run_call(step: Step) -> Commit:
    call = Call.load(step.input["call"])
    request = request_of(call.tool)
    if request and (under_way := request.take_up(step, call)):
        return under_way
    if step.is_overdue:
        return _give_up(step, call, f"This call timed out after {call.time_limit:g} s")
    if step.was_cut and call.effect == Effect.ONCE:
        return _give_up(step, call, "Crew stopped while this call ran")

    run = Run.load(call.run_id)
    try:
        agent = agents.agent_in(run)
    except CrewError as error:
        return partial(rounds.hold_back, call, gate.Refuse(str(error)))
    # Files and settings may have changed while the call waited.
    verdict = equipment_of(agent).judge(
        run, call.tool, call.arguments, call.screening, call.made_in
    )
    if isinstance(verdict, gate.Allow | gate.Ask) and (why := _change_while_it_waited(call)):
        verdict = gate.Refuse(why)
    elif isinstance(verdict, gate.Allow) or (isinstance(verdict, gate.Ask) and call.approved):
        return _invoke(step, call, verdict.tool, previews.context_of(call, run, agent))
    return partial(rounds.follow_verdict, call, verdict)


@step(Lane.SLOW)
def tool_call(step: Step) -> Commit:
    return run_call(step)


def bar(call: Call, why: str) -> None:
    """Inside a commit. If it has not run yet, it is refused when its turn comes."""
    if call.status in (CallStatus.READY, CallStatus.OPEN):
        call.change(data=call.data | {"barred": why})


def _change_while_it_waited(call: Call) -> str | None:
    if why := call.data.get("barred"):
        return str(why)
    if not (call.approved and call.shown):
        return None
    preview = previews.of(call)  # An attempt that was cut may have made the change already.
    is_as_shown = preview.mark == call.shown or preview.changes_nothing
    return None if is_as_shown else preview.obstacle or _CHANGED_MEANWHILE


def _invoke(step: Step, call: Call, tool: Tool, context: ToolContext) -> Commit:
    try:
        if call.writes:
            with step.off_the_clock():
                for witness in engine().witnesses:
                    witness.before(call, tool, context)
                for observer in equipment_of(context.agent).observers:
                    observer.before(call, tool, context)
            if not step.still_holds(Step.load(step.id)):  # It was cancelled meanwhile.
                return lambda: None
        returned = tool.invoke(context, call.arguments)
        if isinstance(returned, Result):
            return give_result(step, call, returned)
        return cast(Request, returned).carry_out(step, call, context)
    except Unavailable as error:
        return retry_later(step, error) or give_result(step, call, Result.error(error))
    except CutOff as error:
        return _give_up(step, call, str(error), tool.source)
    except (ToolError, CrewError) as error:
        return give_result(step, call, Result.error(error, tool.source))
    except BaseException as error:  # Such as SystemExit, or asyncio's CancelledError.
        log.warning("The tool %s raised an error in step %s", call.tool, step.ref, exc_info=error)
        failure = Result.error(f"{type(error).__name__}: {error}", tool.source)
        return give_result(step, call, failure)


def retry_later(step: Step, error: Unavailable) -> Commit | None:
    """None once it has been tried for long enough. The model should then go on without it."""
    failures = step.state["outages"] = step.state.get("outages", 0) + 1
    if failures >= MOST_TRIES:
        return None
    with owners_language():
        why = storable(redact(str(error)))
    return partial(setbacks.report, step, Retry(clock.now() + backoff(failures), why))


def _give_up(step: Step, call: Call, cause: str, source: str | None = None) -> Commit:
    if not call.writes:
        return give_result(step, call, Result.error(f"{cause}.", source))
    text = f"{cause}: outcome unknown. It was not run again. Check what it did before repeating it."
    return give_result(step, call, Result(text, CallStatus.UNKNOWN, source=source))


def give_result(step: Step, call: Call, result: Result) -> Commit:
    """Makes the result storable, masks it and caps it. The commit closes the call."""
    if call.writes:
        with step.off_the_clock():
            for witness in engine().witnesses:
                witness.after(call)
    if not result.text:
        result = replace(result, text="(no output)", data=result.data | {"is_empty": True})
    whole = within_storage_limit(redact(storable(result.text)))
    limit, follow_up, observers = _settings_for(call)
    observed = [each.on_result(call, replace(result, text=whole)) for each in observers]
    shown = shorten(whole, limit, call.wire_id, result.if_cut, result.end_matters)
    data = result.data | {"is_cut": True} if shown != whole else result.data
    fields = {"data": data, "files": result.files, "source": result.source}
    fields = redact(fields) if any(fields.values()) else {}
    # The step keeps only a line of it: all that is left if its claim has been lost.
    step.output = {"status": result.status, "summary": excerpt(whole, 120)}

    def commit() -> Outcome:
        for write in filter(None, (result.write, *observed)):
            write()
        if fields:
            call.change(**fields)
        if shown != whole:
            Output.add(id=call.id, text=whole)
        if follow_up and result.status == CallStatus.OK:  # The result is safe in that step.
            queue_step(follow_up, Run.load(call.run_id), call=call.id, result=shown)
        else:
            rounds.close_call(call, result.status, shown)
        return _report_unknown(call) if result.status == CallStatus.UNKNOWN else None

    return commit


def _settings_for(call: Call) -> tuple[int, StepKind | None, list[Observer]]:
    try:
        agent = agents.agent(Run.value("agent", call.run_id))
    except CrewError:  # The agent was removed while the call ran.
        return config().tool_output_chars, None, []
    equipment = equipment_of(agent)
    wanted = (follow_up(call.tool) for follow_up in equipment.follow_ups)
    return agent.settings.tool_output_chars, next(filter(None, wanted), None), equipment.observers


def _report_unknown(call: Call) -> Fail:
    """The turn goes on, but the owner has to hear of it."""
    with owners_language():
        words = t("{call} was stopped while it ran: outcome unknown.", call=describe_call(call))
        why = t("{tool} was cut off: outcome unknown.", tool=call.tool)
    outbox.tell(Run.load(call.run_id), words)
    return Fail(why, handled=True)
