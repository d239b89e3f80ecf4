"""Telegram's part of `crew init` and of `crew check --online`."""

import time
from contextlib import ExitStack

import click

from crew.base.errors import CrewError
from crew.cli import session
from crew.cli.terminal import ask_secret, say
from crew.telegram.bot import Bot, TelegramFault, current_bot
from tasks import control
from tasks.lock import home_lock
from workflows.server import process
from workflows.server.process import running_steps
from workflows.telegram import pairing
from workflows.telegram.polling import listening
from workflows.telegram.sending import SCOPE

PROBE_SECONDS = 3


def connect() -> None:
    process.open_home()
    bot = _choose_bot()
    try:
        bot.require_no_webhook()
    except TelegramFault as fault:
        if fault.kind != "webhook" or not click.confirm("This bot has a webhook. Remove it?"):
            raise
        bot.delete_webhook()
    username, code = bot.username(), pairing.new_code()
    say(f"Open {pairing.link(username, code)} and press Start, or send {code} to @{username}.")
    say("Waiting for that. The code works once, for 15 minutes.")
    with ExitStack() as stack:
        polling_here = False
        while pairing.open_code() or (polling_here and control.active_step_in(SCOPE)):
            if not polling_here and home_lock.acquire("init", scope=SCOPE):
                polling_here = True
                stack.callback(home_lock.release)
                stack.enter_context(running_steps(only_tree=SCOPE))
                stack.enter_context(listening())
            time.sleep(0.1)
    if pairing.is_unused():
        raise CrewError("The code has expired. Run `crew init --telegram` again.")
    then = "Write to it." if session.server_url() else "It answers once `crew serve` runs."
    say(f"Paired with @{username}. {then}")


def _choose_bot() -> Bot:
    present = current_bot()
    if not present:
        say("In Telegram, send /newbot to @BotFather. It answers with a token.")
    hint = "Enter keeps the present one" if present else "it is not shown"
    pasted = ask_secret(f"The bot's token ({hint})")
    return present if present and not pasted.strip() else pairing.save_token(pasted)


def problem() -> str | None:
    """What keeps Telegram from working, if it is set up."""
    if (bot := current_bot()) is None:
        return None
    try:
        bot.username()
        bot.require_no_webhook()
        if session.server_url():  # A poll of our own would be the second poller.
            return session.telegram_problem()
        bot.updates(None, PROBE_SECONDS)  # With no offset, this confirms nothing.
    except TelegramFault as fault:
        return str(fault)
    return None
