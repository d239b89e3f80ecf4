"""A request to a model and its reply, in no protocol's words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from crew.config.schema import Price
from crew.tools.base import Tool

TOOL_MARKUP = "<tool_call>"
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_THINKING = re.compile(r"\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)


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

    @cached_property
    def encodings(self) -> dict[str, bytes]:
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
    is_bare: bool = False  # Without the protocol's optional fields, which some servers refuse.


class Usage(NamedTuple):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None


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
    usage: Usage = field(default_factory=Usage)
    began: bool = False  # A provider took the request, so it may have been billed.

    @property
    def text(self) -> str:
        """The content, less the thinking that some local servers leave at its start."""
        thinking = _THINKING.match(self.content)
        return self.content[thinking.end() :] if thinking else self.content

    @property
    def has_markup(self) -> bool:
        return TOOL_MARKUP in self.text and TOOL_MARKUP in _CODE.sub("", self.text)

    def cost(self, price: Price | None) -> float | None:
        """What the provider reported, else what the owner's price implies, else unknown."""
        prompt, completion, reported = self.usage
        if reported is not None or price is None or prompt is None or completion is None:
            return reported
        return (prompt * price.input + completion * price.output) / 1e6
