"""What a tool may return besides a value. It never touches the queue, so it asks for steps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crew.agents import Agent
    from crew.config.schema import ScheduleSpec
    from crew.flows.library import FlowFile
    from crew.memory.store import Change


@dataclass(frozen=True)
class Result:
    text: str
    write: Callable[[], object] | None = None  # Joins the step's commit, so it happens once.


@dataclass(frozen=True)
class RunCommand:
    command: str
    folder: Path
    environment: dict[str, str]
    timeout: float
    shell: list[str]  # What comes before -c: the shell, and any sandbox around it.


@dataclass(frozen=True)
class AskModel:
    """One question with no history. `finish` makes the result of the answer."""

    routes: list[str]
    content: object
    finish: Callable[[str], str] = str
    otherwise: Callable[[str], str] | None = None  # The result if no route answers, given why.
    schema: tuple[str, dict[str, Any]] | None = None


@dataclass(frozen=True)
class RunScript:
    code: str


@dataclass(frozen=True)
class AskOwner:
    """The question is in the call's arguments."""


@dataclass(frozen=True)
class StartChild:
    agent: Agent
    task: str
    files: list[str]
    background: bool
    budget: float | None
    folder: str | None


@dataclass(frozen=True)
class StartFlow:
    flow: FlowFile
    inputs: dict[str, str]


@dataclass(frozen=True)
class Sleep:
    until: float


@dataclass(frozen=True)
class AddSchedule:
    spec: ScheduleSpec


@dataclass(frozen=True)
class DropSchedule:
    schedule_id: int


@dataclass(frozen=True)
class SteerJob:
    ref: str
    text: str


@dataclass(frozen=True)
class CancelJob:
    ref: str


@dataclass(frozen=True)
class Propose:
    kind: str
    changes: list[Change]


@dataclass(frozen=True)
class InCommit:
    """For a write whose result depends on the rows as they then stand. It may raise CrewError."""

    act: Callable[[], str]


Act = Sleep | AddSchedule | DropSchedule | SteerJob | CancelJob | Propose | InCommit
Request = RunCommand | RunScript | AskModel | AskOwner | StartChild | StartFlow | Act
