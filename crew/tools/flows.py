"""flow_run"""

from typing import Any

from crew.base.errors import CrewError, ToolError
from crew.tools.base import as_text, tool
from crew.tools.context import ToolContext
from crew.tools.people import require_room_to_delegate
from crew.tools.requests import StartFlow


# Read-only as a call, like delegate: it only adds a new folder, and its commands pass the gate.
@tool(read_only=True, rare=True)
def flow_run(
    context: ToolContext, name: str = "", inputs: dict[str, Any] | None = None
) -> StartFlow | str:
    """Run a flow: a fixed team procedure, such as software-company. With no name, list them."""
    from crew.flows import library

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
