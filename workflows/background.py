"""Background jobs: children that outlive the turn which started them."""

from crew import agents
from crew.base import clock
from crew.config.settings import owners_language
from crew.db.tables import IN_TREE, Approval, Call, Conversation, Run
from crew.text import money, t
from tasks import control
from tasks.table import Step
from workflows import approvals, inbox, limits

APPROVAL_SECONDS = 24 * 3600
PATIENCE_SECONDS = 60
MOST_JOBS = 20
TOO_MANY = f"Error: {MOST_JOBS} background jobs have been started since the owner last wrote."


def has_too_many(run: Run) -> bool:
    """Each job's result starts a turn with fresh limits, which could start more jobs."""
    here = run.conversation_id
    asked = Run.first("conversation_id = ? AND NOT unattended ORDER BY id DESC", here)
    started = (
        "background AND parent_id IN (SELECT id FROM run WHERE conversation_id = ? AND id >= ?)"
    )
    return Run.count(started, here, asked.id if asked else 0) >= MOST_JOBS


def is_in_the_owners_way(run: Run) -> bool:
    if Conversation.load(run.conversation_id).delegated:
        return False
    queued = "conversation_id = ? AND status = 'queued' AND NOT unattended"
    return inbox.has_unread(run) or bool(Run.first(queued, run.conversation_id))


def make_way(run: Run) -> bool:
    """The owner has written, so delegations that have taken over a minute go to the background."""
    long_ago = clock.now() - PATIENCE_SECONDS
    slow = [c for c in run.children() if not (c.ended or c.background) and c.created_at <= long_ago]
    # A script needs the answer itself, and could not wait for it as a message.
    slow = [c for c in slow if not _call_behind(c).is_scripts]
    for child in slow:
        send_off(child)
        control.wake(child.parent_step_id or 0)
    return bool(slow)


def _call_behind(child: Run) -> Call:
    return Call.load(Step.load(child.parent_step_id).input["call"])


def send_off(child: Run) -> None:
    child.change(background=True)
    _wait_a_day(child)


def _wait_a_day(run: Run) -> None:
    run.change(approval_ttl=APPROVAL_SECONDS, unattended=True)
    for approval in Approval.where(f"{approvals.PENDING} AND run_id = ?", clock.now(), run.id):
        approval.change(expires_at=max(approval.expires_at, approval.created_at + APPROVAL_SECONDS))
    for child in run.children():
        if not child.ended:
            _wait_a_day(child)


def job_to_ask_for(run: Run, reason: str) -> Run | None:
    """A job's children ask in its name when its money is gone. A flow's roles halt the flow."""
    for each in run.lineage():
        if each.background:
            return None if _was_refused_more(each) else each
        if reason != "budget" or each.contract or limits.run_cap_is_spent(each):
            break
    return None


def _was_refused_more(job: Run) -> bool:
    refused = f"cause = 'limit' AND status IN ('denied', 'expired') AND {IN_TREE}"
    earlier = Approval.where(refused, job.id, job.tree_id)
    return any(approvals.job_of(each) == job.id for each in earlier)


def ask_for_more(run: Run, job: Run, reason: str, limit: str) -> None:
    """At a limit, a job asks instead of ending. The request is a call that the model never sees."""
    with owners_language():
        why = t(
            "The job is at a limit ({limit}), after {n} model calls and {cost}. "
            "Approving grants another {steps} calls or {more}, whichever ran out.",
            steps=agents.settings_or_defaults(run.agent).max_steps,
            more=money(limits.allowance(job)),
            limit=limit,
            n=run.model_calls,
            cost=money(job.known_cost),
        )
    notice = run.add_message("notice", why)
    about = {
        "arguments": {"job": job.title},
        "extra": {"reason": reason, "limit": limit, "job": job.id},
    }
    call = run.add_call(
        notice, tool="continue_job", wire_id=f"limit:{notice.id}", result="", **about
    )
    approvals.request(call, "limit", why=why)
