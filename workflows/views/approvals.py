"""Approvals and grants, as every card and list shows them."""

import json
from typing import Any

from peewee import fn

from crew.base.secrets import redact
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.enums import ApprovalCause, ApprovalStatus, RunStatus
from crew.db.tables import Approval, Call, Conversation, Run, StandingGrant
from crew.text import exact, t
from workflows.runs import approvals, exposures, previews
from workflows.seams import program_of, request_of
from workflows.views.shapes import View, iso


def approval_view(approval: Approval) -> View:
    run, call = Run.load(approval.run_id), Call.load(approval.call_id)
    preview = previews.of(call) if approval.is_pending else previews.Preview()
    exposure = exposures.of(approval)
    view = {
        "id": approval.ref,
        "stamp": approvals.stamp_of(call, preview.mark if approval.is_pending else ""),
        "run_id": run.ref,
        "agent": run.agent,
        "request": run.root.title,
        "kind": "question" if approval.is_question else "approval",
        "tool": call.tool,
        "arguments": call.arguments,
        "details": preview.details,
        "diff": list(preview.diff()),
        "why": why_it_asks(approval, call),
        "exposure": exposure
        and {
            "destination": exposure.destination,
            "trustable": exposure.trustable,
            "always": what_always_allows(approval, call),
            "trust": what_trust_does(approval),
        },
        "status": approval.status,
        "created_at": iso(approval.created_at),
        "expires_at": iso(approval.expires_at),
    }
    return redact(view)


def arguments_of(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    """A call's arguments as text, with nothing in them hidden but secrets."""
    return [
        (
            exact(name),
            exact(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)),
        )
        for name, value in redact(arguments).items()
    ]


def is_for_tool(approval: Approval) -> bool:
    """Its card leads with the call in words. The others have a title of their own."""
    own_titles = ApprovalCause.LIMIT, ApprovalCause.DECISION
    return not approval.is_question and approval.cause not in own_titles


def who_asks(approval: Approval, call: Call, agent: str) -> str:
    if approval.is_question:
        return t("{agent} asks you", agent=agent)
    if approval.cause == ApprovalCause.LIMIT:
        return t("{agent} asks to go on", agent=agent)
    if approval.cause == ApprovalCause.DECISION and (program := program_of(Run.load(call.run_id))):
        return program.title_of_decision(call)
    return t("{agent} wants to use {tool}", agent=agent, tool=call.tool)


def what_always_allows(approval: Approval, call: Call) -> str:
    """Empty if its card does not offer that."""
    if exposure := exposures.of(approval):
        also = t("It also ends the usual question for {tool} here.", tool=call.tool)
        is_both = exposure.always and exposures.would_ask_anyway(approval)
        return f"{exposure.always} {also}" if is_both else exposure.always
    if approval.cause != ApprovalCause.TOOL and approval.status != ApprovalStatus.ALWAYS:
        return ""
    if Conversation.load(call.conversation_id).delegated:
        return t("“Always” allows {tool} until this task ends.", tool=call.tool)
    return t("“Always” allows {tool} for the rest of this conversation.", tool=call.tool)


def trust_label(approval: Approval) -> str:
    exposure = exposures.of(approval)
    return (
        t("Trust {sources}", sources=", ".join(exposure.trustable))
        if exposure and exposure.trustable
        else ""
    )


def what_trust_does(approval: Approval) -> str:
    if not ((exposure := exposures.of(approval)) and exposure.trustable):
        return ""
    return t(
        "“Trust” approves this, and from then on no chat asks because of {source}. "
        "Trust it only if no stranger can write there.",
        source=exposure.trustable[0],
    )


def name_of_grant(grant: StandingGrant) -> str:
    if (place := grant.tool.removeprefix(exposures.PREFIX)) == grant.tool:
        return grant.tool
    is_command = place == exposures.NETWORK
    return t("commands with the network") if is_command else t("sending to {place}", place=place)


def why_it_asks(approval: Approval, call: Call) -> str:
    if exposure := exposures.of(approval):
        is_alone = approval.cause == ApprovalCause.REVIEW and not approval.why
        return exposure.why if is_alone else f"{exposure.why} {_usual_reason(approval, call)}"
    return _usual_reason(approval, call)


def _usual_reason(approval: Approval, call: Call) -> str:
    if approval.is_question:
        return t("It needs your answer to go on.")
    if approval.why:
        return approval.why
    why = t("{tool} asks first unless the conversation is autonomous.", tool=call.tool)
    if approval.cause == ApprovalCause.PATTERN:
        why = t("The command contains “{pattern}”, which always asks.", pattern=approval.pattern)
    if copy := previews.copy_in(call):
        giver = Run.load(copy.run_id).agent
        why = t("{agent} has handed this file back.", agent=giver) + f" {why}"
    request = request_of(call.tool)
    return f"{why} {request.warning(Run.load(call.run_id)) if request else ''}".strip()


@compiled.rows
def decided_before(approval_id: int, limit: int) -> Query[Approval]:
    decided = Approval.status != ApprovalStatus.PENDING, Approval.id < approval_id
    return Approval.select().where(*decided).order_by(Approval.id.desc()).limit(limit)


@compiled.rows
def grants_before(grant_id: int, limit: int) -> Query[StandingGrant]:
    """A task's grant ends with the task, unless that has only stopped and may go on."""
    may_go_on = Run.status.not_in([RunStatus.DONE, RunStatus.CANCELLED])
    here = Conversation.select().where(Conversation.id == StandingGrant.conversation_id)
    tasks = Run.select().where(Run.conversation_id == StandingGrant.conversation_id, may_go_on)
    is_for_series = Conversation.series.is_null(False) & StandingGrant.tool.startswith(
        exposures.PREFIX
    )
    stands = fn.EXISTS(here.where(~Conversation.delegated | is_for_series)) | fn.EXISTS(tasks)
    earlier = StandingGrant.select().where(StandingGrant.id < grant_id, stands)
    return earlier.order_by(StandingGrant.id.desc()).limit(limit)
