"""tool_output_read: the model gets a long result's head and tail, and reads the rest in pieces."""

from typing import Annotated

from pydantic import Field

from crew.base.errors import ToolError
from crew.db.tables import Call
from crew.text import t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import whole_result


@tool(read_only=True, words=lambda: t("Read more of a result"))
def tool_output_read(context: ToolContext, id: str, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read more of a result that was cut, from character `offset`."""
    call = Call.known_as(id, context.run.conversation_id)
    if call is None or call.result is None:
        raise ToolError(f"No result in this conversation has the id '{id}'.")
    text, limit = whole_result(call), context.agent.settings.tool_output_chars
    if offset and text == call.result and call.data.get("is_cut"):
        raise ToolError("That result is old, and its middle has been pruned. Make the call again.")
    if offset >= len(text):
        raise ToolError(f"The result has only {len(text)} characters.")
    if len(text) - offset <= limit:
        return text[offset:]
    end = offset + limit - len(f"\n[Go on from offset {len(text)}]")
    return f"{text[offset:end]}\n[Go on from offset {end}]"
