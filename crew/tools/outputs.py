"""Long results: the model gets the head and tail, and can read the rest in pieces."""

import json
from typing import Annotated

from pydantic import Field

from crew.base.errors import ToolError
from crew.db.tables import Call, Output
from crew.tools.base import tool
from crew.tools.context import ToolContext

LONGEST_STORED = 10_000_000
STUB_CHARS = 60
# What a model is told in place of nothing. A script gets the nothing.
EMPTY = NO_OUTPUT, EMPTY_FILE, EMPTY_FOLDER = (
    "(no output)",
    "The file is empty.",
    "The folder is empty.",
)


def shorten(text: str, limit: int, wire_id: str) -> str:
    if len(text) <= limit:
        return text

    def marker(offset: int) -> str:
        reader = f"tool_output_read(id={json.dumps(wire_id)}, offset={offset})"
        return f"\n[Cut: {len(text):,} characters in all. Read on with {reader}]\n"

    kept = max(limit - len(marker(limit)), limit // 2)
    head = kept * 2 // 3
    return text[:head] + marker(head) + text[head - kept :]


def stub(text: str, wire_id: str) -> str:
    """What is left of an old result."""
    short = f"{text[:STUB_CHARS]}… [Read it with tool_output_read(id={json.dumps(wire_id)})]"
    return min(text, short, key=len)


def within_storage_limit(text: str) -> str:
    if (excess := len(text) - LONGEST_STORED) <= 0:
        return text
    half = LONGEST_STORED // 2
    return f"{text[:half]}\n[{excess:,} characters were not kept]\n{text[-half:]}"


def whole_result(call: Call) -> str:
    stored = Output.first("id = ?", call.id)
    return stored.text if stored else call.result or ""


@tool(read_only=True)
def tool_output_read(context: ToolContext, id: str, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read more of a tool result that was cut.

    Args:
        id: The id given in the cut result.
        offset: The character to start from.
    """
    call = Call.first("conversation_id = ? AND wire_id = ?", context.run.conversation_id, id)
    if call is None or call.result is None:
        raise ToolError(f"No result in this conversation has the id '{id}'.")
    text, limit = whole_result(call), context.agent.settings.tool_output_chars
    if offset and text == call.result and "characters in all. Read on with" in text:
        raise ToolError("That result is old, and its middle has been pruned. Make the call again.")
    if offset >= len(text):
        raise ToolError(f"The result has only {len(text)} characters.")
    if len(text) - offset <= limit:
        return text[offset:]
    end = offset + limit - len(f"\n[Go on from offset {len(text)}]")
    return f"{text[offset:end]}\n[Go on from offset {end}]"
