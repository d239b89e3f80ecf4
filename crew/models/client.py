"""The one client for models."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import httpx

from crew.base.files import decode
from crew.config.providers import COMPLAINTS, KnownProvider, ProtocolName, Quirk, quirks_of
from crew.config.settings import config
from crew.models import http
from crew.models.faults import ModelFault
from crew.models.http import Content, Deadline
from crew.models.messages import ModelRequest, Reply
from crew.models.protocols.anthropic import AnthropicMessages
from crew.models.protocols.base import ModelProtocol, as_json
from crew.models.protocols.chat import ChatCompletions
from crew.models.protocols.responses import Responses
from crew.models.protocols.usage import usage_in
from crew.models.routes import Endpoint, model_of, provider_of
from crew.text import t

PROTOCOLS: dict[ProtocolName, type[ModelProtocol]] = {
    "chat": ChatCompletions,
    "responses": Responses,
    "anthropic": AnthropicMessages,
}
SHORTEST_REPLY = 256  # In tokens. Credit for less is no credit.


def complete(
    at: Endpoint,
    request: ModelRequest,
    reply: Reply,
    silence: float,
    on_data: Callable[[], None] = lambda: None,
) -> None:
    """Fills `reply`, or raises ModelFault. Even then, `reply` holds whatever was billed."""
    protocol = protocol_at(at, request.route, request.quirks)
    try:
        _stream(protocol, at, request, reply, Deadline(silence), on_data)
    except ModelFault as fault:
        reply.may_be_billed |= fault.may_be_billed
        raise
    if reply.finish in (None, "error"):
        raise ModelFault(
            "down", t("the reply broke off") if reply.began else t("it sent no choices")
        )


def _stream(
    protocol: ModelProtocol,
    at: Endpoint,
    request: ModelRequest,
    reply: Reply,
    deadline: Deadline,
    on_data: Callable[[], None],
) -> None:
    content, headers = Content(protocol.body(request), "application/json"), protocol.headers(at.key)
    with http.exchange(at.base_url, protocol.path, headers, content, deadline) as response:
        _require_success(protocol, at, response)
        lines, reply.may_be_billed = http.lines_of(response, on_data), True
        try:
            for event in http.events_in(lines):
                progress = reply.progress
                if event is not http.DONE and (error := protocol.absorb(event, reply)):
                    reply.may_be_billed = reply.began
                    raise protocol.fault(error, response.status_code, response.headers, at)
                if event is http.DONE or protocol.is_last(event):
                    # Only chat completions fills the reply as it comes.
                    is_whole = reply.began and not reply.parts
                    reply.finish = reply.finish or ("stop" if is_whole else None)
                    return http.read_to_the_end(response, lines)
                if reply.progress != progress:
                    deadline.extend()
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            raise ModelFault("down", t("it sent something that is no chat reply")) from None
    return None


def refitted(at: Endpoint, request: ModelRequest, fault: ModelFault) -> ModelRequest | None:
    """The request as the provider's error says that it should be, if it says so."""
    protocol, limit = protocol_at(at, request.route, request.quirks), fault.reply_limit or 0
    if SHORTEST_REPLY <= limit < protocol.reply_limit(request):
        return replace(request, reply_limit=limit)
    absent = COMPLAINTS.keys() - protocol.quirks
    lacking = {quirk for quirk in absent if COMPLAINTS[quirk].search(fault.complaint)}
    return replace(request, quirks=request.quirks | lacking) if lacking else None


def transcribe(at: Endpoint, model: str, name: str, audio: bytes, timeout: float) -> Reply:
    form = httpx.Request("POST", at.base_url, data={"model": model}, files={"file": (name, audio)})
    content = Content(form.read(), form.headers["Content-Type"])
    answer = _json_from(at, "/audio/transcriptions", content, timeout)
    if not isinstance(answer, dict) or not isinstance(answer.get("text"), str):
        raise ModelFault("rejected", t("it sent no transcript"), may_be_billed=True)
    usage = answer.get("usage")
    return Reply(answer["text"], usage=usage_in(usage if isinstance(usage, dict) else {}))


def embed(at: Endpoint, model: str, texts: list[str], timeout: float) -> tuple[list[Any], Reply]:
    """A vector for each text, and what that cost."""
    answer = post_json(at, "/embeddings", {"model": model, "input": texts}, timeout)
    try:
        listed = sorted(answer["data"], key=lambda each: each.get("index", 0))
        vectors = [[float(number) for number in each["embedding"]] for each in listed]
    except (LookupError, TypeError, ValueError, AttributeError):
        vectors = []
    if len(vectors) != len(texts) or len({len(each) for each in vectors} - {0}) != 1:
        raise ModelFault(
            "rejected",
            t("{base_url}/embeddings sent no vector for each text", base_url=at.base_url),
        )
    usage = answer.get("usage")
    counted = {"completion_tokens": 0} | (usage if isinstance(usage, dict) else {})
    return vectors, Reply(usage=usage_in(counted))


def get_json(at: Endpoint, path: str, timeout: float = 30) -> Any:
    return _json_from(at, path, None, timeout)


def post_json(at: Endpoint, path: str, body: object, timeout: float) -> Any:
    return _json_from(at, path, Content(as_json(body), "application/json"), timeout)


def _json_from(at: Endpoint, path: str, content: Content | None, timeout: float) -> Any:
    protocol = protocol_at(at)
    headers = protocol.headers(at.key)
    with http.exchange(at.base_url, path, headers, content, Deadline(timeout)) as response:
        _require_success(protocol, at, response)
        try:
            return json.loads(b"\n".join(http.lines_of(response)))
        except ValueError:
            raise ModelFault(
                "rejected",
                t("{base_url}{path} does not answer in JSON", base_url=at.base_url, path=path),
            ) from None


def _require_success(protocol: ModelProtocol, at: Endpoint, response: httpx.Response) -> None:
    if response.status_code != 200:
        error = _error_in(b"\n".join(http.lines_of(response)))
        raise protocol.fault(error, response.status_code, response.headers, at)


def _error_in(body: bytes) -> Any:
    try:
        parsed = json.loads(body)
        parsed = parsed[0] if isinstance(parsed, list) else parsed
        return parsed.get("error") or parsed.get("detail") or parsed
    except (ValueError, AttributeError, LookupError):
        text = decode(body[:2000])
        return t("an HTML page") if text.lstrip().startswith("<") else text


def protocol_of(route: str) -> ModelProtocol:
    """Without its key, which may be missing."""
    name = provider_of(route)
    set_up = config().providers.get(name)
    at = Endpoint(name, set_up.base_url, protocol=set_up.protocol) if set_up else Endpoint(name, "")
    return protocol_at(at, route)


def protocol_at(
    at: Endpoint, route: str = "", learned: frozenset[Quirk] = frozenset()
) -> ModelProtocol:
    return _protocol(at.protocol, at.known, quirks_of(at.known, model_of(route)) | learned)


@lru_cache(maxsize=64)
def _protocol(name: ProtocolName, known: KnownProvider, quirks: frozenset[Quirk]) -> ModelProtocol:
    return PROTOCOLS[name](known, quirks)
