"""What a saved script pauses for. Each pause is one call or several, with its line."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from crew.agents import Agent
from crew.base import clock
from crew.base.errors import CrewError, ToolError
from crew.base.secrets import redact
from crew.db.enums import ApprovalCause, ApprovalStatus, CallStatus
from crew.db.tables import Approval, Call, Run
from crew.marks import store as marks
from crew.text import duration, in_english
from crew.tools import gate
from tasks.steps import Wait
from tasks.table import Step
from workflows.channels import outbox
from workflows.channels.events import Notice
from workflows.runs import approvals
from workflows.scripts import running, signals
from workflows.seams import equipment_of, kind_of
from workflows.turn import nested, rounds

_INSTEAD = {"sleep": "sleep(seconds)", "ask_user": "ask(question)", "tool_script": "plain Python"}
_INSTEAD |= {name: f"{name}(…) on its own" for name in ("wait_for", "ask", "notify", "signal")}

Making = Callable[[], Call]  # Inside a commit.


@in_english()  # A script may test the words of a refusal.
def of_tool(step: Step, agent: Agent, name: str, arguments: dict[str, Any], line: int) -> Making:
    verdict: gate.Verdict
    try:
        if name in _INSTEAD:
            raise ToolError(f"To a script, {name} is no tool. Use {_INSTEAD[name]}.")
        arguments = equipment_of(agent).tool(name).convert(arguments)
        verdict = equipment_of(agent).judge(Run.load(step.run_id), name, arguments)
    except ToolError as refusal:
        verdict = gate.Refuse(str(refusal))

    def make() -> Call:
        call = nested.add_call(step, name, arguments, extra={"line": line})
        rounds.follow_verdict(call, verdict)
        return call

    return make


def of_own(step: Step, name: str, arguments: dict[str, Any], line: int) -> Making:
    """One of the functions in crew/scripts/waits.py."""
    return partial(_make_own, step, name, arguments, line)


def _make_own(step: Step, name: str, arguments: dict[str, Any], line: int) -> Call:
    extra, now, run = {"line": line, "own": name}, clock.now(), Run.load(step.run_id)
    seconds = arguments.get("seconds", arguments.get("timeout"))
    data = {"since": now, "until": None if seconds is None else now + seconds}
    call = nested.add_call(step, name, arguments, extra=extra, data=data, status=CallStatus.OPEN)
    if name == "ask":
        approvals.request(call, ApprovalCause.QUESTION, seconds=seconds)
    elif name == "notify":
        marks.pass_on(run, (root := run.root).conversation_id)
        kind_of(root).post_on_page(root, text := redact(arguments["text"]))
        outbox.send(Notice(run.id, text), outbox.to_owner(run))
        call.change(status=CallStatus.OK, result="")
    elif name == "signal":
        try:
            with in_english():
                signals.send(arguments["name"], arguments["data"], marks.in_run(run))
            call.change(status=CallStatus.OK, result="")
        except CrewError as error:
            call.change(status=CallStatus.ERROR, result=str(error))
    return call


def wait_for(step: Step, calls: list[Call], is_woken: bool) -> Wait:
    """Inside a commit: how the step parks until each has its result."""
    if (call := next((each for each in calls if each.result is None), None)) is None:
        return Wait(clock.now())
    own, until = call.extra.get("own"), call.data.get("until")
    if own == "sleep" and not is_woken:
        return Wait(until)
    if own == "sleep":  # By its time, or by the owner.
        call.change(status=CallStatus.OK, result="")
    elif own != "wait_for":
        return nested.wait_for(call)
    elif not signals.take(call, step.input["after_signal"]):
        if until is None or until > clock.now():
            return Wait(until, signals.key_of(call.arguments["name"]))
        with in_english():  # The script reads it.
            waited = duration(call.arguments["timeout"])
        why = f"No signal {call.arguments['name']} came within {waited}."
        call.change(status=CallStatus.ERROR, result=why)
    return Wait(clock.now())


def answer_from(call: Call) -> object:
    """What the script gets: a value, or an exception to raise."""
    own, text = call.extra.get("own"), call.result or ""
    if own is None:
        return running.answer_from(call)
    approval = Approval.of_call(call.id) if own == "ask" else None
    if call.status == CallStatus.OK:
        return approval.answer if approval else json.loads(text or "null")
    is_late = own == "wait_for" or (approval and approval.status == ApprovalStatus.EXPIRED)
    return (TimeoutError if is_late else RuntimeError)(call.data.get("error") or text)


def has_waited(call: Call) -> bool:
    """For a second or more, or for something from elsewhere. A loop that does is no runaway."""
    own = call.extra.get("own")
    is_answered = own in ("ask", "wait_for") and call.status == CallStatus.OK
    return bool(is_answered or (own and clock.now() - call.data.get("since", 0) >= 1))
