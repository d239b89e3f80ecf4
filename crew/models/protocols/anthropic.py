"""Anthropic's Messages."""

import json
from itertools import groupby
from typing import Any

from crew.models.messages import ModelMessage, ModelRequest, PastCall, ProposedCall, Reply
from crew.models.protocols.base import ModelProtocol, as_json, base64_of, fitted_id, name_of
from crew.models.protocols.usage import anthropic_usage_in

BLOCKS = "content_blocks"  # In a message's stored reasoning.
_CACHED = {"cache_control": {"type": "ephemeral"}}
_THOUGHTS = ("thinking", "redacted_thinking")
_FINISH = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}


class AnthropicMessages(ModelProtocol):
    path = "/messages"
    limit_field = "max_tokens"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def options(self, request: ModelRequest) -> dict[str, Any]:
        # Thinking counts against the limit, which must be more than its budget.
        budget = _thinking_in(request).get("budget_tokens")
        room = request.reply_room + (budget if isinstance(budget, int) else 0)
        options: dict[str, Any] = {"max_tokens": room}
        if self.has_options and request.session:  # A write costs extra, so only if more may follow.
            options |= _CACHED
        if request.must_call:
            options["tool_choice"] = {"type": "any"}
        if request.schema:
            wanted = {"type": "json_schema", "schema": request.schema.definition}
            options["output_config"] = {"format": wanted}
        return options

    def fields(self, request: ModelRequest) -> dict[str, Any]:
        fields = super().fields(request)
        if _thinking_in(request).get("type") == "enabled" and _began_unthinking(request):
            del fields["thinking"]
        return fields

    def contents(self, request: ModelRequest) -> bytes:
        blocks = list(map(self.encoded, request.messages))
        tools = self.tools_field(request.tools)
        if late := self.late_tools(request):
            deferred = {tool for loaded in late.values() for tool in loaded}
            marks = ({"defer_loading": True} if tool in deferred else {} for tool in request.tools)
            listed = [self.described(tool) | next(marks) for tool in request.tools]
            tools = b'"tools":%s,' % as_json(listed)
            for at, loaded in late.items():
                references = [{"type": "tool_reference", "tool_name": t.name} for t in loaded]
                blocks[at] = as_json(_result(request.messages[at]) | {"content": references})
        system, turns = b"", []
        roles = (b"user" if m.role == "tool" else m.role.encode() for m in request.messages)
        for role, group in groupby(zip(roles, blocks, strict=True), key=lambda pair: pair[0]):
            content = b",".join(block for _, block in group)
            if role == b"system":
                system = b'"system":[%s],' % content
            else:
                turns.append(b'{"role":"%s","content":[%s]}' % (role, content))
        return b'%s%s"messages":[%s]' % (tools, system, b",".join(turns))

    def tool_json(self, name: str, description: str, parameters: dict[str, Any]) -> dict[str, Any]:
        return {"name": name, "description": description, "input_schema": parameters}

    def message_json(self, message: ModelMessage) -> list[dict[str, Any]]:
        if message.role == "tool":
            return [_result(message)]
        text = {"type": "text", "text": message.text}
        if message.role == "system":  # A mark of its own, so that a new chat finds it cached.
            return [text | _CACHED if self.has_options else text]
        if message.role == "user":
            sources = (
                {"type": "base64", "media_type": image.type, "data": base64_of(image)}
                for image in message.images
            )
            return [text, *({"type": "image", "source": source} for source in sources)]
        calls = map(_call_json, message.calls)
        if blocks := message.reasoning.get(BLOCKS):
            return [next(calls) if block["type"] == "tool_use" else block for block in blocks]
        return [*([text] if message.text.strip() else ()), *calls]

    def absorb(self, event: Any, reply: Reply) -> object:
        match event.get("type"):
            case "message_start":
                # Its count of the output is only the start. A stream that breaks has no true one.
                usage = anthropic_usage_in(event["message"].get("usage") or {})
                reply.began, reply.usage = True, usage._replace(completion_tokens=None, cost=None)
            case "content_block_start":
                _start_block(reply, event["index"], event["content_block"])
            case "content_block_delta":
                _extend_block(reply, event["index"], event["delta"])
            case "message_delta":
                _end(reply, event["delta"].get("stop_reason"), event.get("usage") or {})
            case "message":
                for index, block in enumerate(event["content"]):
                    _start_block(reply, index, block)
                _end(reply, event.get("stop_reason") or "end_turn", event.get("usage") or {})
        return event.get("error")

    def is_last(self, event: Any) -> bool:
        return bool(event.get("type") == "message_stop")


def _thinking_in(request: ModelRequest) -> dict[str, Any]:
    thinking = request.params.get("thinking")
    return thinking if isinstance(thinking, dict) else {}


def _began_unthinking(request: ModelRequest) -> bool:
    """Thinking with a budget cannot be switched on in rounds that another route began."""
    first = None
    for message in request.messages:
        if message.role == "assistant":
            first = (first or message) if message.calls else None
    return bool(first and BLOCKS not in first.reasoning)


def _result(message: ModelMessage) -> dict[str, Any]:
    answers = {"type": "tool_result", "tool_use_id": fitted_id(message.call_id)}
    return answers | {"content": message.text}


def _call_json(call: PastCall) -> dict[str, Any]:
    named = {"id": fitted_id(call.id), "name": name_of(call)}
    return {"type": "tool_use", **named, "input": call.arguments}


def _start_block(reply: Reply, index: int, block: dict[str, Any]) -> None:
    reply.began, reply.parts[index] = True, dict(block)
    reply.progress += 1
    if block["type"] == "text":
        reply.content += block["text"]
    elif block["type"] == "tool_use":
        given = json.dumps(block["input"]) if block.get("input") else ""
        reply.calls.append(ProposedCall(index, block.get("id") or "", block["name"], given))


def _extend_block(reply: Reply, index: int, delta: dict[str, Any]) -> None:
    block = reply.parts[index]
    for key in ("text", "thinking", "signature"):
        if key in delta:
            block[key] = (block.get(key) or "") + delta[key]
    reply.content += delta.get("text", "")
    for call in reply.calls:
        call.arguments += delta.get("partial_json", "") if call.index == index else ""
    reply.progress += any(value for key, value in delta.items() if key != "type")


def _end(reply: Reply, stop_reason: str | None, usage: dict[str, Any]) -> None:
    reply.finish = stop_reason and _FINISH.get(stop_reason, "stop")
    earlier = reply.usage
    counts = {
        "input_tokens": earlier.prompt_tokens
        and earlier.prompt_tokens - earlier.cached_tokens - earlier.cache_write_tokens,
        "cache_read_input_tokens": earlier.cached_tokens,
        "cache_creation_input_tokens": earlier.cache_write_tokens,
    }
    reply.usage = anthropic_usage_in(counts | {k: v for k, v in usage.items() if v is not None})
    blocks = [reply.parts[index] for index in sorted(reply.parts)]
    kept = [{"type": "tool_use"} if b["type"] == "tool_use" else b for b in blocks if _is_whole(b)]
    if any(block["type"] in _THOUGHTS for block in kept):
        reply.reasoning[BLOCKS] = kept


def _is_whole(block: dict[str, Any]) -> bool:
    """Blank text and thinking that was cut before its signature would be refused."""
    if block["type"] == "text":
        return bool(block["text"].strip())
    return bool(block["type"] != "thinking" or block.get("signature"))
