"""flow_run"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from crew.agents import Agent
from crew.base.errors import CrewError, ToolError
from crew.base.files import files_under
from crew.db.tables import Call, Run
from crew.flows import library
from crew.flows.library import FlowFile
from crew.text import t
from crew.tools import gate
from crew.tools.base import as_text, tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from crew.tools.results import Result
from tasks.steps import Commit, Outcome
from tasks.table import Step
from workflows.flows import starting
from workflows.jobs.delegation import Child, StartsChild
from workflows.jobs.tools import require_room_to_delegate
from workflows.seams import judge_in
from workflows.turn.calls import give_result


@dataclass(frozen=True)
class StartFlow(StartsChild):
    flow: FlowFile
    inputs: dict[str, str]

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        ordered = starting.order(
            self.flow, context.agent, self.inputs, None, partial(_readable, context)
        )

        def commit() -> Outcome:
            if refusal := self.refusal(context.run):
                return give_result(step, call, Result.error(refusal))()
            child = starting.start_flow(ordered, kind=Child.name, parent_step=step)
            return self.wait_for(step, child)

        return commit


def _readable(context: ToolContext, path: str) -> Path:
    """A workspace may hold Crew's home, and so may a folder in it."""
    found = starting.in_workspace(context.agent, path)
    for folder in {file.parent for file in files_under(found)}:
        starting.in_workspace(context.agent, str(folder))
    return found


def _review_reading(run: Run, arguments: dict[str, Any]) -> str | None:
    """The flow reads a path for its caller, so that counts as the caller's own reading."""
    try:
        declared = library.load(arguments.get("name") or "").definition.inputs
    except CrewError:  # The call itself says what is wrong.
        return None
    given = {k: as_text(v).strip() for k, v in (arguments.get("inputs") or {}).items()}
    asks = []
    for path in filter(None, (given.get(k) for k, v in declared.items() if v.type == "path")):
        match judge_in(run, "workspace_read", {"path": path}):
            case gate.Refuse(why):
                raise ToolError(why)
            case gate.Screen():
                asks.append(gate.unscreened(run.agent, "workspace_read"))
            case gate.Ask(why=why):
                asks.append(f"{t('The flow reads {path}.', path=path)} {why or ''}".strip())
    return " ".join(asks) or None


def _reach(agent: Agent, arguments: dict[str, Any]) -> Reach | None:
    """There is no knowing what the functions of the owner's own flow do with their inputs."""
    try:
        flow = library.load(arguments.get("name") or "")
    except CrewError:
        return None
    is_unknown = flow.code and flow.path.parent != library.BUILT_IN
    return Reach(Way.SENDING, f"flow:{flow.name}") if is_unknown else None


# Read-only as a call, like delegate: the flow's writes and commands pass the gate on their own.
@tool(
    read_only=True,
    rare=True,
    review=_review_reading,
    reach=_reach,
    words=lambda name: t("Run the flow {name}", name=name) if name else t("List the flows"),
)
def flow_run(
    context: ToolContext, name: str = "", inputs: dict[str, Any] | None = None
) -> StartFlow | str:
    """Run a flow: a fixed team procedure, such as software-company. With no name, list them."""
    if not name:
        flows = (flow for flow in library.listing().values() if not isinstance(flow, str))
        return "\n".join(
            f"{flow.name}: {flow.definition.description}"
            + "".join(f"\n  {k}: {v.instruction}" for k, v in flow.definition.inputs.items())
            for flow in flows
        )
    try:
        flow = library.load(name)
    except CrewError as error:
        raise ToolError(str(error)) from None
    named = {worker.agent for worker in flow.definition.workers() if worker.agent}
    if unreachable := named - {context.agent.id, *context.agent.delegates}:
        raise ToolError(f"{name} uses {min(unreachable)}, whom you cannot delegate to.")
    require_room_to_delegate(context.run)
    return StartFlow(flow, {key: as_text(value) for key, value in (inputs or {}).items()})
