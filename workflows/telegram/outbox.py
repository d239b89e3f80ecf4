"""Queues what Telegram has to be told, in the commit that makes it so. compose.py has the words."""

from contextlib import suppress
from typing import Any

from crew.base.errors import CrewError
from crew.base.secrets import redact
from crew.config.settings import config
from crew.db.tables import (
    Approval,
    Conversation,
    MemoryProposal,
    Message,
    Occurrence,
    Run,
    Schedule,
    TelegramChat,
)
from crew.telegram.bot import current_bot
from tasks.steps import add_step
from tasks.table import Step
from workflows.telegram import SCOPE

SEND_SECONDS = 1200  # 50 MB on a slow line.


def say(chat: TelegramChat, text: str) -> None:
    """Plain words, never read as Markdown."""
    _queue(chat, None, "text", text=redact(text))


def tell(run: Run, text: str) -> None:
    if chat := chat_of(run) or _chat_of_job(run):
        _queue(chat, run.id, "text", text=redact(text))


def answer(run: Run, message: Message) -> None:
    if chat := _chat_for_outcome(run):
        _queue(chat, run.id, "reply", message=message.id)


def aside(run: Run, message: Message) -> None:
    if chat := chat_of(run) or _chat_of_job(run) or (owners_chat() if run.unattended else None):
        post(chat, message, None)


def post(chat: TelegramChat, message: Message, reminder: Occurrence | None) -> None:
    _queue(chat, message.run_id, "reply", message=message.id, reminder=reminder and reminder.id)


def undoable(run: Run, schedule: Schedule) -> None:
    if chat := chat_of(run):
        _queue(chat, run.id, "undoable", schedule=schedule.id)


def ending(run: Run) -> None:
    if run.status != "done" and (chat := _chat_for_outcome(run)):
        _queue(chat, run.id, "ending", ended_at=run.ended_at)


def status(run: Run) -> None:
    """The status message shows the notes as they stand, so one waiting update covers for more."""
    if chat := chat_of(run):
        unsent = Step.where("line = ? AND ended_at IS NULL AND attempts = 0", line_to(chat))
        if not any(
            step.run_id == run.tree_id and step.input["what"] == "status" for step in unsent
        ):
            _queue(chat, run.tree_id, "status")


def card(approval: Approval) -> None:
    run = Run.load(approval.run_id)
    if chat := chat_of(run) or _chat_of_job(run) or owners_chat():
        _queue(chat, approval.run_id, "card", approval=approval.id)


def outcome(approval: Approval) -> None:
    """Follows the card in its line, so it finds the card sent, or skipped."""
    if chat := card_chat(approval):
        _queue(chat, approval.run_id, "outcome", approval=approval.id)


def proposal(made: MemoryProposal) -> None:
    """Its card or, once it is settled, the edit of that card."""
    if chat := owners_chat():
        _queue(chat, made.run_id, "proposal", proposal=made.id, is_new=made.status == "pending")


def answer_press(press_id: str, text: str) -> None:
    # In no line: the button spins until this is sent, so it must not wait behind a long reply.
    add_step("answer_press", scope=SCOPE, input={"press": press_id, "text": redact(text)})


def chat_of(run: Run) -> TelegramChat | None:
    chat_id = Conversation.load(run.root.conversation_id).chat_id
    return TelegramChat.load(chat_id) if chat_id else None


def chat_for_schedule(schedule: Schedule) -> TelegramChat | None:
    """The chat or topic where it was asked for, else the owner's."""
    asked_in = Conversation.first("id = ?", schedule.conversation_id)
    return TelegramChat.load(asked_in.chat_id) if asked_in and asked_in.chat_id else owners_chat()


def _chat_for_outcome(run: Run) -> TelegramChat | None:
    """After a sleep or a background job the owner has left the page, so Telegram hears it too."""
    if Conversation.load(run.conversation_id).delegated:
        return None
    return chat_of(run) or (owners_chat() if run.unattended else None)


def _chat_of_job(run: Run) -> TelegramChat | None:
    if schedule_id := Conversation.load(run.root.conversation_id).schedule_id:
        return chat_for_schedule(Schedule.load(schedule_id))
    return (
        owners_chat() if any(job.root_id == run.tree_id for job in Run.background_jobs()) else None
    )


def card_chat(approval: Approval) -> TelegramChat | None:
    later = "run_id = ? AND kind = 'deliver' AND id > ?", approval.run_id, approval.step_id
    cards = (step for step in Step.where(*later) if step.input.get("approval") == approval.id)
    return next((TelegramChat.load(step.input["chat"]) for step in cards), None)


def owners_chat() -> TelegramChat | None:
    with suppress(CrewError):  # A token that cannot be read must not stop a turn.
        if config().telegram.allow and current_bot():
            return TelegramChat.at(config().telegram.allow[0])
    return None


def _queue(chat: TelegramChat, run_id: int | None, what: str, **about: Any) -> None:
    subject = {"chat": chat.id, "what": what, **about}
    add_step(
        "deliver",
        run_id=run_id,
        scope=SCOPE,
        line=line_to(chat),
        time_limit=SEND_SECONDS,
        input=subject,
    )


def line_to(chat: TelegramChat) -> str:
    return f"to:{chat.id}"
