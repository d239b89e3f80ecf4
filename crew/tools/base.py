"""The @tool decorator."""

import inspect
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, overload

from pydantic_core import to_jsonable_python

from crew.agents import Agent
from crew.base.files import decode
from crew.db.enums import Effect
from crew.db.tables import Run
from crew.tools.context import ToolContext
from crew.tools.reach import Reach
from crew.tools.results import Deferred, FromFiles, Result
from crew.tools.signature import Signature

TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


Review = Callable[[Run, dict[str, Any]], str | None]
Reaching = Callable[[Agent, dict[str, Any]], Reach | None]


@dataclass(frozen=True, eq=False)
class Tool:
    function: Callable[..., Any]
    read_only: bool
    repeatable: bool
    asks: bool
    paths: Sequence[str]
    timeout: float
    review: Review | None
    rare: bool
    preview: Callable[..., bytes] | None = field(default=None, kw_only=True)
    check: Callable[..., object] | None = field(default=None, kw_only=True)
    describe: Callable[..., dict[str, str]] | None = field(default=None, kw_only=True)
    source: str | None = field(default=None, kw_only=True)
    reach: Reaching | None = field(default=None, kw_only=True)
    verbatim: bool = field(default=False, kw_only=True)
    words: Callable[..., str] | None = field(default=None, kw_only=True)
    # Given a call's arguments: whether that call only reads, though others of the tool's do not.
    reads_if: Callable[[dict[str, Any]], bool] | None = field(default=None, kw_only=True)
    hidden: Sequence[str] = field(default=(), kw_only=True)  # Parameters left out of its schema.

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def effect(self) -> Effect:
        if self.read_only:
            return Effect.NONE
        return Effect.REPEATABLE if self.repeatable else Effect.ONCE

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.function, self.hidden)

    @property
    def schema(self) -> dict[str, Any]:
        """Its name, description and parameters."""
        return self.signature.schema

    @property
    def description(self) -> str:
        return str(self.schema["description"])

    def as_called_with(self, arguments: dict[str, Any]) -> "Tool":
        return self._reading if self.reads_if and self.reads_if(arguments) else self

    @cached_property
    def _reading(self) -> "Tool":
        return replace(self, read_only=True, repeatable=True, asks=False, reads_if=None)

    def convert(self, given: dict[str, Any]) -> dict[str, Any]:
        return self.signature.convert(given)

    def paths_in(self, arguments: dict[str, Any]) -> list[str]:
        values = [arguments[name] for name in self.paths if arguments.get(name) is not None]
        return [path for value in values for path in ([value] if isinstance(value, str) else value)]

    def invoke(self, context: ToolContext, arguments: dict[str, Any]) -> Result | Deferred:
        returned = self.function(**self.signature.bind(context, arguments))
        if inspect.iscoroutine(returned):
            import asyncio

            returned = asyncio.run(returned)
        if isinstance(returned, Result | Deferred):
            return returned
        read_from = returned.read_from if isinstance(returned, FromFiles) else None
        return Result(str(as_text(returned)), source=self.source, read_from=read_from)


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(
    *,
    read_only: bool = ...,
    repeatable: bool = ...,
    asks: bool | None = ...,
    paths: Sequence[str] = ...,
    timeout: float = ...,
    review: Review | None = ...,
    rare: bool = ...,
    preview: Callable[..., bytes] | None = ...,
    check: Callable[..., object] | None = ...,
    describe: Callable[..., dict[str, str]] | None = ...,
    source: str | None = ...,
    local: bool = ...,
    reach: Reaching | None = ...,
    verbatim: bool = ...,
    words: Callable[..., str] | None = ...,
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    read_only: bool = False,
    repeatable: bool = False,
    asks: bool | None = None,
    paths: Sequence[str] = (),
    timeout: float = 120,
    review: Review | None = None,
    rare: bool = False,
    preview: Callable[..., bytes] | None = None,
    check: Callable[..., object] | None = None,
    describe: Callable[..., dict[str, str]] | None = None,
    source: str | None = None,
    local: bool = False,
    reach: Reaching | None = None,
    verbatim: bool = False,
    words: Callable[..., str] | None = None,
) -> Any:
    """Makes a function a tool. Its schema comes from its type hints and docstring.

    Args:
        read_only: It changes nothing, so it may run beside other calls and be repeated.
        repeatable: It changes something, but doing so twice is harmless.
        asks: Whether it needs the owner's approval. By default, unless it is read-only.
        paths: The parameters that hold workspace paths, for the gate to check.
        timeout: Seconds after which the call is given up.
        review: Judges a call at the gate. It raises ToolError to refuse it, or returns why the
            owner must be asked even in an autonomous conversation.
        rare: It is left out of the prompt until tool_search finds it.
        preview: Given the tool's arguments, returns what it would write to its first path, or
            raises ToolError. The owner is shown the diff, and approves that change alone.
        check: Given the tool's arguments before the owner is asked. It raises ToolError if the call
            is bound to fail, and changes nothing.
        describe: Given the tool's arguments, returns by label what the card shows in their place.
            The owner approves that alone. It contacts no one, and may raise ToolError.
        source: Its results and errors are outside text, from the source of this name.
        local: It sends nothing off this machine. Any other tool of the owner's is taken to.
        reach: Given the agent and the arguments, says how those get beyond the workspace.
        verbatim: It returns what someone else wrote, so no address in that is the model's own.
        words: Says a call in a few words for the owner, such as "Edit notes.md". It is given the
            arguments that it names, each as one short line of text.
    """

    def make(function: Callable[..., Any]) -> Tool:
        must_ask = not read_only if asks is None else asks
        named = [paths] if isinstance(paths, str) else paths
        return Tool(
            function,
            read_only,
            repeatable or read_only,
            must_ask,
            named,
            float(timeout),
            review,
            rare,
            preview=preview,
            check=check,
            describe=describe,
            source=source,
            reach=(lambda *_: None) if local else reach,
            verbatim=verbatim,
            words=words,
        )

    return make(function) if function else make


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return "Done."
    if isinstance(value, bytes | bytearray):
        return decode(bytes(value))
    try:
        return json.dumps(
            value, ensure_ascii=False, default=partial(to_jsonable_python, fallback=str)
        )
    except (TypeError, ValueError):
        return str(value)
