"""Builds a request from the stored history, for the route that will receive it."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from crew import timing
from crew.config.settings import config
from crew.db.tables import Call, Message
from crew.models.routes import model_of
from crew.tools.base import Tool

WireMessage = dict[str, Any]

# Keeps the roles alternating, and keeps the model from taking up work that was stopped.
_UNANSWERED = "[No answer here: that turn was stopped, or went to sleep.]"
POSTS_KEPT = 5  # Of those that came since the owner last wrote.
POST_CHARS = 4000


def request_body(
    route: str, messages: list[WireMessage], tools: Iterable[Tool], session: str | None = None
) -> dict[str, Any]:
    model = model_of(route)
    body: dict[str, Any] = {"model": model, "messages": messages}
    if schemas := [tool.signature.schema for tool in tools]:
        body["tools"] = schemas
    body |= {"stream": True, "stream_options": {"include_usage": True}}
    if route.startswith("openrouter:"):
        # Without this, small endpoints silently drop the middle of the prompt.
        body["plugins"] = [{"id": "context-compression", "enabled": False}]
        if session:
            body["session_id"] = session
        if model.startswith("anthropic/"):
            body["cache_control"] = {"type": "ephemeral"}
    return body


def ask_for_schema(body: dict[str, Any], route: str, name: str, schema: dict[str, Any]) -> None:
    wanted = {"name": name, "strict": True, "schema": schema}
    body["response_format"] = {"type": "json_schema", "json_schema": wanted}
    if route.startswith("openrouter:"):
        body["provider"] = {"require_parameters": True}


def history(conversation_id: int, route: str) -> list[WireMessage]:
    calls: dict[int, list[Call]] = defaultdict(list)
    for call in Call.where(
        "conversation_id = ? AND caller_id IS NULL ORDER BY id", conversation_id
    ):
        calls[call.message_id].append(call)
    said = "conversation_id = ? AND role IN ('user', 'assistant', 'posted') ORDER BY id"
    wire: list[WireMessage] = []
    posted: deque[Message] = deque(maxlen=POSTS_KEPT)
    run_id = None
    for message in Message.where(said, conversation_id):
        if message.role == "posted":  # It joins the next user message, where no call is open.
            posted.append(message)
            continue
        if message.run_id != run_id and wire and wire[-1]["role"] != "assistant":
            wire.append({"role": "assistant", "content": _UNANSWERED})
        run_id = message.run_id
        if message.role == "assistant":
            wire.append(_from_assistant(message, calls[message.id], message.route == route))
            wire += map(_result_of, calls[message.id])
            continue
        content = "\n\n".join([*map(_as_context, posted), _stamped(message)])
        posted.clear()
        if wire and wire[-1]["role"] == "user":
            wire[-1]["content"] += f"\n\n{content}"
        else:
            wire.append({"role": "user", "content": content})
    return wire


def _as_context(post: Message) -> str:
    sent = timing.local(post.created_at, config().zone)
    return (
        f"[Crew] At {sent}, a scheduled job sent the owner this:\n{post.text[:POST_CHARS]}\n[End]"
    )


def _stamped(message: Message) -> str:
    """The clock rides on each message, so that nothing before it ever changes."""
    sent = datetime.fromtimestamp(message.created_at, config().zone)
    return f"{message.text}\n\n[Sent {sent:%a %Y-%m-%d %H:%M %Z}]"


def _from_assistant(message: Message, calls: list[Call], is_author: bool) -> WireMessage:
    wire: WireMessage = {"role": "assistant", "content": message.text or None}
    if calls:
        wire["tool_calls"] = [
            {
                "id": call.wire_id,
                "type": "function",
                "function": {
                    "name": re.sub(r"[^A-Za-z0-9_-]", "_", call.tool)[:64] or "unnamed",
                    "arguments": json.dumps(call.arguments, ensure_ascii=False),
                },
                **(call.extra if is_author else {}),
            }
            for call in calls
        ]
    return wire | _reasoning(message.reasoning) if is_author else wire


def _reasoning(fields: dict[str, Any]) -> dict[str, Any]:
    if "reasoning_details" not in fields:
        return fields

    def is_replayable(item: dict[str, Any]) -> bool:
        must_be_signed = str(item.get("format")).startswith(("anthropic", "google"))
        return (
            bool(item.get("type") != "reasoning.text" or item.get("signature"))
            or not must_be_signed
        )

    details = list(filter(is_replayable, fields["reasoning_details"]))
    plain = fields if details or not fields["reasoning_details"] else {}
    return plain | {"reasoning_details": details}


def _result_of(call: Call) -> WireMessage:
    return {"role": "tool", "tool_call_id": call.wire_id, "content": call.result}
