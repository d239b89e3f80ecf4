"""The steps of a turn. Each works with no transaction open, then returns its commit.

inbound ─► model_call ─► reply
              ▲   └─ for each tool call: the gate
              │        run    ─► tool_call | delegate ─► child run ─┐
              │        ask    ─► approval_wait ─ approved ─► the same
              │                       └─ denied or expired ─► denial┤
              │        refuse ─► denial ────────────────────────────┤
              └──────────── when every call has its result ◄────────┘
"""

from functools import partial

from crew import agents
from crew.db.tables import Call, Run
from crew.models.reply import Reply
from crew.tools.commands import Command
from tasks.steps import Commit, Outcome, Wait, step
from tasks.table import QUICK, SLOW, Step
from workflows import approvals, calls, children, commands, contracts, inbox, limits, rounds
from workflows.asking import ask_model
from workflows.vetting import vet


@step(SLOW)
def model_call(step: Step) -> Commit:
    """Asks the model once. Its reply either ends the turn or opens a round of tool calls."""
    run = Run.load(step.run_id)
    if inbox.has_unread(run):
        return partial(inbox.read_then_ask, run)
    if cap := limits.spent_cap(run):
        return partial(rounds.halt, run, "budget", cap)

    agent = agents.agent_in(run)
    reply = ask_model(step, run, agent)
    if not isinstance(reply, Reply):
        return reply  # A retry, or an honest failure.
    run.autonomous = bool(Run.value("autonomous", run.id))  # It may have been switched meanwhile.
    proposals = vet(run, agent, reply)
    step.may_sync_later = bool(proposals) and all(each.only_reads_here for each in proposals)
    typed = contracts.judge_answer(run, reply) if run.contract and not proposals else None

    def commit() -> None:
        run = Run.load(step.run_id)
        message = rounds.record_reply(run, reply, step.output["route"])
        step.output["message"] = message.ref
        if proposals:
            rounds.open_calls(run, message, proposals)
        elif typed:
            typed()
        else:
            rounds.give_answer(run, message, is_cut=reply.finish == "length")

    return commit


@step(SLOW)
def tool_call(step: Step) -> Commit:
    """Runs one tool. For a command, it parks until that has ended, and then takes the result."""
    call = Call.load(step.input["call"])
    if "command_started_at" in step.state or (call.writes and Command(call.key).started):
        return commands.follow(step, call)
    return calls.carry_out(step, call)


@step(QUICK)
def delegate(step: Step) -> Commit:
    """Starts a child turn, parks until that has ended, and then reports how."""
    call = Call.load(step.input["call"])
    if "child" in step.state:
        return children.collect(step, call)
    return calls.carry_out(step, call)


@step(QUICK)
def approval_wait(step: Step) -> Commit:
    """Parked from the start, and woken by the owner's decision or by the deadline."""

    def commit() -> Outcome:
        approval, call = approvals.settle(step), Call.load(step.input["call"])
        answer = approvals.answer_to(approval, call)
        if approval.status == "pending":
            approvals.remind_once(step, approval, call)
            return Wait(approval.expires_at)
        if approval.cause == "limit":
            rounds.go_past_limit(call, approval.status in ("approved", "always"))
        elif approval.status in ("approved", "always") and approval.cause == "decision":
            rounds.close_call(call, "ok", "Approved.")
        elif approval.status in ("approved", "always"):
            rounds.release(call)
        elif answer is not None:
            rounds.close_call(call, "ok", answer)
        else:
            rounds.deny(call, "denied", approvals.denial_text(approval))
        return None

    return commit


@step(QUICK)
def denial(step: Step) -> Commit:
    """Runs nothing, and tells the model why."""
    call = Call.load(step.input["call"])
    return partial(rounds.close_call, call, step.input["status"], step.input["why"])
