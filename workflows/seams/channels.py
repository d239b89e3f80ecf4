"""A channel carries conversations somewhere other than the page. The events are in channels/."""

from dataclasses import dataclass
from typing import Protocol

from crew.db.tables import Conversation


@dataclass(frozen=True)
class Event:
    """Something that happened in a run. A channel passes over the kinds that it does not know."""

    run_id: int


class Channel(Protocol):
    """Each method is called inside a commit, so it queues steps and never waits for a network."""

    name: str

    def send(self, address: str, event: Event) -> None: ...

    def owners_address(self) -> str | None:
        """Where it reaches the owner about work that began elsewhere. None if it is not set up."""

    def conversation_at(self, address: str) -> Conversation:
        """The one that the next message from that address joins."""

    def request_seconds(self) -> float | None:
        """How long an approval waits in its conversations, if not as long as the agent's do."""
