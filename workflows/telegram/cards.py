"""The cards on which the owner decides: approvals, questions and changes to memory."""

from dataclasses import replace

from crew import agents
from crew.base import clock
from crew.base.secrets import redact
from crew.db.enums import ApprovalCause, ApprovalStatus
from crew.db.tables import Approval, Call, Message, Run
from crew.memory.tables import MemoryProposal, ProposalStatus
from crew.telegram.bot import Buttons
from crew.telegram.pieces import BOLD, CODE, PRE, Span, units
from crew.text import duration, excerpt, status_word, t, visible
from tasks.table import Step
from workflows.channels import outbox
from workflows.memory import proposals
from workflows.telegram.parts import (
    Part,
    canvas_parts,
    message_parts,
    stamp_at,
    stamp_of_call,
    styled_parts,
)
from workflows.views import arguments_of, what_always_allows, who_asks, why_it_asks

LONGEST_IN_CARD = 2500
MOST_OPTION_BUTTONS = 20


def of_approval(step: Step) -> list[Part]:
    approval = Approval.load(step.input["approval"])
    if not approval.is_pending:
        return []
    call = Call.load(approval.call_id)
    left = t("{time} left", time=duration(approval.expires_at - clock.now()))
    card, whole = _card_text(approval, call, f"{approval.ref} · {left}")
    card.buttons = _buttons(approval, call)
    before = [Part(file=f"{approval.ref}.txt", content=whole)] if whole else []
    if approval.is_question:  # It is usually about what came with it, or a canvas.
        is_first = Call.of_message(call.message_id)[:1] == [call]
        said = message_parts(Message.load(call.message_id)) if is_first else []
        run = Run.load(call.run_id)
        may_show = outbox.here(run) or not agents.is_private(run)
        before = [*said, *(canvas_parts(run) if may_show else []), *before]
    return [*before, card]


def of_outcome(step: Step) -> list[Part]:
    approval = Approval.load(step.input["approval"])
    words = status_word(approval.status).capitalize()
    words += f": {excerpt(approval.answer, 200)}" if approval.answer else ""
    call = Call.load(approval.call_id)
    if approval.status == ApprovalStatus.ALWAYS:
        words += f". {what_always_allows(call)}"
    card, _ = _card_text(approval, call, words)
    return [replace(card, only_edit=True)]


def _card_text(approval: Approval, call: Call, footer: str) -> tuple[Part, str | None]:
    """The card, and its arguments as a file if they do not fit on it."""
    run = Run.load(approval.run_id)
    arguments = arguments_of(call.arguments)
    if approval.is_question:
        body = [Span(_question(call))]
        why = (
            t("Press an answer, or reply to this message with your own.")
            if approval.is_pending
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
    [card] = styled_parts([Span(title, (BOLD,)), Span(request), *body, *ending])
    return replace(card, subject=approval.ref), whole


def of_proposal(step: Step) -> list[Part]:
    proposal = MemoryProposal.load(step.input["proposal"])
    if step.input["is_new"] and proposal.status != ProposalStatus.PENDING:
        return []
    whole = proposals.as_diff(proposal)
    fits = units(whole) <= LONGEST_IN_CARD
    body = Span(t("It is too long for this card. Read all of it in the file above."))
    remark = f"\n{excerpt(proposal.remark, 500)}" if proposal.remark else ""
    [card] = styled_parts(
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

    if approval.is_question:
        options = call.arguments.get("options", ())[:MOST_OPTION_BUTTONS]
        rows = [
            [button(excerpt(redact(text), 60) or "…", str(n))] for n, text in enumerate(options)
        ]
        return [*rows, [button(t("Decline"), "deny")]]
    always = [button(t("Always"), "always")] if approval.cause == ApprovalCause.TOOL else []
    return [[button(t("Approve"), "approve"), button(t("Deny"), "deny"), *always]]
