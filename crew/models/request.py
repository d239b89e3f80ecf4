"""The body of a request, for the route that will receive it."""

from collections.abc import Iterable
from typing import Any

from crew.db.tables import Conversation
from crew.models.routes import model_of
from crew.models.wire import Fixed
from crew.tools.base import Tool


def request_body(
    route: str, messages: list[Fixed], tools: Iterable[Tool], conversation_id: int | None = None
) -> dict[str, Any]:
    model = model_of(route)
    body: dict[str, Any] = {"model": model, "messages": messages}
    if schemas := [tool.schema for tool in tools]:
        body["tools"] = schemas
    body |= {"stream": True, "stream_options": {"include_usage": True}}
    if route.startswith("openrouter:"):
        # Without this, small endpoints silently drop the middle of the prompt.
        body["plugins"] = [{"id": "context-compression", "enabled": False}]
        if conversation_id:
            conversation = Conversation.load(conversation_id)
            body["session_id"] = f"crew-{conversation.ref}-{conversation.created_at:.0f}"
        if model.startswith("anthropic/"):
            body["cache_control"] = {"type": "ephemeral"}
    return body


def ask_for_schema(body: dict[str, Any], route: str, name: str, schema: dict[str, Any]) -> None:
    wanted = {"name": name, "strict": True, "schema": schema}
    body["response_format"] = {"type": "json_schema", "json_schema": wanted}
    if route.startswith("openrouter:"):
        body["provider"] = {"require_parameters": True}
