"""Who hears of an event. It joins the commit that makes the event so, and so is never lost."""

from collections.abc import Iterable

from crew.base.errors import BadInput
from crew.base.secrets import redact
from crew.db.enums import MessageRole
from crew.db.tables import Conversation, Run
from crew.text import t
from workflows.channels.events import Notice, Progressed
from workflows.seams import Event, engine, kind_of

Destination = tuple[str, str]  # A channel's name, and an address on it.


def send(event: Event, destinations: Iterable[Destination]) -> None:
    for name, address in destinations:
        if channel := engine().channels.get(name):
            channel.send(address, event)


def here(run: Run) -> list[Destination]:
    """Where the conversation that asked for this run is held, unless that is the page."""
    return _held_at(run.root.conversation_id)


def to_owner(run: Run) -> list[Destination]:
    """For what must reach the owner, wherever the work began."""
    return of_conversation(kind_of(root := run.root).reports_to(root))


def listeners(run: Run) -> list[Destination]:
    """After a sleep or a background job the owner has left the page, so the channels hear too."""
    return to_owner(run) if run.unattended else here(run)


def of_conversation(conversation_id: int | None) -> list[Destination]:
    """Its own channel, or else the owner's address on each."""
    if held := _held_at(conversation_id):
        return held
    addresses = ((name, each.owners_address()) for name, each in engine().channels.items())
    return [(name, address) for name, address in addresses if address]


def require_a_channel() -> None:
    if not of_conversation(None):
        raise BadInput(t("There is nowhere to notify you. Connect Telegram first."))


def tell(run: Run, text: str) -> None:
    send(Notice(run.id, redact(text)), listeners(run))


def add_notice(run: Run, text: str) -> None:
    """Crew's words while a turn goes on, on the page too. The model never gets them."""
    run.add_message(MessageRole.NOTICE, text)
    tell(run, text)


def tell_of_progress(run: Run) -> None:
    send(Progressed(run.tree_id), here(run))


def _held_at(conversation_id: int | None) -> list[Destination]:
    held = Conversation.find(conversation_id)
    return [(held.channel, held.address or "")] if held and held.channel else []
