"""Telegram's apps send a long text as several messages, and nothing marks them as one."""

from crew.telegram.pieces import LONGEST, units
from crew.telegram.tables import TelegramUpdate
from crew.telegram.updates import Incoming, Update
from workflows.telegram import commands

TRIMMED = 48  # An allowance for the white space that is dropped at a cut.
SHORTEST_PART = LONGEST // 2 - TRIMMED  # The desktop app cuts at a break anywhere past the half.
SECONDS_APART = 10

Parts = list[tuple[TelegramUpdate, Incoming]]


def parts_from(row: TelegramUpdate, message: Incoming) -> Parts:
    """This message, and those that have come so far which continue it."""
    parts = [(row, message)]
    while may_go_on(parts) and (following := _next_from_sender(*parts[-1])):
        if not _continues(parts[-1][1], following[1]):
            break
        parts.append(following)
    return parts


def may_go_on(parts: Parts) -> bool:
    return units(parts[-1][1].text) >= SHORTEST_PART


def joined(parts: Parts) -> Incoming:
    first, *rest = (message for _, message in parts)
    texts, entities = [first.text], list(first.entities)
    for message in rest:
        texts += [_lost_at_cut(texts[-1], message.text), message.text]
        entities += message.entities
    return first.model_copy(update={"text": "".join(texts), "entities": entities})


def _next_from_sender(
    row: TelegramUpdate, message: Incoming
) -> tuple[TelegramUpdate, Incoming] | None:
    later = TelegramUpdate.select().where(TelegramUpdate.id > row.id, TelegramUpdate.bot == row.bot)
    for each in later.order_by(TelegramUpdate.id).limit(100):
        other = Update.read(each.body).message
        if other and _who_and_where(other) == _who_and_where(message):
            return each, other
    return None


def _who_and_where(message: Incoming) -> tuple[int | None, int, int]:
    return message.sender.id if message.sender else None, message.chat.id, message.topic


def _continues(part: Incoming, following: Incoming) -> bool:
    return (
        bool(following.text)
        and units(part.text + following.text) > LONGEST - TRIMMED  # Or no cut was needed.
        and following.date - part.date <= SECONDS_APART
        and _author(following) == _author(part)
        and not commands.is_interjection(following.text)
    )


def _author(message: Incoming) -> str | None:
    return message.forward_origin.name if message.forward_origin else None


def _lost_at_cut(before: str, after: str) -> str:
    """A full message was cut wherever it ended. A shorter one was cut at a break."""
    is_full = units(before) >= LONGEST
    return "" if is_full or before[-1].isspace() or after[0].isspace() else "\n"
