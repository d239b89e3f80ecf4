"""flow_run"""

from dataclasses import dataclass
from typing import Any

from crew.base.errors import CrewError, ToolError
from crew.db.tables import Call
from crew.flows import library
from crew.flows.library import FlowFile
from crew.tools.base import as_text, tool
from crew.tools.context import ToolContext
from tasks.steps import Commit
from tasks.table import Step
from workflows.flows import starting
from workflows.jobs.delegation import Child, StartsChild
from workflows.jobs.tools import require_room_to_delegate


@dataclass(frozen=True)
class StartFlow(StartsChild):
    flow: FlowFile
    inputs: dict[str, str]

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        ordered = starting.order(self.flow, context.agent, self.inputs)
        return lambda: self.wait_for(
            step, starting.start_flow(ordered, kind=Child.name, parent_step=step)
        )


# Read-only as a call, like delegate: it only adds a new folder, and its commands pass the gate.
@tool(read_only=True, rare=True)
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
