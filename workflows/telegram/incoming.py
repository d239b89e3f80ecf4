"""One update becomes a turn, a command or a decision, in one commit."""

import logging
from functools import partial

from peewee import fn

from crew.base.errors import CrewError
from crew.config.settings import config
from crew.db.connection import savepoint, transaction
from crew.db.enums import RunStatus
from crew.telegram.tables import TelegramChat, TelegramUpdate
from crew.telegram.transcript import words_of
from crew.telegram.updates import Incoming, Update
from crew.text import t
from tasks import inspection
from tasks.steps import Commit, Wait
from tasks.table import Lane, Step
from workflows.seams import step
from workflows.telegram import commands, decisions, media, pairing, pastes, sending, voice_answers
from workflows.telegram.chats import Heard, words_for
from workflows.telegram.polling import wait_for_rest
from workflows.telegram.sending import TelegramStep

log = logging.getLogger(__name__)

EDITABLE_SECONDS = 48 * 3600


@step(Lane.QUICK, waits_for=lambda _: t("the rest of the message"))
def telegram_update(step: Step) -> Commit:
    return partial(_handle, step)


def _handle(step: Step) -> Wait | None:
    row = TelegramUpdate.load(step.input["update"])
    update = Update.read(row.body)
    if update.about is None or update.sender is None:
        step.output = {"ignored": "it holds no message that can be read"}
    elif update.message and pairing.accept(update.message):
        row.change(body={})
    elif update.sender not in config().telegram.allow:
        log.info("Ignored Telegram user %d, who is not in telegram.allow.", update.sender)
        step.output = {"ignored": f"user {update.sender} is not in telegram.allow"}
        row.change(body={})
    elif row.taken:
        step.output = {"ignored": "it was read with an earlier message"}
    else:
        parts = pastes.parts_from(row, update.message) if update.message else []
        if parts and pastes.may_go_on(parts) and (wait := wait_for_rest(step, parts[-1][0])):
            return wait
        for later, _ in parts[1:]:
            later.change(taken=True)
        message = pastes.joined(parts) if parts else update.about
        _answer(update, Heard(row, message, TelegramChat.at(message.chat.id, message.topic)))
    return None


def _answer(update: Update, heard: Heard) -> None:
    if update.edited_message:
        if _was_rewritten(heard):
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


def _was_rewritten(heard: Heard) -> bool:
    """A reaction, or a move of a live location, also arrives as an edit."""
    row, message = heard.row, heard.message
    if message.location:
        return False
    same = TelegramUpdate.bot == row.bot, TelegramUpdate.mark == row.mark
    versions = TelegramUpdate.select().where(*same, TelegramUpdate.id < row.id)
    latest = versions.order_by(TelegramUpdate.id.desc()).first()
    if earlier := latest and Update.read(latest.body).about:
        return _editable_in(earlier) != _editable_in(message)
    return message.date <= message.edit_date <= message.date + EDITABLE_SECONDS


def _editable_in(message: Incoming) -> object:
    file = message.file.file_unique_id if message.file else None
    return message.text, message.caption, message.links, file


def _on_message(heard: Heard) -> str | None:
    message: Incoming = heard.message
    if message.file:
        if refusal := media.refusal_of(message):
            return refusal
        if message.voice and (question := decisions.question_meant(heard)):
            voice_answers.accept(heard, question)
            return None
        return media.accept(heard)
    if kind := message.unreadable_kind:
        return t(
            "I cannot read this kind of message ({kind}). Send text, a file or a voice note.",
            kind=kind,
        )
    if not (message.text.strip() or message.location or message.venue or message.contact):
        return None
    # Forwarded words are someone else's, so they are no command.
    if commands.is_command(message.text) and not message.forward_origin:
        return commands.run(heard)
    if question := decisions.question_meant(heard):
        # The agent knows its own question, but not which part of it was selected.
        is_selection = bool(message.quoted and message.quote)
        return decisions.answer(heard, question, words_of(message, with_quote=is_selection))
    run = heard.start_turn(words_for(heard.conversation.agent, message))
    return decisions.reminder(heard) if run.status == RunStatus.QUEUED else None


def prune_updates(before: float) -> None:
    """Drops the raw messages. Their rows stay, by which a repeated update is known."""
    reading = Step.kind.in_(
        [TelegramStep.TELEGRAM_UPDATE, TelegramStep.TELEGRAM_MEDIA, TelegramStep.VOICE_ANSWER]
    )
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
