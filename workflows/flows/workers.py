"""Getting an assignment done: by a function, an agent, a command or the owner.

Each gives `Done`, or the commit that parks the step until there is more to do. A role's value is
its artifact, and a check's is its reasons, of which a pass has none.
"""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

from crew import agents
from crew.base import clock
from crew.base.backoff import backoff
from crew.base.files import storable
from crew.base.secrets import redact
from crew.config.settings import owners_language
from crew.db.enums import ApprovalStatus, CallStatus, RunStatus
from crew.db.tables import Approval, Call, Conversation, Run
from crew.flows import FlowError, NeedsReview, fields
from crew.flows.documents import document
from crew.text import t, translated
from crew.tools import gate
from crew.tools.results import whole_result
from tasks.steps import Commit, Retry, Wait
from tasks.table import Step
from workflows.flows import bounds, contracts, functions, saving
from workflows.flows.assignment import Assignment
from workflows.flows.functions import TimedOut
from workflows.runs import children, lifecycle
from workflows.runs.explain import explain_ending
from workflows.runs.queries import call_of, failed_step, steps_of
from workflows.runs.starting import start_turn
from workflows.seams import judge_in
from workflows.turn import nested, reopening

OUTPUT_KEPT = 6000
TIMED_OUT_CODE = 124  # As timeout(1) has it.


@dataclass(frozen=True)
class Done:
    value: Any


class Halted(Exception):
    """An agent reached a limit. The arguments are its run's reason and detail."""


class NoAnswer(NeedsReview):
    pass


class OutcomeUnknown(FlowError):
    pass


def carry_on(step: Step, job: Assignment) -> Done | Commit:
    try:
        return _next(step, job)
    except TimedOut as error:
        timeouts = step.state["timeouts"] = step.state.get("timeouts", 0) + 1
        if not job.worker.repeatable:
            raise OutcomeUnknown(
                t("{error} It is not repeatable: outcome unknown.", error=error)
            ) from None
        if timeouts > job.worker.retries:
            raise FlowError(
                t("{error} It was tried {timeouts} times.", error=error, timeouts=timeouts)
            ) from None
        return partial(Retry, clock.now() + backoff(timeouts), str(error))


def _next(step: Step, job: Assignment) -> Done | Commit:
    if "child" in step.state:
        return _agents_answer(step, job)
    if step.state.get("calls", 0) > step.state.get("timeouts", 0):
        [call] = filter(None, [nested.last_call(step.id)])
        if call.result is None:
            return partial(nested.wait_for, call)
        return _command_result(step, job, call) if job.worker.command else _owners_verdict(call)
    bounds.require_paths_in_place(job.board)
    if job.worker.command:
        return _start_command(step, job, job.worker.command)
    if job.check and job.check.owner:
        return _ask_owner(step, job, job.check.owner)
    if job.worker.function:
        value = _from_function(step, job, job.worker.function)
        if job.check:
            return Done(_reasons(value))
        if value is not None or not job.instructions:  # Otherwise it leaves this to the agent.
            return Done(_valid(job, partial(fields.validate, job.fields, value)))
    agents.agent(job.worker.agent or job.board.run.agent)
    return partial(_start_agent, step, job, job.prompt())


def _from_function(step: Step, job: Assignment, name: str) -> Any:
    if step.is_overdue:
        raise TimedOut(
            t("{name} timed out after {n} s.", name=name, n=f"{job.worker.timeout_seconds:g}")
        )
    if step.was_cut and not job.worker.repeatable:
        raise OutcomeUnknown(t("Crew stopped while {name} ran: outcome unknown.", name=name))
    return functions.call(job.board.flow, name, job.work)


def _reasons(value: Any) -> list[str]:
    if value is None or value is True:
        return []
    listed = [t("The check failed.")] if value is False else value
    listed = [listed] if isinstance(listed, str) else listed
    if not isinstance(listed, list | tuple):
        raise FlowError(
            t("A check returns a list of reasons, not a {kind}.", kind=type(value).__name__)
        )
    return [storable(redact(str(reason)))[:OUTPUT_KEPT] for reason in listed[:50] if reason]


def _valid(job: Assignment, read: partial[dict[str, Any]]) -> dict[str, Any]:
    try:
        return redact(read())
    except fields.InvalidArtifact as fault:
        raise FlowError(
            t(
                "What it gave is no valid {kind}. {fault}",
                kind=translated(job.artifact.kind),
                fault=fault,
            )
        ) from None


def _start_agent(step: Step, job: Assignment, prompt: str) -> Wait:
    """An agent that stopped halfway goes on from there, so that its tools do nothing twice."""
    stopped = _stopped_child(step)
    if stopped and stopped.status == RunStatus.HALTED:
        reopening.go_past_halt(child := stopped)
    elif stopped and (failed := failed_step(stopped)) and not call_of(failed):
        reopening.go_past_failure(child := stopped, failed)
    else:
        agent_id = job.worker.agent or job.board.run.agent
        child = start_turn(
            prompt,
            agent_id=agent_id,
            kind=contracts.Contracted.name,
            parent_step=step,
            by_owner=False,
        )
        title = f"{job.board.flow.name}: {job.title}"
        Conversation.load(child.conversation_id).change(title=title)
        steps = job.worker.max_steps or child.max_steps
        child.change(title=title, folder=job.board.run.folder, max_steps=steps)
        review = None if job.check else job.role.self_review
        name = "verdict" if job.check else job.artifact.kind
        contracts.bind(child, name, job.fields, job.worker.tools, review)
    child.change(parent_step_id=step.id)
    step.state["child"] = child.id
    return children.wait_for(child)


def _stopped_child(step: Step) -> Run | None:
    for earlier in reversed(steps_of(step.run_id or 0, step.kind)):
        is_same = earlier.id < step.id and earlier.input == step.input
        if is_same and (child := children.child_of(earlier)):
            return child if child.has_stopped and child.reason != contracts.INVALID else None
    return None


def _agents_answer(step: Step, job: Assignment) -> Done | Commit:
    child = Run.load(step.state["child"])
    if not child.ended:
        return partial(children.wait_for, child)
    step.always.append(partial(lifecycle.dismiss_failures, child, keep_unsettled=True))
    if child.status == RunStatus.HALTED:
        raise Halted(child.reason, child.detail)
    if child.reason == contracts.INVALID:
        raise NoAnswer(child.detail)
    if child.status != RunStatus.DONE:
        raise FlowError(child.detail or explain_ending(child).state)
    answer = redact(json.loads(child.reply or ""))
    if job.check:
        return Done([] if answer["passed"] else _reasons(answer["reasons"]) or _reasons(False))
    return Done(answer)


def _start_command(step: Step, job: Assignment, command: str) -> Commit:
    """Artifacts reach it in a file, so that no one's text ever becomes part of a command."""
    redirect = f" > .flow/{step.ref}.out" if _prints_json(job) else ""
    arguments = {
        "command": f"exec < .flow/{step.ref}.in{redirect}\n{command.strip()}",
        "timeout_s": job.worker.timeout_seconds,
    }
    verdict = judge_in(job.board.run, "shell_run", arguments)
    if not isinstance(verdict, gate.Refuse):
        bounds.inside_folder(job.board, f".flow/{step.ref}.out")
        saving.change(job.board, f".flow/{step.ref}.in", job.as_json().encode())
    return partial(nested.make_call, step, "shell_run", arguments, verdict)


def _prints_json(job: Assignment) -> bool:
    return not job.check and job.role.output == "json"


def _command_result(step: Step, job: Assignment, call: Call) -> Done:
    result = whole_result(call).removesuffix(call.remarks)
    if call.status == CallStatus.UNKNOWN:
        raise OutcomeUnknown(result[:OUTPUT_KEPT])
    if "exit_code" not in call.data or call.status not in (CallStatus.OK, CallStatus.ERROR):
        raise FlowError(t("Its command was not run. {why}", why=call.data.get("error", result)))
    code = call.data["exit_code"]
    if not job.check and job.role.output == "result":
        output = result if code is None else result.removesuffix(call.data["trailer"])
        return Done(
            {"exit_code": TIMED_OUT_CODE if code is None else code, "output": output[-OUTPUT_KEPT:]}
        )
    if code is None:
        raise TimedOut(t("Its command timed out after {n} s.", n=f"{job.worker.timeout_seconds:g}"))
    if code in (126, 127) or (code and not job.check):  # It may not run, or is not there.
        raise FlowError(t("Its command failed: {result}", result=result[-OUTPUT_KEPT:]))
    if job.check:
        return Done([result[-OUTPUT_KEPT:]] if code else [])
    printed = saving.read(job.board, f".flow/{step.ref}.out")
    return Done(_valid(job, partial(fields.parse, job.fields, printed)))


def _ask_owner(step: Step, job: Assignment, question: str) -> Commit:
    kind = job.artifact.kind
    shown = document(kind, job.board.definition.fields_of(kind), job.artifact.data)
    with owners_language():
        why = f"{question.strip()} {t('Denying sends it back with your reason.')}"
    return partial(nested.ask_owner, step, "flow_check", {kind: shown}, why)


def _owners_verdict(call: Call) -> Done:
    [approval] = filter(None, [Approval.of_call(call.id)])
    if approval.status == ApprovalStatus.EXPIRED:
        raise NoAnswer(t("The owner's check was not decided in time."))
    return Done(
        [] if call.status == CallStatus.OK else [approval.answer or t("The owner rejected it.")]
    )
