"""Calls that wait for the owner, and the owner's decisions. The first decision wins."""

from dataclasses import asdict
from typing import Any, Literal

from peewee import fn

from crew.base import clock
from crew.base.errors import AlreadyDecided, BadInput, ChangedMeanwhile, TooLarge
from crew.base.files import storable
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import transaction
from crew.db.enums import ApprovalCause, ApprovalStatus, CallStatus
from crew.db.tables import Approval, Call, Run, StandingGrant
from crew.text import t
from crew.tools import gate
from tasks import control
from tasks.steps import Wait
from tasks.table import Step
from workflows.channels import outbox
from workflows.channels.events import Asked, Decided
from workflows.runs import exposures, keys
from workflows.runs.queries import runs_under
from workflows.seams import CoreStep, kind_of, queue_step

Decision = Literal["approve", "deny", "always", "trust"]
LONGEST_ANSWER = 20_000


def request(
    call: Call,
    cause: ApprovalCause,
    pattern: str | None = None,
    why: str | None = None,
    exposure: gate.Exposure | None = None,
    seconds: float | None = None,
) -> None:
    """Parks a call until the owner decides. A call's arguments never change once it is stored."""
    run = Run.load(call.run_id)
    expires_at = clock.now() + (seconds := seconds or run.approval_ttl)
    is_reminded = any(kind_of(each).request_seconds for each in run.lineage())
    first_look = expires_at - seconds / 2 if is_reminded else expires_at
    wait = Wait(first_look, keys.decision_on(call.id))
    step = queue_step(CoreStep.APPROVAL_WAIT, run, wait, call=call.id)
    call.change(status=CallStatus.OPEN)
    about = {
        "run_id": run.id,
        "call_id": call.id,
        "step_id": step.id,
        "sent_to": outbox.to_owner(run),
        "exposure": exposure and asdict(exposure),
    }
    approval = Approval.add(cause=cause, pattern=pattern, why=why, expires_at=expires_at, **about)
    outbox.send(Asked(run.id, approval), approval.sent_to)


def _pending_at(now: float) -> Query[Approval]:
    waiting = Approval.status == ApprovalStatus.PENDING, Approval.expires_at > now
    return Approval.select().where(*waiting).order_by(Approval.id)


def pending(after: int = 0, limit: int = -1) -> list[Approval]:
    return list(_pending_at(clock.now()).where(Approval.id > after).limit(limit))


def pending_count() -> int:
    return int(_pending_count(clock.now()))


@compiled.scalar
def _pending_count(now: float) -> Any:
    return _pending_at(now).select(fn.count())


def asked_by(run: Run) -> list[Approval]:
    return _asked_by(run.id, clock.now())


@compiled.rows
def _asked_by(run_id: int, now: float) -> Query[Approval]:
    return _pending_at(now).where(Approval.run_id == run_id)


def asked_under(run: Run) -> list[Approval]:
    """What a run and its children at work are waiting for."""
    at_work = (child for child in run.children() if not child.ended)
    return asked_by(run) + [found for child in at_work for found in asked_under(child)]


def stamp_of(call: Call, mark: str = "") -> str:
    """Says what a card showed. An id cannot, since a restored home gives ids out again."""
    return f"{call.key[:8]}{mark}"


def decide(
    ref: str, decision: Decision | None, answer: str | None = None, stamp: str | None = None
) -> Approval:
    """Records a decision. `answer` answers a question, or gives the reason for a denial."""
    answer = storable(answer or "").strip() or None
    if answer and len(answer) > LONGEST_ANSWER:
        raise TooLarge(
            t("An answer or reason holds at most {n} characters.", n=f"{LONGEST_ANSWER:,}")
        )
    with transaction():
        approval = Approval.named(ref)
        if stamp:
            _bind(Call.load(approval.call_id), stamp)
        if not approval.is_pending or approval.expires_at <= clock.now():
            raise AlreadyDecided(_too_late(approval))
        _record(approval, _status_for(approval, decision, answer), answer)
        if approval.cause == ApprovalCause.LIMIT:  # One answer serves all of a job's children.
            for other in _pending_at(clock.now()).where(Approval.cause == ApprovalCause.LIMIT):
                if asker_of(other) == asker_of(approval):
                    _record(other, approval.status)
        elif decision == "trust" or (decision == "always" and approval.exposure):
            _lift_exposure(approval, is_trusted=decision == "trust")
        elif approval.status == ApprovalStatus.ALWAYS and approval.cause != ApprovalCause.DECISION:
            _grant(approval)
        return approval


def asker_of(request_for_more: Approval) -> int:
    """The run in whose name it is made."""
    return int(Call.load(request_for_more.call_id).extra["job"])


def revoke(grant_ref: str) -> None:
    with transaction():
        StandingGrant.named(grant_ref).delete_instance()


def awaited_by(step: Step) -> Approval:
    return _awaited_by(step.id)[0]


@compiled.rows
def _awaited_by(step_id: int) -> Query[Approval]:
    return Approval.select().where(Approval.step_id == step_id)


def settle(step: Step) -> Approval:
    """The approval that a step waits on, marked expired if its time is up."""
    approval = awaited_by(step)
    if approval.is_pending and approval.expires_at <= clock.now():
        _close(approval, status=ApprovalStatus.EXPIRED, decided_at=approval.expires_at)
    step.output = {"decision": approval.status}
    return approval


def withdraw(step: Step) -> None:
    if (approval := awaited_by(step)).is_pending:
        _close(approval, status=ApprovalStatus.CANCELLED, decided_at=clock.now())


def _bind(call: Call, stamp: str) -> None:
    """The card may have been drawn after the request, and shown the file as it was then."""
    if not stamp.startswith(stamp_of(call)):
        raise ChangedMeanwhile(
            t("That card is out of date, so nothing was decided. Look at the request again.")
        )
    if mark := stamp.removeprefix(stamp_of(call)):
        call.change(shown=storable(mark))


def _too_late(approval: Approval) -> str:
    was = {
        ApprovalStatus.APPROVED: t("was already approved"),
        ApprovalStatus.ALWAYS: t("was already approved, with always"),
        ApprovalStatus.ANSWERED: t("was already answered"),
        ApprovalStatus.DENIED: t("was already denied"),
        ApprovalStatus.CANCELLED: t("was cancelled with its turn"),
    }.get(approval.status, t("has expired"))
    return t("{id} {was}, so this changes nothing.", id=approval.ref, was=was)


def _status_for(
    approval: Approval, decision: Decision | None, answer: str | None
) -> ApprovalStatus:
    if decision == "deny":
        return ApprovalStatus.DENIED
    if approval.is_question:
        if answer is None:
            raise BadInput(t("{id} is a question. Give an answer, or deny it.", id=approval.ref))
        return ApprovalStatus.ANSWERED
    if decision is None:
        raise BadInput(
            t("{approval} needs a decision: approve, deny or always.", approval=approval.ref)
        )
    if answer:
        raise BadInput(
            t(
                "{approval} is no question. Approve it with no answer, or deny it.",
                approval=approval.ref,
            )
        )
    exposure = exposures.of(approval)
    if decision == "trust" and not (exposure and exposure.trustable):
        raise BadInput(t("{id} offers no source to trust. Approve or deny it.", id=approval.ref))
    if decision == "always" and exposure and not exposure.destination:
        raise BadInput(t("{id} can be allowed only once. Approve or deny it.", id=approval.ref))
    return ApprovalStatus.ALWAYS if decision == "always" else ApprovalStatus.APPROVED


def _record(approval: Approval, status: ApprovalStatus, answer: str | None = None) -> None:
    _close(approval, status=status, answer=answer, decided_at=clock.now())
    control.signal(keys.decision_on(approval.call_id), approval.run_id)


def _close(approval: Approval, **outcome: object) -> None:
    approval.change(**outcome)
    outbox.send(Decided(approval.run_id, approval), approval.sent_to)


def _grant(approval: Approval) -> None:
    run, tool = Run.load(approval.run_id), Call.load(approval.call_id).tool
    if not gate.grant_in(run.conversation_id, tool):
        StandingGrant.add(conversation_id=run.conversation_id, tool=tool)
    # Calls that already wait, and that the grant would have let through, need no second click.
    in_tree = Approval.run_id.in_(runs_under(run.tree_id, run.tree_id))
    for other in _pending_at(clock.now()).where(Approval.cause == ApprovalCause.TOOL, in_tree):
        if gate.is_granted(Run.load(other.run_id), Call.load(other.call_id).tool):
            _record(other, ApprovalStatus.APPROVED)


def _lift_exposure(approval: Approval, is_trusted: bool) -> None:
    [exposure] = filter(None, [exposures.of(approval)])
    if is_trusted:
        exposures.trust(exposure.trustable)
    else:
        exposures.allow(Run.load(approval.run_id), exposure.destination or "")
        if exposures.would_ask_anyway(approval):
            _grant(approval)
    for other in pending():
        if exposures.is_lifted(other):
            _record(other, ApprovalStatus.APPROVED)
