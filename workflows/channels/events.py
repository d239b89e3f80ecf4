"""What a channel is told. A feature's own event extends one of these, so any channel can say it."""

from dataclasses import dataclass

from crew.db.tables import Approval, Message
from tasks.table import Step
from workflows.seams import Event


@dataclass(frozen=True)
class Said(Event):
    """An answer, or a result that is posted to the conversation."""

    message: Message


@dataclass(frozen=True)
class Asked(Event):
    approval: Approval


@dataclass(frozen=True)
class Decided(Event):
    """It goes wherever the request went."""

    approval: Approval


@dataclass(frozen=True)
class Stopped(Event):
    """The run has halted, failed or been cancelled. `explain_ending` has the words."""

    ended_at: float | None


@dataclass(frozen=True)
class Progressed(Event):
    """The run's tree has a new note."""


@dataclass(frozen=True)
class Notice(Event):
    """Crew's own words, which are never Markdown."""

    text: str


@dataclass(frozen=True)
class Stuck(Notice):
    """Retrying this step moves the run, once the owner has mended what the text names."""

    step: Step
