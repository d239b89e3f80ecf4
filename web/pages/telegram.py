"""Connecting Telegram, pairing, and how the connection stands."""

from crew.base.errors import BadInput, ConfigError
from crew.config.settings import config
from crew.telegram.bot import TelegramFault, current_bot, required_bot
from crew.telegram.tables import TelegramBot
from web.http import Routes, form
from web.rendering import go_back, page
from workflows.seams import engine
from workflows.telegram import pairing
from workflows.telegram.polling import Health, remember_bot

routes = Routes()


@routes.get("/telegram")
def show() -> str:
    try:
        bot = current_bot()
    except ConfigError:  # The frame shows it.
        bot = None
    known = TelegramBot.with_id(bot.id) if bot else None
    code, health = pairing.open_code(), engine().state(Health)
    return page(
        "telegram",
        "connections",
        "Telegram",
        known=known,
        health=health,
        polled_at=health.polled_at or (known and known.polled_at),
        allowed=config().telegram.allow,
        code=code,
        link=pairing.link(known.username, code.code) if known and code else None,
    )


@routes.post("/telegram")
def connect() -> str:
    remember_bot(pairing.save_token(form().get("token", "")))
    if not config().telegram.allow:
        pairing.new_code()
    return go_back()


@routes.post("/telegram/pair")
def pair() -> str:
    pairing.new_code()
    return go_back()


@routes.post("/telegram/unhook")
def remove_webhook() -> str:
    try:
        required_bot().delete_webhook()
    except TelegramFault as fault:
        raise BadInput(str(fault)) from None
    return go_back()
