"""A run at a limit: it halts or, if its kind says so, asks the owner for more. Inside a commit."""

from crew import agents
from crew.config.settings import owners_language
from crew.db.enums import ApprovalCause, ApprovalStatus, CallStatus, MessageRole, RunStatus
from crew.db.tables import Approval, Call, Run
from crew.text import money, t
from workflows.runs import approvals, lifecycle, limits
from workflows.runs.queries import runs_under
from workflows.seams import AtLimit, kind_of


def halt(run: Run, reason: str, limit: str) -> None:
    run = Run.load(run.id)
    if asker := _who_asks_for_more(run, reason):
        _ask_for_more(run, asker, reason, limit)
    else:
        lifecycle.end(run, RunStatus.HALTED, reason, limit)


def take_decision(request: Call, is_granted: bool) -> bool:
    """Returns whether the run goes on."""
    request.change(status=CallStatus.OK if is_granted else CallStatus.DENIED)
    if is_granted:
        limits.grant_more(Run.load(request.extra["job"]))
    else:
        run, extra = Run.load(request.run_id), request.extra
        lifecycle.end(run, RunStatus.HALTED, extra["reason"], extra["limit"])
    return is_granted


def _who_asks_for_more(run: Run, reason: str) -> Run | None:
    for each in run.lineage():
        at_limit = kind_of(each).at_limit
        if at_limit == AtLimit.ASK:
            return None if _was_refused_more(each) else each
        if at_limit == AtLimit.HALT or reason != "budget" or limits.run_cap_is_spent(each):
            break
    return None


def _was_refused_more(run: Run) -> bool:
    """Since it was last reopened, which is the owner's change of mind."""
    refusals = Approval.select().where(
        Approval.status.in_([ApprovalStatus.DENIED, ApprovalStatus.EXPIRED]),
        Approval.cause == ApprovalCause.LIMIT,
        Approval.created_at >= (run.reopened_at or 0),
        Approval.run_id.in_(runs_under(run.id, run.tree_id)),
    )
    return any(approvals.asker_of(each) == run.id for each in refusals)


def _ask_for_more(run: Run, asker: Run, reason: str, limit: str) -> None:
    """The request is a call that the model never sees."""
    with owners_language():
        named = "budget_usd" if limit == "cost_cap_usd" and asker.own_budget else limit
        said = t("The job is at a limit ({limit}).", limit=named), _offer(run, asker, reason)
        why = " ".join([*said, limits.daily_cap_warning(asker)]).strip()
    notice = run.add_message(MessageRole.NOTICE, why)
    call = run.add_call(
        notice,
        tool="continue_job",
        wire_id=f"limit:{notice.id}",
        result="",
        arguments={"job": asker.title},
        extra={"reason": reason, "limit": limit, "job": asker.id},
    )
    approvals.request(call, ApprovalCause.LIMIT, why=why)


def _offer(run: Run, asker: Run, reason: str) -> str:
    if reason == "budget":
        amounts = {"cost": money(asker.cost), "more": money(limits.allowance(asker))}
        return t("It has spent {cost}. Approving grants another {more}.", **amounts)
    if reason == "loop":
        return t("It keeps making the same call. Approving lets it go on.")
    steps = agents.settings_or_defaults(run.agent).max_steps
    return t(
        "It has made {n} model calls. Approving grants another {steps}.",
        n=run.model_calls,
        steps=steps,
    )
