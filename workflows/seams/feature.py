"""A feature is a list of what it plugs in. Every part is optional."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from crew.agents import Agent
from crew.db.tables import Run
from crew.tools.base import Tool
from workflows.seams.channels import Channel
from workflows.seams.equipment import Equipment
from workflows.seams.runs import Program, RunKind
from workflows.seams.steps import StepKind
from workflows.seams.witnesses import Witness


@dataclass(frozen=True, kw_only=True)
class Feature:
    tools: Sequence[Tool] = ()
    # As a tool's `words`, by name, for the calls that it makes itself and that are no tool's.
    words: Mapping[str, Callable[..., str]] = field(default_factory=dict)
    steps: Sequence[StepKind] = ()
    run_kinds: Sequence[RunKind] = ()
    programs: Sequence[Program] = ()
    channels: Sequence[Channel] = ()
    witnesses: Sequence[Witness] = ()
    # Fits one agent: which of the tools it holds, its gate rules, and its words in the prompt.
    equip: Callable[[Equipment], None] | None = None

    # A message from the owner that starts with a slash, as the model is to get it.
    expand_command: Callable[[Agent, str], str | None] | None = None
    # For the prompt, given an agent's id and a request's room. It is read once for each message.
    memory: Callable[[str, int], str] | None = None
    # What the model is told along with the owner's message. Inside a commit.
    news: Callable[[Run], list[str]] | None = None

    # Each joins the commit in which a run is given its conversation, or is about to read a message.
    on_begin: Callable[[Run], None] | None = None
    on_message: Callable[[Run, str], None] | None = None
    # Joins the commit that ends a run, however it ends.
    on_end: Callable[[Run], None] | None = None
    # Lasts as long as this process runs steps.
    while_running: Callable[[], AbstractContextManager[object]] | None = None
    # Lasts as long as it is the server.
    while_serving: Callable[[], AbstractContextManager[object]] | None = None
    # The server calls it as it starts and then every few seconds. It is safe to cut and repeat.
    tick: Callable[[], object] | None = None
    # Drops the bulk of an old run, inside a commit; and whatever else is older than a moment.
    prune_run: Callable[[Run], object] | None = None
    prune_before: Callable[[float], object] | None = None
    # Rewrites stored paths, given the home's old folder and its new one. Inside a commit.
    on_home_moved: Callable[[str, str], None] | None = None
