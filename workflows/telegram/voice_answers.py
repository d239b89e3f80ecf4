"""A voice note that answers a question. As a turn, it would wait behind the run that asks."""

from functools import partial

from crew.base.errors import CrewError
from crew.db.connection import savepoint
from crew.db.enums import ApprovalStatus
from crew.db.tables import Approval
from crew.telegram.bot import TelegramFault
from crew.telegram.tables import TelegramChat, TelegramUpdate
from crew.text import t
from tasks.steps import Commit, add_step
from tasks.table import Lane, Step
from workflows.seams import step
from workflows.telegram import decisions, media, sending
from workflows.telegram.chats import Heard
from workflows.telegram.deliver import after_fault


def accept(heard: Heard, question: Approval) -> None:
    # The run that asks pays for it. Being in a line, it neither fails that run nor ends with it.
    add_step(
        voice_answer,
        run_id=question.run_id,
        scope=sending.SCOPE,
        line=f"voice:{heard.chat.id}",
        time_limit=media.FETCH_SECONDS,
        input={"update": heard.row.id, "chat": heard.chat.id, "approval": question.id},
    )


@step(Lane.SLOW, waits_for=lambda _: t("the files of the message"))
def voice_answer(step: Step) -> Commit:
    row = TelegramUpdate.load(step.input["update"])
    heard = Heard(row, media.message_in(row), TelegramChat.load(step.input["chat"]))
    if step.is_overdue:
        return _giving_up(heard, t("Fetching or transcribing the file took too long."))
    try:
        found = media.fetch_file(step, heard.message)
    except CrewError as fault:
        if isinstance(fault, TelegramFault) and fault.kind != "rejected":
            return partial(after_fault, step, fault)
        return _giving_up(heard, str(fault))
    if "lost" in found:
        return _giving_up(heard, found["lost"])
    return partial(_use, heard, step.input["approval"], found["heard"])


def _giving_up(heard: Heard, why: str) -> Commit:
    advice = t("So it answered nothing. Send it again, or type your answer.")
    return partial(sending.say, heard.chat, f"{why} {advice}")


def _use(heard: Heard, approval_id: int, transcript: str) -> None:
    question = Approval.load(approval_id)
    words = "\n".join(filter(None, [heard.message.caption, transcript]))
    sending.say(heard.chat, t("Heard: {words}", words=transcript))
    try:
        with savepoint():
            reply = _answer_or_start_turn(heard, question, words)
    except CrewError as error:
        reply = str(error)
    if reply:
        sending.say(heard.chat, reply)


def _answer_or_start_turn(heard: Heard, question: Approval, words: str) -> str | None:
    """If the question was settled meanwhile, it is an ordinary message. After /stop, it is none."""
    if question.is_pending or question.status == ApprovalStatus.CANCELLED:
        return decisions.answer(heard, question, words)
    heard.start_turn(words)
    return None
