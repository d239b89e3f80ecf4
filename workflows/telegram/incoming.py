"""One update becomes a turn, a command or a decision, in one commit."""

import logging
from functools import partial

from peewee import fn

from crew.base.errors import CrewError
from crew.config.settings import config, owners_language
from crew.db.connection import savepoint, transaction
from crew.db.enums import RunStatus
from crew.telegram.tables import TelegramChat, TelegramUpdate
from crew.telegram.updates import Incoming, Update
from crew.text import t
from tasks import inspection
from tasks.steps import Commit
from tasks.table import Lane, Step
from workflows.seams import step
from workflows.telegram import commands, decisions, media, pairing, sending
from workflows.telegram.chats import Heard, words_for
from workflows.telegram.sending import TelegramStep

log = logging.getLogger(__name__)


@step(Lane.QUICK)
def telegram_update(step: Step) -> Commit:
    return partial(_handle, step)


def _handle(step: Step) -> None:
    row = TelegramUpdate.load(step.input["update"])
    update = Update.read(row.body)
    with owners_language():
        if update.about is None or update.sender is None:
            step.output = {"ignored": "it holds no message that can be read"}
        elif update.message and pairing.accept(update.message):
            row.change(body={})
        elif update.sender not in config().telegram.allow:
            log.info("Ignored Telegram user %d, who is not in telegram.allow.", update.sender)
            step.output = {"ignored": f"user {update.sender} is not in telegram.allow"}
            row.change(body={})
        else:
            chat = TelegramChat.at(update.about.chat.id, update.about.topic)
            _answer(update, Heard(row, update.about, chat))


def _answer(update: Update, heard: Heard) -> None:
    if update.edited_message:
        if heard.message.words:  # A live location arrives as a stream of edits.
            sending.say(heard.chat, t("I do not read edits. Send it again, or /stop the turn."))
        return
    press = update.callback_query
    try:
        with savepoint():
            words = decisions.press(heard, press.data) if press else _on_message(heard)
    except CrewError as error:
        words = str(error)
        if press:  # The pop-up is short and soon gone, and may come too late.
            sending.say(heard.chat, words)
    if press:
        sending.answer_press(press.id, words or "")
    elif words:
        sending.say(heard.chat, words)


def _on_message(heard: Heard) -> str | None:
    message: Incoming = heard.message
    if message.file:
        return media.accept(heard)
    if kind := message.unreadable_kind:
        return t(
            "I cannot read this kind of message ({kind}). Send text, a file or a voice note.",
            kind=kind,
        )
    if not message.text.strip():
        return None
    # Forwarded words are someone else's, so they neither command nor answer.
    if not message.forward_origin:
        if commands.is_command(message.text):
            return commands.run(heard)
        if decisions.answer_question(heard):
            return None
    run = heard.start_turn(words_for(heard.conversation.agent, message))
    return decisions.reminder(heard) if run.status == RunStatus.QUEUED else None


def prune_updates(before: float) -> None:
    """Drops the raw messages. Their rows stay, by which a repeated update is known."""
    reading = Step.kind.in_([TelegramStep.TELEGRAM_UPDATE, TelegramStep.TELEGRAM_MEDIA])
    while True:
        with transaction():
            oldest_open = (
                Step.select(fn.min(Step.created_at)).where(inspection.LISTED, reading).scalar()
            )
            until = min(before, oldest_open - 86400) if oldest_open else before
            whole = TelegramUpdate.body != {}, TelegramUpdate.created_at < until
            batch = TelegramUpdate.select(TelegramUpdate.id).where(*whole).limit(500)
            if not TelegramUpdate.update(body={}).where(TelegramUpdate.id.in_(batch)).execute():
                return
