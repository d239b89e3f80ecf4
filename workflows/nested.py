"""Calls that a step makes for itself. They pass the same gate, but the model never sees them.

The step parks, and the commit that gives the call its result wakes it.
"""

from typing import Any

from crew import gate
from crew.base import clock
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
    extra = {"script": True} if is_scripts else {}
    call = _add_call(step, name, arguments, extra=extra, **rounds.terms_of(verdict))
    rounds.hold_back(call, verdict)
    if isinstance(verdict, gate.Allow | gate.Screen):
        rounds.start_call(call)
    return Wait()


def ask_owner(step: Step, name: str, arguments: dict[str, Any], why: str) -> Wait:
    """A yes or no on exactly these arguments. Nothing runs: the call's status is the answer."""
    approvals.request(_add_call(step, name, arguments), "decision", why=why)
    return Wait()


def last_call(step: Step) -> Call | None:
    return Call.first("caller_id = ? ORDER BY id DESC", step.id)


def wait_for(call: Call) -> Wait:
    """The commit of a step that was woken early."""
    return Wait(None if Call.load(call.id).result is None else clock.now())


def _add_call(step: Step, name: str, arguments: dict[str, Any], **columns: Any) -> Call:
    run = Run.load(step.run_id)
    [message] = Message.where("run_id = ? ORDER BY id DESC LIMIT 1", run.id)
    step.state["calls"] = step.state.get("calls", 0) + 1
    wire_id = f"{step.ref}.{Call.count('caller_id = ?', step.id) + 1}"
    return run.add_call(
        message, caller_id=step.id, wire_id=wire_id, tool=name, arguments=arguments, **columns
    )
