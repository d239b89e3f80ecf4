"""The messages of a delivery. It is composed when its turn comes, so it is current."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from crew import clock, schedules, workspace
from crew.canvas import store as canvases
from crew.db.tables import Approval, Call, MemoryProposal, Message, Occurrence, Run, Schedule
from crew.secrets import redact
from crew.telegram.bot import Buttons
from crew.telegram.formatting import BOLD, CODE, ITALIC, PRE, spans_of
from crew.telegram.pieces import Span, split, units
from crew.text import duration, excerpt, status_word, t, visible
from tasks.table import Step
from workflows import runs
from workflows.explain import explain_ending
from workflows.memory import proposals
from workflows.views import arguments_of, who_asks, why_it_asks

MOST_PIECES = 20
MOST_FILES = 20
LONGEST_IN_CARD = 2500
NOTES_SHOWN = 5
MOST_OPTION_BUTTONS = 20


@dataclass
class Part:
    """One call to Telegram: a text, or else a file: `content`, a canvas or one of the workspace."""

    html: str = ""
    plain: str = ""
    buttons: Buttons = field(default_factory=list)
    file: str = ""
    content: str | None = None
    canvas: int | None = None
    subject: str = ""  # The message about this id is edited, if there is one; else this becomes it.
    only_edit: bool = False
    silent: bool = False


def compose(step: Step) -> list[Part]:
    return _COMPOSERS[step.input["what"]](step)


def plain_parts(text: str) -> list[Part]:
    return _parts([Span(text)])


def _parts(spans: list[Span]) -> list[Part]:
    masked = (Span(redact(span.text), span.styles) for span in spans)
    return [Part(piece.html, piece.plain) for piece in split(masked)]


def _markdown(text: str) -> list[Part]:
    text = redact(text)
    parts = _parts(spans_of(workspace.without_file_lines(text)))
    if len(parts) > MOST_PIECES:
        notice = plain_parts(
            t("This answer is too long for messages, so the whole of it is a file.")
        )
        parts = [parts[0], *notice, Part(file="answer.md", content=text)]
    names = workspace.files_named_in(text)
    parts += [Part(file=name) for name in names[:MOST_FILES]]
    if unsent := names[MOST_FILES:]:
        parts += plain_parts(
            t("These files are only on the page: {names}", names=", ".join(unsent))
        )
    return parts


def _reply(step: Step) -> list[Part]:
    text = Message.load(step.input["message"]).text
    if not step.input.get("reminder"):
        written = canvases.written_in(Run.load(step.run_id))[:MOST_FILES]
        return _markdown(text) + [Part(file=canvases.file_name(c), canvas=c.id) for c in written]
    occurrence, parts = Occurrence.load(step.input["reminder"]), plain_parts(text)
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
    due, name = schedules.local(schedule.next_at), schedules.title_of(schedule)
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
    return parts


def _status(step: Step) -> list[Part]:
    run = Run.load(step.run_id)
    tree = "run_id IN (SELECT id FROM run WHERE id >= ? AND coalesce(root_id, id) = ?)"
    notes = Message.where(
        f"{tree} AND role = 'note' ORDER BY id DESC LIMIT ?", run.id, run.id, NOTES_SHOWN
    )
    lines = "\n".join(excerpt(redact(note.text), 400) for note in reversed(notes))
    return [
        replace(part, subject=run.ref, silent=True) for part in _parts([Span(lines, (ITALIC,))])[:1]
    ]


def _card(step: Step) -> list[Part]:
    approval = Approval.load(step.input["approval"])
    if approval.status != "pending":
        return []
    call = Call.load(approval.call_id)
    left = t("{time} left", time=duration(approval.expires_at - clock.now()))
    card, whole = _card_text(approval, call, f"{approval.ref} · {left}")
    card.buttons = _buttons(approval, call)
    # What the model said with a question is usually what the question is about.
    is_first = not Call.first("message_id = ? AND id < ?", call.message_id, call.id)
    said = Message.load(call.message_id).text if approval.cause == "question" and is_first else ""
    return [
        *_markdown(said),
        *([Part(file=f"{approval.ref}.txt", content=whole)] if whole else []),
        card,
    ]


def _outcome(step: Step) -> list[Part]:
    approval = Approval.load(step.input["approval"])
    words = status_word(approval.status).capitalize()
    words += f": {excerpt(approval.answer, 200)}" if approval.answer else ""
    call = Call.load(approval.call_id)
    if approval.status == "always":
        words += ". " + t(
            "“Always” allows {tool} for the rest of this conversation.", tool=call.tool
        )
    card, _ = _card_text(approval, call, words)
    return [replace(card, only_edit=True)]


def _card_text(approval: Approval, call: Call, footer: str) -> tuple[Part, str | None]:
    """The card, and its arguments as a file if they do not fit on it."""
    run = Run.load(approval.run_id)
    arguments = arguments_of(call.arguments)
    if approval.cause == "question":
        body = [Span(_question(call))]
        why = (
            t("Press an answer, or reply to this message with your own.")
            if approval.status == "pending"
            else ""
        )
    else:
        why, body = excerpt(why_it_asks(approval, call), 600), []
        for name, value in arguments:
            body += [Span(f"{name}: "), Span(value, (PRE if "\n" in value else CODE,)), Span("\n")]
    whole = None
    if units("".join(span.text for span in body)) > LONGEST_IN_CARD or len(arguments) > 30:
        whole = "\n\n".join(f"{name}:\n{value}" for name, value in arguments)
        body = [Span(t("It is too long for this card. Read all of it in the file above.") + "\n")]
    title = who_asks(approval, call, run.agent)
    request = f"\n{t('For:')} {run.root.title}\n\n"
    ending = [Span(f"\n{why}\n" if why else "\n"), Span(footer, (BOLD,))]
    [card] = _parts([Span(title, (BOLD,)), Span(request), *body, *ending])
    return replace(card, subject=approval.ref), whole


def _proposal(step: Step) -> list[Part]:
    proposal = MemoryProposal.load(step.input["proposal"])
    if step.input["is_new"] and proposal.status != "pending":
        return []
    whole = proposals.as_diff(proposal)
    fits = units(whole) <= LONGEST_IN_CARD
    body = Span(t("It is too long for this card. Read all of it in the file above."))
    remark = f"\n{excerpt(proposal.remark, 500)}" if proposal.remark else ""
    [card] = _parts(
        [
            Span(proposals.title_of(proposal), (BOLD,)),
            Span(f"{remark}\n\n"),
            Span(whole, (PRE,)) if fits else body,
            Span(f"\n{proposal.ref} · {status_word(proposal.status)}", (BOLD,)),
        ]
    )
    card.subject, card.only_edit = proposal.ref, not step.input["is_new"]
    if card.only_edit:
        return [card]
    labels = {"accept": t("Accept"), "edit": t("Edit"), "reject": t("Reject")}
    stamp = stamp_at(proposal.created_at)
    card.buttons = [[(label, f"{proposal.ref}:{name}:{stamp}") for name, label in labels.items()]]
    return [card] if fits else [Part(file=f"{proposal.ref}.diff", content=whole), card]


def _question(call: Call) -> str:
    given = redact(call.arguments)
    lines = [given["question"], *(f"• {option}" for option in given.get("options", ()))]
    if given.get("default"):
        lines.append(t("With no answer, it takes “{default}”.", default=given["default"]))
    return visible("\n".join(lines)) + "\n"


def _buttons(approval: Approval, call: Call) -> Buttons:
    def button(label: str, action: str) -> tuple[str, str]:
        return label, f"{approval.ref}:{action}:{stamp_of_call(call)}"

    if approval.cause == "question":
        options = call.arguments.get("options", ())[:MOST_OPTION_BUTTONS]
        rows = [
            [button(excerpt(redact(text), 60) or "…", str(n))] for n, text in enumerate(options)
        ]
        return [*rows, [button(t("Decline"), "deny")]]
    always = [button(t("Always"), "always")] if approval.cause == "tool" else []
    return [[button(t("Approve"), "approve"), button(t("Deny"), "deny"), *always]]


# A button outlives what it was for. Its stamp keeps it from acting on a later thing of the same id.


def stamp_of_call(call: Call) -> str:
    return call.key[:8]


def stamp_at(moment: float | None) -> str:
    return f"{moment or 0:.3f}"


_COMPOSERS: dict[str, Callable[[Step], list[Part]]] = {
    "text": lambda step: plain_parts(step.input["text"]),
    "reply": _reply,
    "undoable": _undoable,
    "ending": _ending,
    "status": _status,
    "card": _card,
    "outcome": _outcome,
    "proposal": _proposal,
}
