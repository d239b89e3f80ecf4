"""Shows "typing" in each chat whose turn is at work. It is no step: a lost one does not matter."""

import threading
import time
from contextlib import suppress

from peewee import JOIN

from crew.base.bus import bus
from crew.base.errors import CrewError
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import database
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Run
from crew.telegram.bot import Place, current_bot
from crew.telegram.tables import TelegramChat
from tasks.table import Cause, Step, StepStatus
from workflows.seams import CoreStep
from workflows.telegram import sending

REPEAT_SECONDS = 4  # Telegram shows it for five.


def keep_typing(stopping: threading.Event) -> None:
    shown_at: dict[int, float] = {}
    while not stopping.wait(0.2):
        seen = bus.snapshot
        with suppress(CrewError):
            bot = current_bot()
            chats = _chats_at_work() if bot else []
            shown_at = {chat.id: shown_at.get(chat.id, -REPEAT_SECONDS) for chat in chats}
            for chat in chats:
                if bot and time.monotonic() >= shown_at[chat.id] + REPEAT_SECONDS:
                    shown_at[chat.id] = time.monotonic()
                    bot.show_typing(Place(chat.chat, chat.topic))
        bus.wait(seen, 0.5 if shown_at else 30)
    database.close()


@compiled.rows
def _chats_at_work() -> Query[TelegramChat]:
    is_held_up = (Step.kind == CoreStep.APPROVAL_WAIT) | (Step.cause == Cause.RETRY)
    parked = Step.status == StepStatus.WAITING, Step.line.is_null(), is_held_up
    addresses = (
        Run.select(Conversation.address.cast("INTEGER"))
        .join(Conversation, JOIN.CROSS)
        .where(Conversation.id == Run.conversation_id, Conversation.channel == sending.CHANNEL)
        .where(Run.status == RunStatus.RUNNING, Run.holds_conversation == 1)
        .where(Run.id.not_in(Step.select(Step.scope).where(*parked, Step.scope.is_null(False))))
    )
    return TelegramChat.select().where(TelegramChat.id.in_(addresses))
