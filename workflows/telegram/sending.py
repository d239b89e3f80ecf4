"""Queueing what Telegram has to be told, in the commit that makes it so."""

from contextlib import suppress
from enum import StrEnum, auto
from typing import Any

from crew.base.errors import CrewError
from crew.base.secrets import redact
from crew.config.settings import config
from crew.telegram.bot import current_bot
from crew.telegram.tables import TelegramChat
from tasks.steps import add_step

CHANNEL = "telegram"
# These steps are in no turn's tree, so `crew ask` never runs them and pairing runs only them.
SCOPE = -1
SEND_SECONDS = 1200  # 50 MB on a slow line.


class TelegramStep(StrEnum):
    TELEGRAM_UPDATE = auto()
    TELEGRAM_MEDIA = auto()
    VOICE_ANSWER = auto()
    DELIVER = auto()
    ANSWER_PRESS = auto()


def queue(chat: TelegramChat, run_id: int | None, what: str, **about: Any) -> None:
    add_step(
        TelegramStep.DELIVER,
        run_id=run_id,
        scope=SCOPE,
        line=line_to(chat),
        time_limit=SEND_SECONDS,
        input={"chat": chat.id, "what": what, **about},
    )


def say(chat: TelegramChat, text: str) -> None:
    """Plain words, never read as Markdown."""
    queue(chat, None, "text", text=redact(text))


def answer_press(press_id: str, text: str) -> None:
    # In no line: the button spins until this is sent, so it must not wait behind a long reply.
    add_step(
        TelegramStep.ANSWER_PRESS, scope=SCOPE, input={"press": press_id, "text": redact(text)}
    )


def owners_chat() -> TelegramChat | None:
    with suppress(CrewError):  # A token that cannot be read must not stop a turn.
        if config().telegram.allow and current_bot():
            return TelegramChat.at(config().telegram.allow[0])
    return None


def line_to(chat: TelegramChat) -> str:
    return f"to:{chat.id}"
