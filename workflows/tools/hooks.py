"""The owner's hooks, as steps around a call. A hook that is cut is not run again."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from crew import agents
from crew.agents import Agent
from crew.agents.claude_names import claude_names
from crew.base.errors import CrewError, ToolError
from crew.base.files import decode
from crew.db.enums import CallStatus, Screening
from crew.db.tables import Call, Output, Run
from crew.kits import hook_calls
from crew.kits.hook_messages import Heard
from crew.kits.hook_settings import declared, matching
from crew.kits.hooks import AFTER, BEFORE
from crew.text import in_english, t
from crew.tools import gate
from crew.workspace import root_of
from tasks.steps import Commit
from tasks.table import Lane, Step
from workflows.changes import recording
from workflows.runs import previews
from workflows.runs.explain import describe_call
from workflows.seams import Equipment, Feature, StepKind, equipment_of, step
from workflows.turn import rounds


def _cut() -> str:
    return t("Crew stopped while a hook ran.")


def _waits_for(step: Step) -> str:
    return t("a hook on {call}", call=describe_call(Call.load(step.input["call"])))


def _keep_result(step: Step) -> None:
    """The call itself has ended, so its result is known."""
    Call.load(step.input["call"]).change(status=CallStatus.OK, result=step.input["result"])


@step(Lane.SLOW, waits_for=_waits_for)
def hook_before(step: Step) -> Commit:
    call, run = Call.load(step.input["call"]), Run.load(step.run_id)
    try:
        agent = agents.agent_in(run)
        shown = _shown_to_hooks(call, run, agent)
        with _recorded(step, call, run, agent):
            heard = Heard("ask", _cut()) if step.was_cut else hook_calls.before(agent, call, shown)
        if heard.decision == "deny":
            raise ToolError(f"A hook of the owner's blocked it: {heard.why}")
        given = _as_hooks_left_it(call, shown, heard)
        arguments = equipment_of(agent).tool(call.tool).convert(given)
    except (ToolError, CrewError) as error:
        return partial(rounds.hold_back, call, gate.Refuse(str(error)))
    step.output = {"decision": heard.decision}
    step.output |= {"arguments_before": call.arguments} if arguments != call.arguments else {}
    screening = Screening.ALLOW if heard.decision == "allow" else Screening.PASSED
    verdict = equipment_of(agent).judge(run, call.tool, arguments, screening)
    if heard.decision == "ask" and not isinstance(verdict, gate.Refuse):
        why = f"{t('A hook asks for your decision.')} {heard.why}"
        asked = verdict if isinstance(verdict, gate.Ask) else gate.Ask(verdict.tool)
        exposure = asked.exposure and replace(asked.exposure, is_only_cause=False)
        verdict = gate.Ask(asked.tool, why=f"{why} {asked.why or ''}".strip(), exposure=exposure)

    def commit() -> None:
        call.change(arguments=arguments, screening=screening, remarks=_added(heard.remarks))
        rounds.follow_verdict(call, verdict)

    return commit


@step(Lane.SLOW, waits_for=_waits_for, on_cancel=_keep_result)
def hook_after(step: Step) -> Commit:
    call, result = Call.load(step.input["call"]), step.input["result"]
    whole = Output.find(call.id)
    try:
        agent = agents.agent_in(run := Run.load(step.run_id))
        shown, given = _shown_to_hooks(call, run, agent), whole.text if whole else result
        with _recorded(step, call, run, agent), in_english():  # Its remarks go to the model.
            remarks = [_cut()] if step.was_cut else hook_calls.after(agent, call, shown, given)
    except (ToolError, CrewError) as error:
        remarks = [str(error)]

    def commit() -> None:
        call.change(remarks=call.remarks + _added(remarks))
        rounds.close_call(call, CallStatus.OK, result)

    return commit


def _recorded(step: Step, call: Call, run: Run, agent: Agent) -> AbstractContextManager[None]:
    """A hook on a write often formats files, which an undo has to know of."""
    return recording.around(run, root_of(agent), step.ref) if call.writes else nullcontext()


def _shown_to_hooks(call: Call, run: Run, agent: Agent) -> dict[str, Any]:
    """A Write has `content`, even if the tool takes that from elsewhere."""
    given: dict[str, Any] = call.arguments
    if "Write" not in claude_names(call.tool) or "content" in given:
        return given
    tool = equipment_of(agent).tool(call.tool)
    bound = tool.signature.bind(previews.context_of(call, run, agent), given)
    return given | {"content": decode(tool.preview(**bound)) if tool.preview else ""}


def _as_hooks_left_it(call: Call, shown: dict[str, Any], heard: Heard) -> dict[str, Any]:
    if heard.arguments is None or shown == call.arguments:
        return call.arguments if heard.arguments is None else heard.arguments
    changed = shown | heard.arguments
    if changed.pop("content") != shown["content"]:
        raise ToolError(
            f"A hook of the owner's blocked it: it wants other content, which {call.tool} "
            "cannot write. Use workspace_write."
        )
    return changed


def _added(remarks: list[str]) -> str:
    return "".join(f"\n\n[From a hook of the owner's] {remark}" for remark in remarks)


def _hooks_see_it_first(call: gate.Proposed) -> gate.Screen | None:
    is_due = call.screening is None and matching(call.agent, BEFORE, call.tool.name)
    return gate.Screen(call.tool, str(hook_before)) if is_due else None


def _follow_up(agent: Agent, tool: str) -> StepKind | None:
    return hook_after if matching(agent, AFTER, tool) else None


def _equip(equipment: Equipment) -> None:
    if declared(equipment.agent).hooks:
        equipment.rules.append(_hooks_see_it_first)
        equipment.follow_ups.append(partial(_follow_up, equipment.agent))


HOOKS = Feature(steps=[hook_before, hook_after], equip=_equip)
