"""A request to a model and its reply, in no protocol's words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from crew.base.secrets import redact
from crew.config.providers import Quirk
from crew.config.schema import Price
from crew.models.markup import without_thinking
from crew.tools.base import Tool

LONGEST_REPLY = 16_000
MOST_CALLS = 128
CACHE_WRITE_FACTOR = 1.25  # Of the input price, at the providers that report writes.


class Image(NamedTuple):
    type: str
    data: bytes


class PastCall(NamedTuple):
    id: str
    name: str
    arguments: dict[str, Any]
    extra: dict[str, Any]  # What its provider wants back with it.


@dataclass(frozen=True)
class ModelMessage:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    images: Sequence[Image] = ()
    calls: Sequence[PastCall] = ()
    call_id: str = ""  # The call whose result it is.
    reasoning: dict[str, Any] = field(default_factory=dict)
    loads: Sequence[str] = ()  # The tools that this result has made available.

    def __post_init__(self) -> None:
        """Every word that a provider is sent passes here, so this is where secrets are masked."""
        calls = [call._replace(arguments=redact(call.arguments)) for call in self.calls]
        vars(self).update(text=redact(self.text), calls=calls)

    @cached_property
    def encodings(self) -> dict[object, bytes]:
        """By protocol. A long turn sends the same messages again, so each is encoded only once."""
        return {}


class Schema(NamedTuple):
    name: str
    definition: dict[str, Any]


@dataclass(frozen=True)
class ModelRequest:
    route: str
    messages: Sequence[ModelMessage]
    tools: Sequence[Tool] = ()
    schema: Schema | None = None  # The form that the answer must have.
    session: str | None = None  # The same for every request that may share a cached start.
    must_call: bool = False
    params: Mapping[str, Any] = field(default_factory=dict)  # The owner's.
    quirks: frozenset[Quirk] = frozenset()  # Beyond those that the route is known to have.
    reply_room: int = LONGEST_REPLY  # In tokens, for where a limit has to be sent.
    reply_limit: int | None = None  # The most that the provider has said it will allow.


class Usage(NamedTuple):
    prompt_tokens: int | None = None  # With those that were read from the cache or written to it.
    completion_tokens: int | None = None  # With the thinking.
    cost: float | None = None
    cached_tokens: int = 0
    cache_write_tokens: int = 0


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
    reasoning: dict[str, Any] = field(default_factory=dict)  # Stored, for its route to get back.
    parts: dict[int, dict[str, Any]] = field(default_factory=dict)  # Blocks or items, by index.
    finish: str | None = None
    usage: Usage = field(default_factory=Usage)
    began: bool = False
    may_be_billed: bool = False  # A provider took the request, and did not refuse it.
    progress: int = 0  # Grows with each piece of the answer, the thinking or a call.

    @property
    def text(self) -> str:
        return without_thinking(self.content)

    @property
    def is_filtered(self) -> bool:
        return str(self.finish).startswith("content_filter")  # Gemini adds its reason.

    def cost(self, price: Price | None) -> float | None:
        """What the provider reported, else what the owner's price implies, else unknown."""
        prompt, completion, reported, cached, written = self.usage
        if reported is not None or price is None or prompt is None or completion is None:
            return reported
        read = price.input if price.cached_input is None else price.cached_input
        write = price.input * CACHE_WRITE_FACTOR if price.cache_write is None else price.cache_write
        fresh = max(prompt - cached - written, 0)
        millionths = fresh * price.input + cached * read + written * write
        return (millionths + completion * price.output) / 1e6
