"""OpenAI's chat completions, as OpenRouter and local servers speak it too."""

import json
import re
from itertools import pairwise
from typing import Any

from crew.config.providers import Quirk
from crew.models.messages import (
    MOST_CALLS,
    ModelMessage,
    ModelRequest,
    PastCall,
    ProposedCall,
    Reply,
)
from crew.models.protocols.base import ModelProtocol, arguments_of, fitted_id, name_of, url_of
from crew.models.protocols.usage import usage_in
from crew.models.routes import model_of

_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
_SHORT_ID = re.compile(r"[A-Za-z0-9]{9}")
_UNSIGNED = {"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}}
_ACKNOWLEDGED = ModelMessage("assistant", "[The results are in.]")


class ChatCompletions(ModelProtocol):
    path = "/chat/completions"

    @property
    def limit_field(self) -> str:  # type: ignore[override]
        return self.provider.chat_limit_field

    def options(self, request: ModelRequest) -> dict[str, Any]:
        options = dict(self.provider.options)
        if self.has_options:
            options["stream_options"] = {"include_usage": True}
            for models, more in self.provider.options_by_model.items():
                options |= more if re.search(models, model_of(request.route)) else {}
        if request.must_call:
            options["tool_choice"] = "required"
        if schema := request.schema:
            wanted = {"name": schema.name, "strict": True, "schema": schema.definition}
            options["response_format"] = {"type": "json_schema", "json_schema": wanted}
            options |= self.provider.options_with_schema
        return options

    def contents(self, request: ModelRequest) -> bytes:
        messages = request.messages
        if Quirk.ANSWERED_RESULTS in self.quirks:
            messages = list(messages[:1])
            for before, message in pairwise(request.messages):
                is_abrupt = (before.role, message.role) == ("tool", "user")
                messages += [_ACKNOWLEDGED, message] if is_abrupt else [message]
        listed = b",".join(map(self.encoded, messages))
        return b'%s"messages":[%s]' % (self.tools_field(request.tools), listed)

    def tool_json(self, name: str, description: str, parameters: dict[str, Any]) -> dict[str, Any]:
        function = {"name": name, "description": description, "parameters": parameters}
        return {"type": "function", "function": function}

    def message_json(self, message: ModelMessage) -> list[dict[str, Any]]:
        if message.role == "assistant":
            return [self._said(message)]
        if message.role == "tool":
            call_id = self._id(message.call_id)
            return [{"role": "tool", "tool_call_id": call_id, "content": message.text}]
        images = [{"type": "image_url", "image_url": {"url": url_of(i)}} for i in message.images]
        parts = [{"type": "text", "text": message.text}, *images]
        return [{"role": message.role, "content": parts if images else message.text}]

    def absorb(self, event: Any, reply: Reply) -> object:
        choice = (event.get("choices") or [{}])[0]
        reply.began = reply.began or bool(event.get("choices") or event.get("usage"))
        usage = event.get("usage") or (event.get("x_groq") or {}).get("usage")
        if usage and isinstance(usage, dict):
            reply.usage = usage_in(usage)
        whole = "delta" not in choice and "message" in choice
        delta = choice.get("message" if whole else "delta") or {}
        reply.finish = choice.get("finish_reason") or ("stop" if whole else reply.finish)
        reply.content += _text_in(delta.get("content") or delta.get("refusal"))
        reply.progress += any(value for key, value in delta.items() if key != "role")
        _absorb_reasoning(reply, delta)
        for piece in delta.get("tool_calls") or ():
            _absorb_call(reply, piece, whole)
        return event.get("error") or choice.get("error")

    def _said(self, message: ModelMessage) -> dict[str, Any]:
        said: dict[str, Any] = {"role": "assistant", "content": message.text or None}
        if message.calls:
            said["tool_calls"] = calls = list(map(self._call_json, message.calls))
            if Quirk.SIGNED_CALLS in self.quirks and "extra_content" not in calls[0]:
                said["tool_calls"] = [_UNSIGNED | call for call in calls]
        if Quirk.REASONED_CALLS in self.quirks:
            said["reasoning_content"] = ""
        own = {key: value for key, value in message.reasoning.items() if key in _REASONING_FIELDS}
        return said | _replayable(own)

    def _call_json(self, call: PastCall) -> dict[str, Any]:
        function = {"name": name_of(call), "arguments": arguments_of(call)}
        return {"id": self._id(call.id), "type": "function", "function": function, **call.extra}

    def _id(self, call_id: str) -> str:
        return fitted_id(call_id, _SHORT_ID) if Quirk.SHORT_IDS in self.quirks else call_id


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


def _absorb_call(reply: Reply, piece: dict[str, Any], whole: bool) -> None:
    function = piece.get("function") or {}
    index, call_id, name = piece.get("index"), piece.get("id"), function.get("name")
    arguments = function.get("arguments")
    if not isinstance(arguments, str):
        arguments = "" if arguments is None else json.dumps(arguments)
    # Some providers give no index, or the same one to every call, or one in the first piece.
    recent = reversed(reply.calls[-MOST_CALLS:])  # More are refused, and must not be slow to read.
    call = next((call for call in recent if index in (None, call.index)), None)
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
