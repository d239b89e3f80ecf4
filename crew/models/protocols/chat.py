"""OpenAI's chat completions, as OpenRouter and local servers speak it too."""

import base64
import json
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from crew.models.faults import ModelFault
from crew.models.messages import (
    Image,
    ModelMessage,
    ModelRequest,
    PastCall,
    ProposedCall,
    Reply,
    Usage,
)
from crew.models.protocols.base import ModelProtocol
from crew.models.routes import model_of, provider_of
from crew.tools.base import Tool

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class ChatCompletions(ModelProtocol):
    path = "/chat/completions"

    def body(self, request: ModelRequest) -> bytes:
        messages = b",".join(map(_encoded, request.messages))
        tools = b'"tools":%s,' % _tools(tuple(request.tools)) if request.tools else b""
        return b'{"messages":[%s],%s%s' % (messages, tools, _as_json(_options(request))[1:])

    def size_of(self, messages: Iterable[ModelMessage], tools: Sequence[Tool] = ()) -> int:
        return sum(map(len, map(_encoded, messages))) + (len(_tools(tuple(tools))) if tools else 0)

    def absorb(self, event: Any, reply: Reply) -> object:
        choice = (event.get("choices") or [{}])[0]
        reply.began = reply.began or bool(event.get("choices") or event.get("usage"))
        if event.get("usage") and isinstance(event["usage"], dict):
            reply.usage = usage_in(event["usage"])
        whole = "delta" not in choice and "message" in choice
        delta = choice.get("message" if whole else "delta") or {}
        reply.finish = choice.get("finish_reason") or ("stop" if whole else reply.finish)
        reply.content += _text_in(delta.get("content") or delta.get("refusal"))
        _absorb_reasoning(reply, delta)
        for piece in delta.get("tool_calls") or ():
            _absorb_call(reply, piece, whole)
        return event.get("error") or choice.get("error")

    def refuses_options(self, fault: ModelFault) -> bool:
        return "stream_options" in str(fault)


def _as_json(value: object) -> bytes:
    # Python's escape for a lone surrogate is JSON's too.
    return _to_json(value).encode(errors="backslashreplace")


def _encoded(message: ModelMessage) -> bytes:
    if (data := message.encodings.get("chat")) is None:
        data = message.encodings["chat"] = _as_json(_message_json(message))
    return data


@lru_cache(maxsize=64)
def _tools(tools: tuple[Tool, ...]) -> bytes:
    return _as_json([{"type": "function", "function": tool.schema} for tool in tools])


def _message_json(message: ModelMessage) -> object:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
    if message.role == "assistant":
        calls = {"tool_calls": list(map(_call_json, message.calls))} if message.calls else {}
        said = {"role": "assistant", "content": message.text or None}
        return said | calls | _replayable(message.reasoning)
    parts = [{"type": "text", "text": message.text}, *map(_image_json, message.images)]
    return {"role": message.role, "content": parts if message.images else message.text}


def _options(request: ModelRequest) -> dict[str, Any]:
    options: dict[str, Any] = {"model": model_of(request.route), "stream": True}
    if not request.is_bare:
        options["stream_options"] = {"include_usage": True}
    if request.must_call:
        options["tool_choice"] = "required"
    if request.schema:
        wanted = {"name": request.schema.name, "strict": True, "schema": request.schema.definition}
        options["response_format"] = {"type": "json_schema", "json_schema": wanted}
    return options | (
        _for_openrouter(request) if provider_of(request.route) == "openrouter" else {}
    )


def _for_openrouter(request: ModelRequest) -> dict[str, Any]:
    # Without this, small endpoints silently drop the middle of the prompt.
    options: dict[str, Any] = {"plugins": [{"id": "context-compression", "enabled": False}]}
    if request.session:
        options["session_id"] = request.session
    if model_of(request.route).startswith("anthropic/"):
        options["cache_control"] = {"type": "ephemeral"}
    if request.schema:
        options["provider"] = {"require_parameters": True}
    return options


def _call_json(call: PastCall) -> dict[str, Any]:
    function = {
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed",
        "arguments": json.dumps(call.arguments, ensure_ascii=False),
    }
    return {"id": call.id, "type": "function", "function": function, **call.extra}


def _image_json(image: Image) -> dict[str, Any]:
    url = f"data:{image.type};base64,{base64.b64encode(image.data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _replayable(fields: dict[str, Any]) -> dict[str, Any]:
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


def usage_in(usage: dict[str, Any]) -> Usage:
    prompt, completion = (_amount(usage.get(f"{kind}_tokens")) for kind in ("prompt", "completion"))
    cost, details = _amount(usage.get("cost")), usage.get("cost_details")
    if cost is not None and usage.get("is_byok") and isinstance(details, dict):
        cost += _amount(details.get("upstream_inference_cost")) or 0
    return Usage(
        None if prompt is None else int(prompt),
        None if completion is None else int(completion),
        cost,
    )


def _absorb_call(reply: Reply, piece: dict[str, Any], whole: bool) -> None:
    function = piece.get("function") or {}
    index, call_id, name = piece.get("index"), piece.get("id"), function.get("name")
    arguments = function.get("arguments")
    if not isinstance(arguments, str):
        arguments = "" if arguments is None else json.dumps(arguments)
    # Some providers give no index, or the same one to every call, or one in the first piece.
    call = next((call for call in reversed(reply.calls) if index in (None, call.index)), None)
    if call is None or whole or (name and _is_another(call, index, call_id, name, arguments)):
        call = ProposedCall(index)
        reply.calls.append(call)
    elif arguments == call.arguments and _is_whole(arguments):
        return  # The provider has sent the same call again.
    call.id = call.id or (call_id if isinstance(call_id, str) else "")
    call.name = call.name or str(name or "")
    call.arguments += arguments
    if piece.get("extra_content"):
        call.extra["extra_content"] = piece["extra_content"]


def _absorb_reasoning(reply: Reply, delta: dict[str, Any]) -> None:
    for name in ("reasoning", "reasoning_content"):
        if isinstance(delta.get(name), str):
            reply.reasoning[name] = reply.reasoning.get(name, "") + delta[name]
    if not isinstance(delta.get("reasoning_details"), list):
        return
    items = reply.reasoning.setdefault("reasoning_details", [])
    for item in delta["reasoning_details"]:
        last = items[-1] if items else {}
        both_text = item.get("type") == last.get("type") == "reasoning.text"
        if both_text and not last.get("signature"):
            text = (last.get("text") or "") + (item.get("text") or "")
            last |= {key: value for key, value in item.items() if value} | {"text": text}
        else:
            items.append(dict(item))


def _is_another(call: ProposedCall, index: object, call_id: object, name: str, text: str) -> bool:
    """Whether a piece that has a name starts a call. Some providers repeat it in every piece."""
    if not call.name:
        return False
    has_another_id = call_id and call.id and call_id != call.id
    if name != call.name or has_another_id or (index is None and not call_id):
        return True
    return text.startswith("{") and text != call.arguments and _is_whole(call.arguments)


def _is_whole(arguments: str) -> bool:
    try:
        return isinstance(json.loads(arguments), dict)
    except (ValueError, RecursionError):
        return False


def _text_in(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return content or ""


def _amount(value: Any) -> float | None:
    try:
        amount = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return amount if math.isfinite(amount) and 0 <= amount < 1e12 else None
