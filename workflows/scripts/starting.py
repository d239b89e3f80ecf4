"""Starting a saved script, hearing how it ends, and taking it up again."""

import json
from collections.abc import Iterable
from typing import Any

from crew import agents
from crew.base import clock
from crew.base.errors import BadInput, Conflict, TooLarge
from crew.base.files import storable
from crew.config.schema import Shared
from crew.db.connection import transaction
from crew.db.enums import CallStatus, MessageRole, RunStatus
from crew.db.tables import Call, Conversation, Run
from crew.scripts import library
from crew.scripts.tables import Snapshot
from crew.text import t
from tasks import control
from tasks.steps import Wait
from tasks.table import Step
from workflows.channels import outbox
from workflows.channels.events import Notice, Stopped
from workflows.runs import limits
from workflows.runs.explain import explain_ending
from workflows.runs.queries import steps_of
from workflows.runs.starting import accepted_as, start_turn
from workflows.scripts import signals
from workflows.scripts.saved import SECONDS, has_had_effects, pending_of, saved_script
from workflows.seams import AtLimit, Explanation, RunKind, queue_step
from workflows.turn import reopening

PROGRAM = "script"
REQUEST_SECONDS = 7 * 86400
LARGEST_INPUTS = 1_000_000
TOLD_AFTER_SECONDS = 60


def start_script(
    name: str,
    inputs: dict[str, Any] | None = None,
    *,
    agent_id: str | None = None,
    autonomous: bool | None = None,
    request_id: str | None = None,
    event: dict[str, Any] | None = None,
    then: str | None = None,
    conversation: Conversation | None = None,
    kind: str = PROGRAM,
    parent_step: Step | None = None,
    is_announced: bool = False,
) -> Run:
    """`then` is a prompt, for a turn that gets what it prints."""
    request_id = request_id and f"script:{name}:{request_id}"
    if request_id and (earlier := accepted_as(request_id)):
        return Run.load(earlier.run_id)
    script, agent = library.load(name), agents.agent(agent_id or agents.MASTER)
    orders = {"name": script.name, "source": script.source, "then": then}
    variables = _variables(inputs or {}, event or {})

    def first_step(run: Run, wait: Wait) -> Step:
        run.add_message(MessageRole.NOTE, script.description or script.name)  # For its calls.
        is_usual = run.approval_ttl == Shared().approval_ttl_seconds
        run.change(program=PROGRAM, approval_ttl=REQUEST_SECONDS if is_usual else run.approval_ttl)
        more = {"after_signal": signals.latest_id(), "is_announced": is_announced}
        return queue_step(saved_script, run, wait, SECONDS, **orders, variables=variables, **more)

    with transaction():
        if request_id and (earlier := accepted_as(request_id)):
            return Run.load(earlier.run_id)
        own = conversation or Conversation.add(agent=agent.id, title=script.name, delegated=True)
        return start_turn(
            script.name,
            conversation_ref=own.ref,
            autonomous=autonomous,
            request_id=request_id,
            by_owner=False,
            kind=kind,
            parent_step=parent_step,
            prepare=first_step,
        )


def _variables(inputs: dict[str, Any], event: dict[str, Any]) -> dict[str, Any]:
    try:
        if len(json.dumps(inputs, ensure_ascii=False, allow_nan=False)) > LARGEST_INPUTS:
            raise TooLarge(
                t("A script's inputs hold at most {n} characters.", n=f"{LARGEST_INPUTS:,}")
            )
    except ValueError:
        raise BadInput(t("A script's inputs cannot hold NaN or Infinity.")) from None
    given = json.dumps({"inputs": inputs, "event": event}, ensure_ascii=False)
    return dict(json.loads(storable(given)))


def typed_inputs(pairs: Iterable[str]) -> dict[str, str]:
    """Each is name=value. A value stays text, so that 007 keeps its zeros."""
    inputs = {}
    for pair in filter(str.strip, pairs):
        name, sign, value = pair.partition("=")
        if not (sign and name.strip()):
            raise BadInput(t("Write each input as name=value, unlike “{text}”.", text=pair[:60]))
        inputs[name.strip()] = value.strip()
    return inputs


def step_of(run: Run) -> Step | None:
    return next(iter(steps_of(run.id, str(saved_script))), None)


class OwnersScript(RunKind):
    """One that the owner has started, who may have left by the time it ends."""

    name = PROGRAM
    at_limit = AtLimit.ASK
    request_seconds = REQUEST_SECONDS

    def announce_ending(self, run: Run) -> None:
        is_late = clock.now() - run.created_at > TOLD_AFTER_SECONDS
        is_asked_for = bool((step := step_of(run)) and step.input["is_announced"])
        if run.reply:
            run.add_message(MessageRole.POSTED, run.reply, is_plain=True)
        if run.has_stopped and (is_late or is_asked_for):
            outbox.send(Stopped(run.id, run.ended_at), outbox.to_owner(run))
        elif run.status == RunStatus.DONE and (is_asked_for or (is_late and run.reply)):
            outbox.send(Notice(run.id, f"{run.title}\n\n{run.reply or '✓'}"), outbox.to_owner(run))


class SavedScript:
    name = PROGRAM

    def resume(self, run: Run, usd: float | None = None, confirm: bool = False) -> None:
        """From the line of a call that failed. After a fault of its own, from its new start."""
        reopening.require_reopenable(run)
        if not (step := step_of(run)) or run.status != RunStatus.FAILED:
            raise Conflict(t("Only a script that has failed can be retried."))
        orders, state = step.input, step.state | {"is_retried": "pending" in step.state}
        is_refused = any(call.status == CallStatus.REFUSED for call in pending_of(step))
        is_own_fault = step.output.get("starts_again")
        source = (
            library.load(orders["name"]).source if is_own_fault or is_refused else orders["source"]
        )
        if is_own_fault or source != orders["source"]:
            if has_had_effects(step):
                reopening.require_confirmation(
                    t("running this script again from its first line"), confirm
                )
            orders, state = orders | {"source": source}, {"calls": state.get("calls", 0)}
            Snapshot.remove(step.id)
        elif any(call.status == CallStatus.UNKNOWN for call in pending_of(step)):
            reopening.require_confirmation(t("its last call"), confirm)
        reopening.reopen(run)
        limits.grant_more(run, usd=usd)
        control.reopen(step)
        step.change(input=orders, state=state)

    def on_cancel(self, run: Run) -> None:
        return

    def explain_halt(self, run: Run) -> Explanation | None:
        return None

    def retry_command(self, run: Run) -> str:
        return f"crew retry {run.ref}"

    def report(self, run: Run) -> str:
        if run.status == RunStatus.DONE:
            return run.reply or f"The script {run.title} ran to its end, and printed nothing."
        printed = step.output.get("printed") if (step := step_of(run)) else ""
        said = f"The script {run.title} did not finish. {explain_ending(run).state}"
        return f"{said}\nIt had printed:\n{printed}" if printed else said

    def title_of_decision(self, call: Call) -> str:
        return call.tool
