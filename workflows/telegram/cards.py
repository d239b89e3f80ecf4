"""The cards on which the owner decides: approvals, questions and changes to memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from crew import agents
from crew.base import clock
from crew.base.secrets import redact
from crew.db.enums import ApprovalStatus
from crew.db.tables import Approval, Call, Message, Run
from crew.memory.tables import MemoryProposal, ProposalStatus
from crew.telegram.bot import Buttons
from crew.telegram.pieces import BOLD, CODE, PRE, Span, units
from crew.text import duration, exact, excerpt, status_word, t, visible
from tasks.table import Step
from workflows.channels import outbox
from workflows.memory import proposals
from workflows.runs import approvals, previews
from workflows.runs.naming import call_words
from workflows.telegram.parts import (
    Part,
    canvas_parts,
    message_parts,
    stamp_at,
    styled_parts,
)
from workflows.views import (
    arguments_of,
    is_for_tool,
    trust_label,
    what_always_allows,
    what_trust_does,
    who_asks,
    why_it_asks,
)

LONGEST_IN_CARD = 2500
LEAST_FOR_DIFF = 500
LONGEST_DIFF_FILE = 1_000_000
MOST_OPTION_BUTTONS = 20


def of_approval(step: Step) -> list[Part]:
    approval = Approval.load(step.input["approval"])
    if not approval.is_pending:
        return []
    call = Call.load(approval.call_id)
    left = t("{time} left", time=duration(approval.expires_at - clock.now()))
    card, before = _card_text(approval, call, f"{approval.ref} · {left}")
    card.buttons = _buttons(approval, call)
    if approval.is_question:  # It is usually about what came with it, or a canvas.
        is_first = Call.of_message(call.message_id)[:1] == [call]
        said = message_parts(Message.load(call.message_id)) if is_first else []
        run = Run.load(call.run_id)
        before = [*said, *(canvas_parts(run) if may_show_work_of(run) else []), *before]
    return [*before, card]


def of_outcome(step: Step) -> list[Part]:
    approval = Approval.load(step.input["approval"])
    words = status_word(approval.status).capitalize()
    words += f": {excerpt(approval.answer, 200)}" if approval.answer else ""
    call = Call.load(approval.call_id)
    if approval.status == ApprovalStatus.ALWAYS:
        words += f". {what_always_allows(approval, call)}"
    card, _ = _card_text(approval, call, words)
    return [replace(card, only_edit=True)]


def _card_text(approval: Approval, call: Call, footer: str) -> tuple[Part, list[Part]]:
    """The card, and as files what does not fit on it."""
    run = Run.load(approval.run_id)
    arguments = arguments_of(previews.of(call).details or call.arguments)
    if approval.is_question:
        body = [Span(_question(call))]
        why = (
            t("Press an answer, or reply to this message with your own.")
            if approval.is_pending
            else ""
        )
    else:
        why, body = excerpt(why_it_asks(approval, call), 600), []
        if approval.exposure and approval.is_pending:
            choices = what_always_allows(approval, call), what_trust_does(approval)
            why = "\n\n".join(filter(None, [why, *choices]))
        for name, value in arguments:
            body += [Span(f"{name}: "), Span(value, (PRE if "\n" in value else CODE,)), Span("\n")]
    files, lead = [], [Span(f"{call_words(call)}\n", (BOLD,))] if is_for_tool(approval) else []
    if _length(lead + body) > LONGEST_IN_CARD or len(arguments) > 30:
        whole = "\n\n".join(f"{name}:\n{value}" for name, value in arguments)
        files.append(Part(file=f"{approval.ref}.txt", content=whole))
        body = [Span(t("It is too long for this card. Read all of it in the file above.") + "\n")]
    if approval.is_pending and not approval.is_question:  # Later, the file has been written.
        room = LONGEST_IN_CARD + LEAST_FOR_DIFF - _length(lead + body)
        change, in_full = _change_by(call, room, f"{approval.ref}.diff")
        body, files = body + change, files + in_full
    title = Span(who_asks(approval, call, run.agent), () if lead else (BOLD,))
    request = f"\n{t('For:')} {run.root.title}\n\n"
    ending = [Span(f"\n{why}\n" if why else "\n"), Span(footer, (BOLD,))]
    [card] = styled_parts([*lead, title, Span(request), *body, *ending])
    return replace(card, subject=approval.ref), files


def _change_by(call: Call, room: int, file_name: str) -> tuple[list[Span], list[Part]]:
    preview = previews.of(call)
    if preview.before == b"" and previews.as_text(preview.after) in call.arguments.values():
        return [], []  # A new file, all of which is in the arguments.
    if not (may_show_work_of(Run.load(call.run_id)) and preview.diff(LEAST_FOR_DIFF)):
        return [Span(f"\n{warning}\n")] if (warning := preview.warning()) else [], []

    def diff_within(budget: int) -> str:
        return exact("\n".join([f"=== {excerpt(preview.name)}", *preview.diff(budget)]))

    spans, files = fitted_diff(diff_within, room, file_name)
    return [Span("\n"), *spans, Span("\n")], files


def fitted_diff(
    diff_within: Callable[[int], str], room: int, file_name: str
) -> tuple[list[Span], list[Part]]:
    """As much of a diff as fits on the card. If that is not all, a file has the rest."""
    whole = diff_within(LONGEST_DIFF_FILE)
    if units(whole) <= room:
        return [Span(whole, (PRE,))], []
    # Spelling out hidden characters makes a diff longer than its budget.
    shorter = map(diff_within, (max(room - 200, LEAST_FOR_DIFF), LEAST_FOR_DIFF))
    start = next((text for text in shorter if units(text) <= room), "")
    notice = t("The diff is too long for this card. Read it in the file above.")
    return [Span(start, (PRE,)), Span(f"\n{notice}")], [Part(file=file_name, content=whole)]


def may_show_work_of(run: Run) -> bool:
    """A private agent's files go to Telegram only if it was spoken to there."""
    return bool(outbox.here(run)) or not agents.is_private(run)


def _length(spans: list[Span]) -> int:
    return sum(units(span.text) for span in spans)


def of_proposal(step: Step) -> list[Part]:
    proposal = MemoryProposal.load(step.input["proposal"])
    if step.input["is_new"] and proposal.status != ProposalStatus.PENDING:
        return []
    diff_within = partial(proposals.as_diff, proposal)
    body, files = fitted_diff(diff_within, LONGEST_IN_CARD, f"{proposal.ref}.diff")
    remark = f"\n{excerpt(proposal.remark, 500)}" if proposal.remark else ""
    [card] = styled_parts(
        [
            Span(proposals.title_of(proposal), (BOLD,)),
            Span(f"{remark}\n\n"),
            *body,
            Span(f"\n{proposal.ref} · {status_word(proposal.status)}", (BOLD,)),
        ]
    )
    card.subject, card.only_edit = proposal.ref, not step.input["is_new"]
    if card.only_edit:
        return [card]
    labels = {"accept": t("Accept"), "edit": t("Edit"), "reject": t("Reject")}
    stamp = stamp_at(proposal.created_at)
    card.buttons = [[(label, f"{proposal.ref}:{name}:{stamp}") for name, label in labels.items()]]
    return [*files, card]


def _question(call: Call) -> str:
    given = redact(call.arguments)
    lines = [given["question"], *(f"• {option}" for option in given.get("options", ()))]
    if given.get("default"):
        lines.append(t("With no answer, it takes “{default}”.", default=given["default"]))
    return visible("\n".join(lines)) + "\n"


def _buttons(approval: Approval, call: Call) -> Buttons:
    def button(label: str, action: str) -> tuple[str, str]:
        return label, f"{approval.ref}:{action}:{approvals.stamp_of(call)}"

    if approval.is_question:
        options = call.arguments.get("options", ())[:MOST_OPTION_BUTTONS]
        rows = [
            [button(excerpt(redact(text), 60) or "…", str(n))] for n, text in enumerate(options)
        ]
        return [*rows, [button(t("Decline"), "deny")]]
    always = [button(t("Always"), "always")] if what_always_allows(approval, call) else []
    trust = [[button(excerpt(label, 60), "trust")]] if (label := trust_label(approval)) else []
    return [[button(t("Approve"), "approve"), button(t("Deny"), "deny"), *always], *trust]
