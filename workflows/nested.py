"""Calls that a step makes for itself. They pass the same gate, but the model never sees them.

The step parks, and the commit that gives the call its result wakes it.
"""

from typing import Any

from crew import clock, gate
from crew.db.tables import Call, Message, Run
from tasks.steps import Wait
from tasks.table import Step
from workflows import approvals, rounds


def make_call(
    step: Step,
    name: str,
    arguments: dict[str, Any],
    verdict: gate.Verdict,
    is_scripts: bool = False,
) -> Wait:
    call = _new_call(step, name, arguments)
    call.extra = {"script": True} if is_scripts else {}
    if not isinstance(verdict, gate.Refuse):
        call.effect, call.time_limit = verdict.tool.effect, verdict.tool.timeout
    rounds.hold_back(call.store(), verdict)
    if isinstance(verdict, gate.Allow | gate.Screen):
        rounds.start_call(call)
    return Wait()


def ask_owner(step: Step, name: str, arguments: dict[str, Any], why: str) -> Wait:
    """A yes or no on exactly these arguments. Nothing runs: the call's status is the answer."""
    approvals.request(_new_call(step, name, arguments).store(), "decision", why=why)
    return Wait()


def last_call(step: Step) -> Call | None:
    return Call.first("caller_id = ? ORDER BY id DESC", step.id)


def wait_for(call: Call) -> Wait:
    """The commit of a step that was woken early."""
    return Wait(None if Call.load(call.id).result is None else clock.now())


def _new_call(step: Step, name: str, arguments: dict[str, Any]) -> Call:
    run = Run.load(step.run_id)
    [message] = Message.where("run_id = ? ORDER BY id DESC LIMIT 1", run.id)
    step.state["calls"] = step.state.get("calls", 0) + 1
    return Call(
        conversation_id=run.conversation_id,
        run_id=run.id,
        message_id=message.id,
        caller_id=step.id,
        wire_id=f"{step.ref}.{Call.count('caller_id = ?', step.id) + 1}",
        tool=name,
        arguments=arguments,
    )
