"""Carrying out one tool call: the gate once more, then the tool, then whatever it asks for."""

import logging
from functools import partial

from crew import agents, gate
from crew.base.errors import CrewError, CutOff, ToolError
from crew.db.tables import Call, Run
from crew.models.reply import Reply
from crew.tools.base import Tool
from crew.tools.context import ToolContext
from crew.tools.requests import (
    AskModel,
    AskOwner,
    Result,
    RunCommand,
    RunScript,
    StartChild,
    StartFlow,
)
from tasks.steps import Commit, Fail
from tasks.table import Step
from workflows import acts, approvals, children, commands, rounds, scripts
from workflows.metering import ask_aside
from workflows.results import give_result

log = logging.getLogger(__name__)


def carry_out(step: Step, call: Call) -> Commit:
    if step.cause == "overdue":
        return _give_up(step, call, f"This call timed out after {call.time_limit:g} s")
    if step.was_cut and call.effect == "once":
        return _give_up(step, call, "Crew stopped while this call ran")

    run = Run.load(call.run_id)
    try:
        agent = agents.agent_in(run)
    except CrewError as error:
        return partial(rounds.hold_back, call, gate.Refuse(str(error)))
    # Files and settings may have changed while the call waited.
    verdict = gate.judge(run, agent, call.tool, call.arguments, call.screening)
    if isinstance(verdict, gate.Screen):  # The hook is newer than the call.
        return partial(rounds.screen_again, call)
    if isinstance(verdict, gate.Refuse) or (isinstance(verdict, gate.Ask) and not call.approved):
        return partial(rounds.hold_back, call, verdict)

    try:
        return _invoke(step, call, verdict.tool, ToolContext(agent, run, call.key))
    except CutOff as error:
        return _give_up(step, call, str(error))
    except (ToolError, CrewError) as error:
        return give_result(step, call, "error", f"Error: {error}")
    except BaseException as error:  # Such as SystemExit, or asyncio's CancelledError.
        log.warning("The tool %s raised an error in step %s", call.tool, step.ref, exc_info=error)
        return give_result(step, call, "error", f"Error: {type(error).__name__}: {error}")


def _invoke(step: Step, call: Call, tool: Tool, context: ToolContext) -> Commit:
    match tool.invoke(context, call.arguments):
        case Result(text, write):
            return give_result(step, call, "ok", text, write)
        case RunCommand() as command:
            return commands.start(step, call, command)
        case StartChild() as task:
            return children.start(step, call, context, task)
        case StartFlow() as request:
            return children.start_flow(step, context, request)
        case AskModel() as question:
            return _ask_model(step, call, context.run, question)
        case RunScript(code):
            return scripts.carry_on(step, code, partial(_script_ended, step, call))
        case AskOwner():
            return partial(approvals.request, call, "question")
        case request:
            return acts.carry_out(step, call, request)


def _script_ended(step: Step, call: Call, ending: scripts.Ending) -> Commit:
    return give_result(step, call, "error" if ending.fault else "ok", ending.report)


def _ask_model(step: Step, call: Call, run: Run, request: AskModel) -> Commit:
    match ask_aside(step, run, request.routes, request.content, request.schema):
        case Reply(text=text):
            return give_result(step, call, "ok", request.finish(text.strip()))
        case Fail(why) if request.otherwise:
            return give_result(step, call, "ok", request.otherwise(why))
        case Fail(why):
            raise ToolError(why)
        case retry:
            return lambda: retry


def _give_up(step: Step, call: Call, cause: str) -> Commit:
    if not call.writes:
        return give_result(step, call, "error", f"Error: {cause}.")
    text = f"{cause}: outcome unknown. It was not run again. Check what it did before repeating it."
    return give_result(step, call, "unknown", text)
