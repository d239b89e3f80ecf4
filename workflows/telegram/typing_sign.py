"""Shows "typing" in each chat whose turn is at work. It is no step: a lost one does not matter."""

import threading
import time
from contextlib import suppress

from crew.base.bus import bus
from crew.base.errors import CrewError
from crew.db.connection import database
from crew.db.tables import TelegramChat
from crew.telegram.bot import Place, current_bot

REPEAT_SECONDS = 4  # Telegram shows it for five.
_AT_WORK = """id IN (
    SELECT conversation.chat_id
    FROM run CROSS JOIN conversation ON conversation.id = run.conversation_id
    WHERE run.status = 'running' AND run.holds_conversation = 1
    AND conversation.chat_id IS NOT NULL AND run.id NOT IN (
        SELECT scope FROM step WHERE status = 'waiting' AND line IS NULL
        AND (kind = 'approval_wait' OR cause = 'retry')))"""


def keep_typing(stopping: threading.Event) -> None:
    shown_at: dict[int, float] = {}
    while not stopping.wait(0.2):
        seen = bus.snapshot
        with suppress(CrewError):
            bot = current_bot()
            chats = TelegramChat.where(_AT_WORK) if bot else []
            shown_at = {chat.id: shown_at.get(chat.id, -REPEAT_SECONDS) for chat in chats}
            for chat in chats:
                if bot and time.monotonic() >= shown_at[chat.id] + REPEAT_SECONDS:
                    shown_at[chat.id] = time.monotonic()
                    bot.show_typing(Place(chat.chat, chat.topic))
        bus.wait(seen, 0.5 if shown_at else 30)
    database.close()
