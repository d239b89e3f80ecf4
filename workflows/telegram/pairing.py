"""Connecting a bot, and pairing its owner by a one-time code instead of a numeric id."""

import os
import re
import secrets as randomness

from crew.base import clock, secrets
from crew.base.errors import BadInput
from crew.config.editor import change_config
from crew.config.settings import config
from crew.db.connection import transaction
from crew.telegram.bot import Bot, TelegramFault
from crew.telegram.tables import TelegramChat, TelegramPairing
from crew.telegram.updates import Incoming
from crew.text import t
from workflows.telegram import sending

CODE_SECONDS = 15 * 60
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that is mistaken for another.


def save_token(pasted: str) -> Bot:
    """Saves a token once Telegram has accepted it."""
    settings = config().telegram
    token = secrets.clean_key(settings.token_env, pasted)
    if not re.fullmatch(r"\d+:[\w-]+", token):
        raise BadInput(
            t("A token is a number, a colon and some letters. Copy all of it from @BotFather.")
        )
    if os.environ.get(settings.token_env, token) != token:
        raise BadInput(
            t(
                "{token_env} is set in Crew's environment, which wins. Change it there.",
                token_env=settings.token_env,
            )
        )
    bot = Bot(token, settings.api_url)
    try:
        bot.username()
    except TelegramFault as fault:
        refused = t("Telegram does not accept that token. Copy it again from @BotFather.")
        raise BadInput(refused if fault.kind == "token" else str(fault)) from None
    secrets.save_variable(settings.token_env, token)
    return bot


def new_code() -> str:
    """Replaces any earlier code. Ten letters are too many to guess in its quarter of an hour."""
    code = "".join(randomness.choice(_LETTERS) for _ in range(10))
    with transaction():
        TelegramPairing.delete().execute()
        TelegramPairing.add(code=code, expires_at=clock.now() + CODE_SECONDS)
    return code


def open_code() -> TelegramPairing | None:
    return TelegramPairing.select().where(TelegramPairing.expires_at > clock.now()).get_or_none()


def is_unused() -> bool:
    """A code that was used is gone. One that has expired is not."""
    return bool(TelegramPairing.select().exists())


def link(username: str, code: str) -> str:
    return f"https://t.me/{username}?start={code}"


def accept(message: Incoming) -> bool:
    """Lets in the sender of the open code, and uses it up. Only a private chat can pair."""
    offered, pairing = message.text.strip().removeprefix("/start").strip().upper(), open_code()
    if not (
        pairing and message.sender and message.chat.type == "private" and offered == pairing.code
    ):
        return False
    change_config(
        {"telegram": {"allow": list(dict.fromkeys([*config().telegram.allow, message.sender.id]))}}
    )
    pairing.delete_instance()
    sending.say(
        TelegramChat.at(message.chat.id, message.topic), t("Paired. Write to me, or send /help.")
    )
    return True
