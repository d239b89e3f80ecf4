"""What a protocol does: request out, reply in, fault classified. HTTP itself is the client's."""

import base64
import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from crew.base.files import digest
from crew.base.secrets import redact
from crew.config.providers import UNKNOWN, KnownProvider, Quirk
from crew.models.faults import ModelFault, fault_from
from crew.models.messages import Image, ModelMessage, ModelRequest, PastCall, Reply
from crew.models.protocols.schemas import acceptable
from crew.models.routes import Endpoint, model_of
from crew.tools.base import Tool

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_USUAL_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


class ModelProtocol(ABC):
    """One protocol, as one provider speaks it."""

    path: str  # Under the provider's base_url.
    limit_field: str

    def __init__(
        self, provider: KnownProvider = UNKNOWN, quirks: frozenset[Quirk] = frozenset()
    ) -> None:
        self.provider, self.quirks = provider, quirks
        self.has_options = Quirk.NO_OPTIONS not in quirks
        self._tools = lru_cache(maxsize=64)(self._encode_tools)

    @abstractmethod
    def options(self, request: ModelRequest) -> dict[str, Any]:
        """The fields beside the model, the tools and the messages."""

    @abstractmethod
    def contents(self, request: ModelRequest) -> bytes:
        """The tools and then the messages, as fields of the body. So a request only grows."""

    @abstractmethod
    def tool_json(
        self, name: str, description: str, parameters: dict[str, Any]
    ) -> dict[str, Any]: ...

    @abstractmethod
    def message_json(self, message: ModelMessage) -> list[dict[str, Any]]:
        """What it adds to the list that holds it."""

    @abstractmethod
    def absorb(self, event: Any, reply: Reply) -> object:
        """Adds one event of a stream, or a whole body. Returns the error in it, if any."""

    def is_last(self, event: Any) -> bool:
        """Where a stream has no [DONE]."""
        return False

    def headers(self, key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def fault(
        self, error: object, status: int, headers: Mapping[str, str], at: Endpoint
    ) -> ModelFault:
        return fault_from(error, status, headers, at)

    def body(self, request: ModelRequest) -> bytes:
        return b"%s,%s}" % (as_json(self.fields(request))[:-1], self.contents(request))

    def fields(self, request: ModelRequest) -> dict[str, Any]:
        own = {"model": model_of(request.route), "stream": True} | self.options(request)
        if self.provider.session_field and request.session and self.has_options:
            own[self.provider.session_field] = request.session
        named = next((name for name in _LIMIT_FIELDS if name in request.params), None)
        if named:
            own.pop(self.limit_field, None)
        elif self.provider.reserves_credit:
            own[self.limit_field] = request.reply_room
        fields = _merged(own, request.params)
        if request.reply_limit:
            fields[named or self.limit_field] = request.reply_limit
        return fields

    def reply_limit(self, request: ModelRequest) -> float:
        """The one that is sent."""
        limits = map(self.fields(request).get, _LIMIT_FIELDS)
        return next((limit for limit in limits if isinstance(limit, int)), math.inf)

    def size_of(self, messages: Iterable[ModelMessage], tools: Sequence[Tool] = ()) -> int:
        """The room that these take in a request, in bytes."""
        return sum(map(len, map(self.encoded, messages))) + len(self.tools_field(tools))

    def encoded(self, message: ModelMessage) -> bytes:
        if (data := message.encodings.get(self)) is None:
            data = message.encodings[self] = as_json(self.message_json(message))[1:-1]
        return data

    def tools_field(self, tools: Sequence[Tool]) -> bytes:
        return self._tools(tuple(tools)) if tools else b""

    def described(self, tool: Tool) -> dict[str, Any]:
        parameters = redact(acceptable(tool.schema["parameters"]))
        return self.tool_json(tool.name, redact(tool.description), parameters)

    def late_tools(self, request: ModelRequest) -> dict[int, list[Tool]]:
        """By the position of the result that loaded them, where they can be added there."""
        if Quirk.LATE_TOOLS not in self.quirks or not self.has_options:
            return {}
        unplaced = {tool.name: tool for tool in request.tools[1:]}  # One has to be at the start.
        loading = ((at, each.loads) for at, each in enumerate(request.messages) if each.loads)
        found = {at: [unplaced.pop(n) for n in names if n in unplaced] for at, names in loading}
        return {at: tools for at, tools in found.items() if tools}

    def _encode_tools(self, tools: tuple[Tool, ...]) -> bytes:
        return b'"tools":%s,' % as_json(list(map(self.described, tools)))


def as_json(value: object) -> bytes:
    # Python's escape for a lone surrogate is JSON's too.
    return _to_json(value).encode(errors="backslashreplace")


def fitted_id(call_id: str, allowed: re.Pattern[str] = _USUAL_ID) -> str:
    """Nine letters and digits suit every provider."""
    return call_id if allowed.fullmatch(call_id) else digest(call_id)[:9]


def name_of(call: PastCall) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"


def arguments_of(call: PastCall) -> str:
    return json.dumps(call.arguments, ensure_ascii=False)


def base64_of(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def url_of(image: Image) -> str:
    return f"data:{image.type};base64,{base64_of(image)}"


def _merged(own: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The owner's null takes a field out."""
    merged = dict(own)
    for key, value in given.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(own.get(key), dict):
            merged[key] = _merged(own[key], value)
        else:
            merged[key] = value
    return merged
