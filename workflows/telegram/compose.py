"""The messages of a delivery. It is composed when its turn comes, so it is current."""

from collections.abc import Callable
from dataclasses import replace

from crew import schedules
from crew.base.secrets import redact
from crew.config.settings import local_time
from crew.db.tables import IN_TREE, Message, Occurrence, Run, Schedule
from crew.telegram.formatting import ITALIC
from crew.telegram.pieces import Span
from crew.text import excerpt, t
from tasks.table import Step
from workflows import runs
from workflows.explain import explain_ending
from workflows.telegram import cards
from workflows.telegram.parts import (
    Part,
    canvas_parts,
    message_parts,
    plain_parts,
    stamp_at,
    styled_parts,
)

NOTES_SHOWN = 5


def compose(step: Step) -> list[Part]:
    return _COMPOSERS[step.input["what"]](step)


def _reply(step: Step) -> list[Part]:
    parts = message_parts(Message.load(step.input["message"]))
    if not step.input.get("reminder"):
        return parts + canvas_parts(Run.load(step.run_id))
    occurrence = Occurrence.load(step.input["reminder"])
    choices = {"done": t("Done"), "snooze": t("Snooze")}
    stamp = stamp_at(occurrence.due_at)
    parts[-1].buttons = [
        [(label, f"{occurrence.ref}:{name}:{stamp}") for name, label in choices.items()]
    ]
    return parts


def _undoable(step: Step) -> list[Part]:
    schedule = Schedule.load(step.input["schedule"])
    if schedule.next_at is None:
        return []
    due, name = local_time(schedule.next_at), schedules.title_of(schedule)
    [part] = plain_parts(t("Reminder set for {time}: {name}", time=due, name=name))
    return [
        replace(
            part, buttons=[[(t("Undo"), f"{schedule.ref}:undo:{stamp_at(schedule.created_at)}")]]
        )
    ]


def _ending(step: Step) -> list[Part]:
    run = Run.load(step.run_id)
    if run.ended_at != step.input["ended_at"]:
        return []  # It has been continued since.
    explanation = explain_ending(run)
    words = explanation.state
    if run.status != "cancelled" and runs.obstacle_to_reopening(run):
        words += " " + t(
            "That was for “{request}”. Send it again if you want it.", request=run.title
        )
    parts = plain_parts(words)
    labels = {"resume": t("Continue"), "retry": t("Retry")}
    for action in labels.keys() & explanation.actions:
        parts[-1].buttons = [[(labels[action], f"{run.ref}:on:{stamp_at(run.ended_at)}")]]
    return canvas_parts(run) + parts


def _status(step: Step) -> list[Part]:
    run = Run.load(step.run_id)
    notes = Message.where(
        f"{IN_TREE} AND role = 'note' ORDER BY id DESC LIMIT ?", run.id, run.id, NOTES_SHOWN
    )
    lines = "\n".join(excerpt(redact(note.text), 400) for note in reversed(notes))
    return [
        replace(part, subject=run.ref, silent=True)
        for part in styled_parts([Span(lines, (ITALIC,))])[:1]
    ]


_COMPOSERS: dict[str, Callable[[Step], list[Part]]] = {
    "text": lambda step: plain_parts(step.input["text"]),
    "reply": _reply,
    "undoable": _undoable,
    "ending": _ending,
    "status": _status,
    "card": cards.of_approval,
    "outcome": cards.of_outcome,
    "proposal": cards.of_proposal,
}
