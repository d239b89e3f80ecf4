"""The steps of a call that may not run yet, or not at all."""

from functools import partial

from crew.base import clock
from crew.base.secrets import redact
from crew.db.enums import ApprovalCause, ApprovalStatus, CallStatus, MessageRole
from crew.db.tables import Approval, Call, Run
from crew.text import duration, excerpt, in_english, since, t
from tasks.steps import Commit, Outcome, Wait
from tasks.table import Lane, Step
from workflows.channels import outbox
from workflows.runs import approvals, halting, keys
from workflows.runs.explain import describe_call
from workflows.seams import Action, Explanation, step
from workflows.turn import rounds

_NO_WORKAROUND = (
    "Nothing was run. Do not try to reach the same effect with another tool. "
    "Tell the owner what is left undone."
)


def _explain(step: Step) -> Explanation:
    approval, call = approvals.awaited_by(step), Call.load(step.input["call"])
    times = {
        "time": since(approval.created_at),
        "left": duration(approval.expires_at - clock.now()),
    }
    move = f"`crew approve {approval.ref}` or `crew deny {approval.ref}` decides."
    if approval.is_question:
        state = t(
            "Waiting {time} so far for your answer to “{question}”; {left} left.",
            question=excerpt(redact(call.arguments["question"])),
            **times,
        )
        move = f"`crew approve {approval.ref} --answer TEXT` answers."
    elif approval.cause == ApprovalCause.LIMIT:
        state = t("Waiting {time} so far for your permission to go on; {left} left.", **times)
        state = f"{state} {approval.why}"
    else:
        state = t(
            "Waiting {time} so far for your approval of {call}; {left} left.",
            call=describe_call(call),
            **times,
        )
    return Explanation(state, move, (Action.DECIDE,))


@step(Lane.QUICK, explain=_explain, on_cancel=approvals.withdraw)
def approval_wait(step: Step) -> Commit:
    """Parked from the start, and woken by the owner's decision or by the deadline."""

    def commit() -> Outcome:
        approval, call = approvals.settle(step), Call.load(step.input["call"])
        if approval.is_pending:
            _remind_once(step, approval, call)
            return Wait(approval.expires_at, keys.decision_on(call.id))
        if approval.cause == ApprovalCause.LIMIT:
            if halting.take_decision(call, approval.is_granted):
                rounds.go_on_after_limit(Run.load(call.run_id))
        elif approval.is_granted and approval.cause == ApprovalCause.DECISION:
            rounds.close_call(call, CallStatus.OK, "Approved.")
        elif approval.is_granted:
            rounds.release(call)
        elif (answer := _answer_to(approval, call)) is not None:
            rounds.close_call(call, CallStatus.OK, answer)
        else:
            why, advice = _denial(approval)
            rounds.deny(call, CallStatus.DENIED, why.strip(), why + advice)
        return None

    return commit


@step(Lane.QUICK)
def denial(step: Step) -> Commit:
    """Runs nothing, and tells the model why."""
    call = Call.load(step.input["call"])
    return partial(rounds.close_call, call, CallStatus(step.input["status"]), step.input["why"])


def _remind_once(step: Step, approval: Approval, call: Call) -> None:
    """A request that may wait for long is also woken halfway to its deadline."""
    if not step.state.get("reminded"):
        step.state["reminded"] = True
        run, left = Run.load(approval.run_id), approval.expires_at - clock.now()
        words = t(
            "The job “{name}” still waits for you: {id}, {tool}. {time} left.",
            name=run.title,
            id=approval.ref,
            tool=t("more money or steps") if approval.cause == ApprovalCause.LIMIT else call.tool,
            time=duration(left),
        )
        run.root.add_message(MessageRole.NOTICE, words)
        outbox.tell(run, words)


def _answer_to(approval: Approval, call: Call) -> str | None:
    if approval.status == ApprovalStatus.ANSWERED:
        return f"The owner answered: {approval.answer}"
    if approval.is_question and approval.status == ApprovalStatus.EXPIRED:
        default = call.arguments.get("default")
        return f"No answer came in time, so go on with the default: {default}" if default else None
    return None


@in_english()
def _denial(approval: Approval) -> tuple[str, str]:
    """What happened, and what the model should do about it."""
    waited = duration(approval.expires_at - approval.created_at)
    reason = f" The reason given: {approval.answer}\n" if approval.answer else " "
    has_expired = approval.status == ApprovalStatus.EXPIRED
    if approval.is_question:
        what = f"did not answer within {waited}" if has_expired else "declined"
        return f"The owner {what}.{reason}", "Go on without an answer only where that is safe."
    if has_expired:
        return f"Denied: the approval expired after {waited} with no decision. ", _NO_WORKAROUND
    return f"Denied by the owner.{reason}", _NO_WORKAROUND
