"""A kind of step: its function, its sentence for the queue, and its clean-up."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from crew.config.settings import config
from crew.db.tables import Run
from crew.models.http import WHOLE_REPLY_FACTOR
from tasks.steps import StepFunction, Task, Wait, add_step
from tasks.table import Lane, Step


class CoreStep(StrEnum):
    """The steps of a turn queue one another, so they go by name. Others go by their function."""

    MODEL_CALL = auto()
    TOOL_CALL = auto()
    APPROVAL_WAIT = auto()
    DENIAL = auto()


class Action(StrEnum):
    """What would move a run or a step. The page and Telegram show these as buttons."""

    DECIDE = auto()
    RESUME = auto()
    RETRY = auto()
    REPEAT = auto()  # A retry of something that may already have had its effect.
    RUN_NOW = auto()
    WAKE = auto()
    DISMISS = auto()
    CANCEL = auto()


@dataclass(frozen=True)
class Explanation:
    state: str
    move: str = ""  # For the terminal and the API, in place of the buttons.
    actions: tuple[Action, ...] = ()

    def __str__(self) -> str:
        return f"{self.state} {self.move}".strip()


@dataclass(frozen=True, eq=False)
class StepKind(Task):
    # Ends the sentence "Waiting for …". By default, that is its call, or else its name.
    waits_for: Callable[[Step], str] | None = None
    # The whole sentence while it is parked, where that one is not enough.
    explain: Callable[[Step], Explanation | None] | None = None
    # Joins the commit that cancels it.
    on_cancel: Callable[[Step], None] | None = None
    # The owner has written to its busy conversation. True if the turn will now end its wait.
    on_message: Callable[[Step], bool] | None = None
    # Whether words that steer its run would ever be read.
    reads_inbox: Callable[[Step], bool] = lambda step: True
    wakes_early: bool = False  # The owner may end its wait, by a retry or by steering.
    follows_run: bool = False  # It comes after its run has ended, and is retried on its own.
    is_timer: bool = False  # It is always parked for some later time, so pages do not list it.
    keeps_payload: bool = False  # Pruning leaves it whole.


def step(lane: Lane, **traits: Any) -> Callable[[StepFunction], StepKind]:
    """Makes a function a kind of step. It can be queued once a feature lists it."""
    return lambda function: StepKind(function, lane, **traits)


def queue_step(
    kind: StepKind | str,
    run: Run,
    wait: Wait | None = None,
    time_limit: float | None = None,
    **input: Any,
) -> Step:
    return add_step(
        kind, wait, run_id=run.id, scope=run.tree_id, time_limit=time_limit, input=input
    )


def queue_model_call(run: Run, wait: Wait | None = None) -> Step:
    return queue_step(CoreStep.MODEL_CALL, run, wait, model_time_limit())


def model_time_limit() -> float:
    # The client keeps its own deadline. This is for what it cannot end, such as a name lookup.
    return config().model_timeout_seconds * WHOLE_REPLY_FACTOR + 5
