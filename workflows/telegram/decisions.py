"""Deciding from Telegram: by button, by command and, for a question only, in free text."""

import re

from peewee import fn

from crew.base.errors import BadInput, Conflict
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.tables import Approval, Call, Run
from crew.memory.tables import MemoryProposal
from crew.schedules.tables import Occurrence, Schedule
from crew.telegram.tables import TelegramSent
from crew.text import status_word, t
from tasks.table import Step
from workflows.runs import approvals
from workflows.runs.naming import call_words
from workflows.runs.queries import holder_of
from workflows.schedules import registry
from workflows.seams import kind_of
from workflows.telegram import changes, memory, sending
from workflows.telegram.chats import Heard
from workflows.telegram.parts import stamp_at
from workflows.turn import controls

MOST_LISTED = 10
_DECISIONS: dict[str, approvals.Decision] = {
    "approve": "approve",
    "always": "always",
    "trust": "trust",
    "deny": "deny",
}


def press(heard: Heard, data: str) -> str:
    ref, action, stamp = [*data.split(":"), "", ""][:3]
    row: object = None
    for table in (Approval, Run, Step, Occurrence, Schedule, MemoryProposal):
        if re.fullmatch(rf"{table.prefix}[0-9]{{1,18}}", ref):
            row = table.find(table.id_in(ref))
    match row, action:
        case Run() as run, "on" if stamp == stamp_at(run.ended_at):
            controls.go_on(run)
            return t("Going on.")
        case Run() as run, "changes" | "undo" | "redo" if stamp == stamp_at(run.created_at):
            changes.act(heard, run, action)
            return ""
        case Step() as step, "retry" if stamp == stamp_at(step.created_at) and step.is_blocked:
            controls.retry(ref)
            return t("Going on.")
        case Occurrence() as reminder, "done" | "snooze" if stamp == stamp_at(reminder.due_at):
            return registry.acknowledge(ref, snooze=action == "snooze")
        case Schedule() as schedule, "undo" if stamp == stamp_at(schedule.created_at):
            registry.delete(schedule.id)
            return t("Undone")
        case MemoryProposal() as made, "accept" | "edit" | "reject" if stamp == stamp_at(
            made.created_at
        ):
            return memory.decide(heard, made, action)
        case Approval() as approval, _ if stamp == approvals.stamp_of(
            call := Call.load(approval.call_id)
        ):
            offered = call.arguments.get("options", ()) if approval.is_question else ()
            options = {str(number): option for number, option in enumerate(offered)}
            if action in _DECISIONS or action in options:
                decided = approvals.decide(ref, _DECISIONS.get(action), options.get(action))
                return status_word(decided.status).capitalize()
    raise Conflict(t("That button is out of date. /status says how things stand."))


def by_command(heard: Heard, decision: approvals.Decision, words: str) -> str:
    named = re.match(r"(a[0-9]+)\b\s*", words, re.IGNORECASE)
    rest = words[named.end() :] if named else words
    approval = Approval.named(named[1]) if named else _replied_to(heard) or _the_only_one(heard)
    if decision == "approve" and rest and not approval.is_question:
        if rest.lower() != "always":
            raise BadInput(
                t("Nothing was approved. Send just /approve, or /approve {id}", id=approval.ref)
            )
        decision, rest = "always", ""
    decided = approvals.decide(approval.ref, decision, rest)
    return f"{decided.ref}: {status_word(decided.status)}."


def question_meant(heard: Heard) -> Approval | None:
    """The question whose card the message replies to, else the one in view."""
    if heard.message.forward_origin:  # Someone else's words answer nothing.
        return None
    if heard.message.quoted:
        meant = [card] if (card := _replied_to(heard)) and card.is_pending else []
    else:
        meant = [each for each in _seen(heard) if _holds_up(heard, each) or _is_last(heard, each)]
    return next((each for each in reversed(meant) if each.is_question), None)


def answer(heard: Heard, question: Approval, words: str) -> str | None:
    approvals.decide(question.ref, None, words)
    is_evident = heard.message.quoted or _holds_up(heard, question)
    return None if is_evident else t("Taken as the answer to {id}.", id=question.ref)


def reminder(heard: Heard) -> str | None:
    """For a message that has to wait for a turn which itself waits for the owner."""
    if waiting := [each for each in approvals.pending(limit=200) if _holds_up(heard, each)]:
        words = t(
            "Your message is queued, and is no approval or answer. This still waits for a button, "
            "/approve or /deny (which takes a reason):"
        )
        return f"{words}\n{_listed(waiting)}"
    return None


def _holds_up(heard: Heard, approval: Approval) -> bool:
    lineage = Run.load(approval.run_id).lineage()
    is_here = lineage[-1].conversation_id == heard.chat.conversation_id
    return is_here and not any(kind_of(run).outlives_parent for run in lineage)


def _is_last(heard: Heard, approval: Approval) -> bool:
    """Whether its card is the last thing in a chat where nothing else is going on."""
    is_news = fn.json_extract(Step.input, "$.what").not_in(["status", "outcome"])
    later = Step.select().where(
        Step.line == sending.line_to(heard.chat), Step.id > approval.step_id
    )
    last = later.where(is_news).order_by(Step.id.desc()).first()
    is_idle = not holder_of(heard.chat.conversation_id or 0)
    return is_idle and last is not None and last.input.get("approval") == approval.id


def _seen(heard: Heard) -> list[Approval]:
    """Those whose card was in the chat when the message was written. It can mean no other."""
    message = heard.message
    return [
        each
        for each in approvals.pending(limit=200)
        if each.created_at < heard.row.created_at
        and _sent_before(each.ref, heard.chat.id, message.message_id, message.date)
    ]


@compiled.first
def _sent_before(subject: str, chat_id: int, message: int, date: int) -> Query[TelegramSent]:
    is_earlier = (TelegramSent.message < message) | (TelegramSent.date <= date)
    about = TelegramSent.subject == subject, TelegramSent.chat_id == chat_id
    return TelegramSent.select().where(*about, is_earlier)


def _replied_to(heard: Heard) -> Approval | None:
    if not (quoted := heard.message.quoted):
        return None
    sent = TelegramSent.get_or_none(
        TelegramSent.subject.startswith(Approval.prefix),
        chat_id=heard.chat.id,
        bot=heard.row.bot,
        message=quoted.message_id,
    )
    return Approval.named(sent.subject) if sent else None


def _the_only_one(heard: Heard) -> Approval:
    waiting = _seen(heard)
    if not waiting:
        raise BadInput(
            t("No card that you have been sent is waiting. /status says how things stand.")
        )
    if len(waiting) > 1:
        words = t("Several are waiting. Say which, as in /approve {id}", id=waiting[0].ref)
        raise BadInput(f"{words}\n{_listed(waiting)}")
    return waiting[0]


def _listed(waiting: list[Approval]) -> str:
    return "\n".join(
        f"{each.ref}: {call_words(Call.load(each.call_id))}" for each in waiting[:MOST_LISTED]
    )
