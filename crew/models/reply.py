"""A model's reply, put together from the pieces of a stream or from one whole body."""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from crew.config.schema import Price

TOOL_MARKUP = "<tool_call>"
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_THINKING = re.compile(r"\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)


@dataclass
class ProposedCall:
    index: object = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass
class Reply:
    content: str = ""
    calls: list[ProposedCall] = field(default_factory=list)
    reasoning: dict[str, Any] = field(default_factory=dict)  # Sent back under the same names.
    finish: str | None = None
    usage: dict[str, Any] = field(default_factory=dict)
    began: bool = False  # A provider took the request, so it may have been billed.

    @property
    def text(self) -> str:
        """The content, less the thinking that some local servers leave at its start."""
        thinking = _THINKING.match(self.content)
        return self.content[thinking.end() :] if thinking else self.content

    @property
    def has_markup(self) -> bool:
        return TOOL_MARKUP in self.text and TOOL_MARKUP in _CODE.sub("", self.text)

    def absorb(self, chunk: dict[str, Any]) -> None:
        self.began = True
        if isinstance(chunk.get("usage"), dict):
            self.usage = chunk["usage"]
        for choice in (chunk.get("choices") or [])[:1]:
            whole = "delta" not in choice and "message" in choice
            delta = choice.get("message" if whole else "delta") or {}
            self.finish = choice.get("finish_reason") or ("stop" if whole else self.finish)
            self.content += _text_in(delta.get("content") or delta.get("refusal"))
            self._absorb_reasoning(delta)
            for piece in delta.get("tool_calls") or ():
                self._absorb_call(piece, whole)

    def tokens(self, kind: str) -> int | None:
        count = _amount(self.usage.get(f"{kind}_tokens"))
        return None if count is None else int(count)

    def cost(self, price: Price | None) -> float | None:
        """What the provider reported, else what the owner's price implies, else unknown."""
        if (reported := _amount(self.usage.get("cost"))) is not None:
            details = self.usage.get("cost_details") if self.usage.get("is_byok") else None
            upstream = details.get("upstream_inference_cost") if isinstance(details, dict) else 0
            return reported + (_amount(upstream) or 0)
        prompt, completion = self.tokens("prompt"), self.tokens("completion")
        if price is None or prompt is None or completion is None:
            return None
        return (prompt * price.input + completion * price.output) / 1e6

    def _absorb_call(self, piece: dict[str, Any], whole: bool) -> None:
        function = piece.get("function") or {}
        index, call_id, name = piece.get("index"), piece.get("id"), function.get("name")
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)
        # Some providers give no index, or the same one to every call, or one in the first piece.
        call = next((call for call in reversed(self.calls) if index in (None, call.index)), None)
        if call is None or whole or (name and _is_another(call, index, call_id, name, arguments)):
            call = ProposedCall(index)
            self.calls.append(call)
        elif arguments == call.arguments and _is_whole(arguments):
            return  # The provider has sent the same call again.
        call.id = call.id or (call_id if isinstance(call_id, str) else "")
        call.name = call.name or str(name or "")
        call.arguments += arguments
        if piece.get("extra_content"):
            call.extra["extra_content"] = piece["extra_content"]

    def _absorb_reasoning(self, delta: dict[str, Any]) -> None:
        for name in ("reasoning", "reasoning_content"):
            if isinstance(delta.get(name), str):
                self.reasoning[name] = self.reasoning.get(name, "") + delta[name]
        if not isinstance(delta.get("reasoning_details"), list):
            return
        items = self.reasoning.setdefault("reasoning_details", [])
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
