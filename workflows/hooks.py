"""The steps that run the owner's hooks around a call. A hook that is cut is not run again."""

from functools import partial

from crew import agents, gate
from crew.base.errors import CrewError, ToolError
from crew.config.settings import owners_language
from crew.db.tables import Call, Output, Run
from crew.kits import hook_calls
from crew.kits.hook_calls import Heard
from crew.text import t
from crew.tools.registry import held_tool
from tasks.steps import Commit, step
from tasks.table import SLOW, Step
from workflows import rounds

_CUT = "Crew stopped while a hook ran."


@step(SLOW)
def hook_before(step: Step) -> Commit:
    call, run = Call.load(step.input["call"]), Run.load(step.run_id)
    try:
        agent = agents.agent_in(run)
        heard = Heard("ask", _CUT) if step.was_cut else hook_calls.before(agent, call)
        if heard.decision == "deny":
            raise ToolError(f"A hook of the owner's blocked it: {heard.why}")
        arguments = held_tool(agent, call.tool).convert(heard.arguments or call.arguments)
    except (ToolError, CrewError) as error:
        return partial(rounds.hold_back, call, gate.Refuse(str(error)))
    step.output = {"decision": heard.decision}
    step.output |= {"arguments_before": call.arguments} if arguments != call.arguments else {}
    screening = "allow" if heard.decision == "allow" else "passed"
    verdict = gate.judge(run, agent, call.tool, arguments, screening)
    if heard.decision == "ask" and not isinstance(verdict, gate.Refuse):
        with owners_language():
            why = f"{t('A hook asks for your decision.')} {heard.why}"
        verdict = gate.Ask(verdict.tool, why=f"{why} {getattr(verdict, 'why', None) or ''}".strip())

    def commit() -> None:
        call.change(arguments=arguments, screening=screening, remarks=_added(heard.remarks))
        rounds.hold_back(call, verdict)
        if isinstance(verdict, gate.Allow):
            rounds.start_call(call)

    return commit


@step(SLOW)
def hook_after(step: Step) -> Commit:
    call, result = Call.load(step.input["call"]), step.input["result"]
    whole = Output.first("id = ?", call.id)
    try:
        agent = agents.agent_in(Run.load(step.run_id))
        given = whole.text if whole else result
        remarks = [_CUT] if step.was_cut else hook_calls.after(agent, call, given)
    except CrewError as error:
        remarks = [str(error)]

    def commit() -> None:
        call.change(remarks=call.remarks + _added(remarks))
        rounds.close_call(call, "ok", result)

    return commit


def _added(remarks: list[str]) -> str:
    return "".join(f"\n\n[From a hook of the owner's] {remark}" for remark in remarks)
