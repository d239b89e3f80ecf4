"""OpenAI's Responses, with nothing stored at the provider, so any route can take over."""

from typing import Any

from crew.models.messages import ModelMessage, ModelRequest, PastCall, ProposedCall, Reply
from crew.models.protocols.base import (
    ModelProtocol,
    arguments_of,
    as_json,
    fitted_id,
    name_of,
    url_of,
)
from crew.models.protocols.usage import usage_in
from crew.text import t

ITEMS = "response_items"  # In a message's stored reasoning.
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_FINISH = {"max_output_tokens": "length", "content_filter": "content_filter"}


class Responses(ModelProtocol):
    path = "/responses"
    limit_field = "max_output_tokens"

    def options(self, request: ModelRequest) -> dict[str, Any]:
        options: dict[str, Any] = {"store": False}
        if self.has_options:
            options["include"] = ["reasoning.encrypted_content"]
        if request.must_call:
            options["tool_choice"] = "required"
        if schema := request.schema:
            wanted = {"name": schema.name, "strict": True, "schema": schema.definition}
            options["text"] = {"format": {"type": "json_schema", **wanted}}
        return options

    def contents(self, request: ModelRequest) -> bytes:
        messages, items = request.messages, list(map(self.encoded, request.messages))
        late = self.late_tools(request)
        for at, tools in late.items():
            while at + 1 < len(messages) and messages[at + 1].role == "tool":
                at += 1  # After the last result of its round.
            described = list(map(self.described, tools))
            added = {"type": "additional_tools", "role": "developer", "tools": described}
            items[at] += b"," + as_json(added)
        early = [tool for tool in request.tools if not any(tool in t for t in late.values())]
        prompt = b""
        if messages and messages[0].role == "system":
            prompt, items = b'"instructions":%s,' % as_json(messages[0].text), items[1:]
        return b'%s%s"input":[%s]' % (self.tools_field(early), prompt, b",".join(items))

    def tool_json(self, name: str, description: str, parameters: dict[str, Any]) -> dict[str, Any]:
        function = {"name": name, "description": description, "parameters": parameters}
        return {"type": "function", **function, "strict": False}  # Strict allows nothing optional.

    def message_json(self, message: ModelMessage) -> list[dict[str, Any]]:
        if message.role == "assistant":
            return _said(message)
        if message.role == "tool":
            call_id = fitted_id(message.call_id)
            return [{"type": "function_call_output", "call_id": call_id, "output": message.text}]
        images = [
            {"type": "input_image", "image_url": url_of(image), "detail": "auto"}
            for image in message.images
        ]
        parts = [{"type": "input_text", "text": message.text}, *images]
        return [{"role": message.role, "content": parts if images else message.text}]

    def absorb(self, event: Any, reply: Reply) -> object:
        kind = event.get("type")
        if kind == "error" or (kind is None and "output" not in event):
            return event.get("error") or event
        reply.began = True
        if kind in _ENDINGS or kind is None:
            return _absorb_whole(event["response"] if kind else event, reply)
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            reply.content += event["delta"]
        elif kind == "response.output_item.done":
            reply.parts[event.get("output_index", len(reply.parts))] = event["item"]
        reply.progress += bool(event.get("delta") or event.get("item"))
        return None

    def is_last(self, event: Any) -> bool:
        return event.get("type") in _ENDINGS


def _said(message: ModelMessage) -> list[dict[str, Any]]:
    calls = map(_call_json, message.calls)
    if items := message.reasoning.get(ITEMS):
        return [item | next(calls) if item["type"] == "function_call" else item for item in items]
    text = [{"type": "message", "role": "assistant", "content": message.text}]
    return [*(text if message.text else ()), *calls]


def _call_json(call: PastCall) -> dict[str, Any]:
    function = {"name": name_of(call), "arguments": arguments_of(call)}
    return {"type": "function_call", "call_id": fitted_id(call.id), **function}


def _absorb_whole(response: dict[str, Any], reply: Reply) -> object:
    if isinstance(response.get("usage"), dict):
        reply.usage = usage_in(response["usage"])
    if response.get("error") or response.get("status") == "failed":
        return response.get("error") or t("the response failed")
    items = response.get("output") or [reply.parts[at] for at in sorted(reply.parts)]
    texts = (_text_in(item) for item in items if item["type"] == "message")
    reply.content = "\n\n".join(filter(None, texts)) or reply.content
    reply.calls = [
        ProposedCall(id=item.get("call_id") or "", name=item["name"], arguments=item["arguments"])
        for item in items
        if item["type"] == "function_call"
    ]
    reason = (response.get("incomplete_details") or {}).get("reason")
    reply.finish = _FINISH.get(str(reason), "error" if reason else "stop")
    if kept := _to_send_back(items):
        reply.reasoning[ITEMS] = kept
    return None


def _text_in(item: dict[str, Any]) -> str:
    return "".join(part.get("text") or part.get("refusal") or "" for part in item["content"])


def _to_send_back(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Reasoning must stay beside the item that it led to. A call's arguments are in its row."""
    thoughts = [item for item in items if item["type"] == "reasoning"]
    # An item with only an id names something stored, and would be refused.
    is_whole = all(item.get("encrypted_content") or item.get("content") for item in thoughts)
    if not is_whole or not (thoughts or any(item.get("phase") for item in items)):
        return []
    kept = [item | {"arguments": ""} if item["type"] == "function_call" else item for item in items]
    while kept and kept[-1]["type"] == "reasoning":
        kept.pop()
    return kept
