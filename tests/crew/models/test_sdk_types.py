"""What Crew sends, and what the stand-ins answer, against the makers' own types."""

import json
import typing
from collections import abc
from functools import cache
from types import UnionType

import pytest
from pydantic import TypeAdapter
from typing_extensions import get_type_hints, is_typeddict

from crew import tool
from crew.config.providers import KNOWN_PROVIDERS
from crew.models import client
from crew.models.messages import Image, ModelMessage, ModelRequest, PastCall, Reply, Schema
from crew.models.routes import Endpoint
from tests.support import anthropic, responses

hints_of = cache(lambda kind: get_type_hints(kind, include_extras=True))


def fits(value, kind):
    """Stricter than pydantic, which checks an Iterable lazily and passes over unknown keys."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if is_typeddict(kind):
        hints = hints_of(kind)
        required = {
            key for key, hint in hints.items() if typing.get_origin(hint) is typing.Required
        }
        has_keys = isinstance(value, dict) and required <= value.keys() <= hints.keys()
        return has_keys and all(fits(each, hints[key]) for key, each in value.items())
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return fits(value, inner[0])
    if origin in (typing.Union, UnionType):
        return any(fits(value, each) for each in inner)
    if origin is typing.Literal:
        return value in inner
    if origin is dict:
        return isinstance(value, dict)
    if origin and (origin in (list, abc.Iterable) or "Sequence" in origin.__name__):
        return isinstance(value, list) and all(fits(each, inner[0]) for each in value)
    return isinstance(kind, type) and isinstance(value, kind)


def types_of(protocol):
    """Imported here, so that only the worker that runs these pays for it."""
    if protocol == "anthropic":
        from anthropic.types import RawMessageStreamEvent, message_create_params

        return message_create_params.MessageCreateParamsStreaming, RawMessageStreamEvent
    from openai.types.chat import completion_create_params
    from openai.types.responses import ResponseStreamEvent, response_create_params

    if protocol == "chat":
        return completion_create_params.CompletionCreateParamsStreaming, None
    return response_create_params.ResponseCreateParamsStreaming, ResponseStreamEvent


@tool(read_only=True)
def look(path: str, deep: bool = False) -> None:
    """Look."""


@tool(read_only=True)
def found(names: list[str]) -> None:
    """Loaded later."""


@pytest.mark.parametrize(
    ("name", "provider", "stand_in"),
    [
        ("chat", "openai", None),
        ("responses", "openai", responses),
        ("anthropic", "anthropic", anthropic),
    ],
)
def test_a_request_with_everything_in_it(name, provider, stand_in):
    request_type, event_type = types_of(name)
    protocol = client.protocol_at(Endpoint("p", KNOWN_PROVIDERS[provider].base_url, protocol=name))
    reply, asked = (
        Reply(),
        {"model": "m", "messages": [], "include": ["reasoning.encrypted_content"]},
    )
    if stand_in:
        for event in stand_in.events_for(
            asked, "Hm.", "Looking.", [("1", "look", '{"path": "a"}')], ""
        ):
            TypeAdapter(event_type).validate_python(event)
            assert not protocol.absorb(event, reply)
        assert (reply.text, reply.calls[0].arguments) == ("Looking.", '{"path": "a"}')
        assert reply.usage == (100, 10, None, 70, 20) and reply.reasoning
    own, foreign = (PastCall(each, "look", {"path": "a"}, {}) for each in ("own", "other"))
    messages = [
        ModelMessage("system", "Be brief."),
        ModelMessage("user", "See this.", [Image("image/png", b"png")]),
        ModelMessage("assistant", "Another route's.", calls=[foreign]),
        ModelMessage("tool", "Loaded.", call_id="other", loads=["found"]),
        ModelMessage("assistant", "Looking.", calls=[own], reasoning=reply.reasoning),
        ModelMessage("tool", "Seen.", call_id="own"),
        ModelMessage("user", "And?"),
    ]
    schema = Schema("answer", {"type": "object", "properties": {}})
    request = ModelRequest(
        "p:m", messages, [look, found], schema, "s1", must_call=True, reply_limit=999
    )
    body = json.loads(protocol.body(request))
    assert fits(body, request_type), body
    assert not fits(body | {"tools": [body["tools"][0] | {"stray": 1}]}, request_type)
