"""Fetching updates. Telegram forgets one once we ask for the next, so each is stored first."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from crew.base import clock
from crew.base.backoff import backoff
from crew.base.bus import bus
from crew.base.errors import CrewError
from crew.config.settings import config, owners_language
from crew.db.connection import database, transaction
from crew.telegram.bot import Bot, TelegramFault, current_bot
from crew.telegram.tables import TelegramBot, TelegramUpdate
from crew.telegram.updates import Update
from crew.text import duration, t
from tasks.steps import Wait, add_step
from tasks.table import Step
from workflows.seams import engine
from workflows.telegram import sending
from workflows.telegram.commands import menu
from workflows.telegram.sending import SCOPE, TelegramStep
from workflows.telegram.typing_sign import keep_typing

log = logging.getLogger(__name__)

POLL_SECONDS = 10
KEPT_BY_TELEGRAM = 24 * 3600
RIVAL_REMEMBERED_SECONDS = 60  # Two pollers take turns, so one good poll proves nothing.
QUIET_SECONDS = 2.5
MOST_LOOKS = 60


@dataclass
class Health:
    polled_at: float | None = None
    fault: CrewError | None = None
    fault_at: float = 0

    @property
    def kind(self) -> str | None:
        return getattr(self.fault, "kind", "token") if self.fault else None


def wait_for_rest(step: Step, latest: TelegramUpdate) -> Wait | None:
    """The parts of an album or a long text come one by one, and nothing marks the last."""
    health = engine().state(Health)
    if (not health.polled_at or health.kind == "down") and step.claims < MOST_LOOKS:
        return Wait(until=clock.now() + 0.5)  # The rest may have come while Crew could not hear.
    quiet_at = latest.created_at + QUIET_SECONDS
    return Wait(until=quiet_at) if 0 < quiet_at - clock.now() <= QUIET_SECONDS else None


@contextmanager
def listening() -> Iterator[None]:
    """Polls whenever a token is set. The caller holds the home lock."""
    stopping = threading.Event()
    for work in (_Poller(stopping).run, lambda: keep_typing(stopping)):
        threading.Thread(target=work, name="telegram", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


class _Poller:
    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._greeted: object = None
        self._offset: int | None = None
        self._health = engine().state(Health)

    def run(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            try:
                with owners_language():
                    self._poll()
                failures = 0
            except Exception as error:
                failures += 1
                _report(self._health, error)
                self._stopping.wait(getattr(error, "retry_after", 0) or min(backoff(failures), 15))
        database.close()

    def _poll(self) -> None:
        if (bot := current_bot()) is None:
            self._health.fault = self._health.polled_at = None
            self._stopping.wait(1)
            return
        self._greet(bot)
        # The offset is sent once, and briefly: after a quiet week, ids may start again lower.
        is_settled = self._health.polled_at and not (self._offset or self._health.fault)
        raw = bot.updates(self._offset, POLL_SECONDS if is_settled else 1)
        numbered = [u for u in raw if isinstance(u, dict) and _is_id(u.get("update_id"))]
        _store(bot, numbered)
        self._offset = max((update["update_id"] + 1 for update in numbered), default=None)
        _report(self._health, None)
        if not numbered:  # Against a server that answers at once, this would otherwise spin.
            self._stopping.wait(1 if raw else 0.05)

    def _greet(self, bot: Bot) -> None:
        if self._greeted == (bot, config().language):
            return
        self._offset = None
        remember_bot(bot)
        try:
            bot.set_menu(menu())
        except TelegramFault as fault:
            log.warning("The command menu was not registered. %s", fault)
        self._greeted = bot, config().language


def remember_bot(bot: Bot) -> TelegramBot:
    username = bot.username()
    with transaction():
        row = TelegramBot.with_id(bot.id) or TelegramBot.add(bot=bot.id, username=username)
        row.change(username=username)
        return row


def _store(bot: Bot, updates: list[dict[str, Any]]) -> None:
    row = TelegramBot.with_id(bot.id) or remember_bot(bot)
    away = clock.now() - (row.polled_at or clock.now())
    if not updates and row.polled_at and 0 <= away < 600:
        return
    with transaction():
        row.change(polled_at=clock.now())
        if away > KEPT_BY_TELEGRAM and (owner := sending.owners_chat()):
            text = t(
                "Crew was away for {time}. Telegram keeps messages for 24 hours, so it may have "
                "dropped older ones. Please send those again.",
                time=duration(away),
            )
            sending.say(owner, text)
        for raw in updates:
            update = Update.read(raw)
            key = {"bot": bot.id, "number": raw["update_id"], "mark": update.mark}
            if TelegramUpdate.get_or_none(**key):
                continue
            chat = update.about.chat.id if update.about else 0
            group = update.message and update.message.media_group_id
            album = f"{chat}:{update.sender}:{group}" if group else None
            stored = TelegramUpdate.add(body=raw, album=album, **key)
            add_step(
                TelegramStep.TELEGRAM_UPDATE,
                scope=SCOPE,
                line=f"from:{chat}",
                input={"update": stored.id},
            )


def _is_id(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 2**62


def _report(health: Health, error: Exception | None) -> None:
    before, was_connected = str(health.fault), health.polled_at
    if error is None:
        health.polled_at = clock.now()
        if health.kind != "poller" or clock.now() > health.fault_at + RIVAL_REMEMBERED_SECONDS:
            health.fault = None
    elif isinstance(error, CrewError):
        health.fault, health.fault_at = error, clock.now()
    else:
        log.error("Polling Telegram raised an error", exc_info=error)
        health.fault = TelegramFault(
            "down", t("Polling Telegram failed ({name}).", name=type(error).__name__)
        )
    if health.fault and str(health.fault) != before:
        log.warning("%s", health.fault)
    if str(health.fault) != before or not was_connected:
        bus.rows_changed()
