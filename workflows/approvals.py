"""Calls that wait for the owner, and the owner's decisions. The first decision wins."""

from typing import Literal

from crew import gate
from crew.base import clock
from crew.base.errors import AlreadyDecided, BadInput, TooLarge
from crew.base.files import storable
from crew.config.settings import owners_language
from crew.db.connection import transaction
from crew.db.tables import Approval, Call, Run, StandingGrant
from crew.text import duration, t
from tasks import control
from tasks.steps import Wait
from tasks.table import Step
from workflows.notices import add_notice
from workflows.queueing import queue_step
from workflows.telegram import outbox

Decision = Literal["approve", "deny", "always"]
PENDING = "status = 'pending' AND expires_at > ?"
LONGEST_ANSWER = 20_000

_NO_WORKAROUND = (
    "Nothing was run. Do not try to reach the same effect with another tool. "
    "Tell the owner what is left undone."
)


def request(call: Call, cause: str, pattern: str | None = None, why: str | None = None) -> None:
    """Parks a call until the owner decides. A call's arguments never change once it is stored."""
    run = Run.load(call.run_id)
    expires_at = clock.now() + run.approval_ttl
    is_jobs = any(each.background for each in run.lineage())
    first_look = expires_at - run.approval_ttl / 2 if is_jobs else expires_at
    step = queue_step("approval_wait", run, Wait(first_look), call=call.id)
    call.change(status="open")
    about = {"run_id": run.id, "call_id": call.id, "step_id": step.id}
    outbox.card(Approval.add(cause=cause, pattern=pattern, why=why, expires_at=expires_at, **about))


def pending(after: int = 0, limit: int = -1) -> list[Approval]:
    return Approval.where(f"{PENDING} AND id > ? ORDER BY id LIMIT ?", clock.now(), after, limit)


def asked_under(run: Run) -> list[Approval]:
    """What a run and its children at work are waiting for."""
    own = Approval.where(f"{PENDING} AND run_id = ? ORDER BY id", clock.now(), run.id)
    at_work = (child for child in run.children() if not child.ended)
    return own + [found for child in at_work for found in asked_under(child)]


def decide(ref: str, decision: Decision | None, answer: str | None = None) -> Approval:
    """Records a decision. `answer` answers a question, or gives the reason for a denial."""
    answer = storable(answer or "").strip() or None
    if answer and len(answer) > LONGEST_ANSWER:
        raise TooLarge(f"An answer or reason holds at most {LONGEST_ANSWER:,} characters.")
    with transaction():
        approval = Approval.named(ref)
        if approval.status != "pending" or approval.expires_at <= clock.now():
            raise AlreadyDecided(_too_late(approval))
        _record(approval, _status_for(approval, decision, answer), answer)
        if approval.status == "always" and approval.cause not in ("limit", "decision"):
            _grant(approval)
        if approval.cause == "limit":  # One answer serves all of a job's children.
            for other in Approval.where(f"{PENDING} AND cause = 'limit'", clock.now()):
                if job_of(other) == job_of(approval):
                    _record(other, approval.status)
        return approval


def job_of(request_for_more: Approval) -> int:
    return int(Call.load(request_for_more.call_id).extra["job"])


def revoke(grant_ref: str) -> None:
    with transaction():
        StandingGrant.named(grant_ref).delete_instance()


def settle(step: Step) -> Approval:
    """The approval that a step waits on, marked expired if its time is up."""
    [approval] = Approval.where("step_id = ?", step.id)
    if approval.status == "pending" and approval.expires_at <= clock.now():
        approval.change(status="expired", decided_at=approval.expires_at)
        outbox.outcome(approval)
    step.output = {"decision": approval.status}
    return approval


def remind_once(step: Step, approval: Approval, call: Call) -> None:
    """A background job's step is also woken part of the way to its deadline."""
    if not step.state.get("reminded"):
        step.state["reminded"] = True
        run, left = Run.load(approval.run_id), approval.expires_at - clock.now()
        with owners_language():
            words = t(
                "The job “{name}” still waits for you: {id}, {tool}. {time} left.",
                name=run.title,
                id=approval.ref,
                tool=call.tool,
                time=duration(left),
            )
        add_notice(run.root, words)


def answer_to(approval: Approval, call: Call) -> str | None:
    if approval.status == "answered":
        return f"The owner answered: {approval.answer}"
    if approval.cause == "question" and approval.status == "expired":
        default = call.arguments.get("default")
        return f"No answer came in time, so go on with the default: {default}" if default else None
    return None


def denial_text(approval: Approval) -> str:
    waited = duration(approval.expires_at - approval.created_at)
    reason = f" The reason given: {approval.answer}\n" if approval.answer else " "
    if approval.cause == "question":
        what = f"did not answer within {waited}" if approval.status == "expired" else "declined"
        return f"The owner {what}.{reason}Go on without an answer only where that is safe."
    if approval.status == "expired":
        return f"Denied: the approval expired after {waited} with no decision. {_NO_WORKAROUND}"
    return f"Denied by the owner.{reason}{_NO_WORKAROUND}"


def _too_late(approval: Approval) -> str:
    was = {
        "approved": t("was already approved"),
        "always": t("was already approved, with always"),
        "answered": t("was already answered"),
        "denied": t("was already denied"),
        "cancelled": t("was cancelled with its turn"),
    }.get(approval.status, t("has expired"))
    return t("{id} {was}, so this changes nothing.", id=approval.ref, was=was)


def _status_for(approval: Approval, decision: Decision | None, answer: str | None) -> str:
    if decision == "deny":
        return "denied"
    if approval.cause == "question":
        if answer is None:
            raise BadInput(t("{id} is a question. Give an answer, or deny it.", id=approval.ref))
        return "answered"
    if decision is None:
        raise BadInput(f"{approval.ref} needs a decision: approve, deny or always.")
    if answer:
        raise BadInput(f"{approval.ref} is no question. Approve it with no answer, or deny it.")
    return "always" if decision == "always" else "approved"


def _record(approval: Approval, status: str, answer: str | None = None) -> None:
    approval.change(status=status, answer=answer, decided_at=clock.now())
    control.wake(approval.step_id)
    outbox.outcome(approval)


def _grant(approval: Approval) -> None:
    run, tool = Run.load(approval.run_id), Call.load(approval.call_id).tool
    if not StandingGrant.first("conversation_id = ? AND tool = ?", run.conversation_id, tool):
        StandingGrant.add(conversation_id=run.conversation_id, tool=tool)
    # Calls that already wait, and that the grant would have let through, need no second click.
    in_tree = (
        "run_id IN (SELECT id FROM run WHERE status = 'running' AND coalesce(root_id, id) = ?)"
    )
    for other in Approval.where(
        f"{PENDING} AND cause = 'tool' AND {in_tree}", clock.now(), run.tree_id
    ):
        if gate.is_granted(Run.load(other.run_id), Call.load(other.call_id).tool):
            _record(other, "approved")
