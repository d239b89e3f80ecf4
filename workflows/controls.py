"""What the owner can do to a run: cancel it, retry a step, or resume it after a halt."""

import math

from crew.base.errors import BadInput, Conflict
from crew.base.files import storable
from crew.db.connection import transaction
from crew.db.tables import Flow, Inbox, Run
from tasks import control
from tasks.table import Step
from workflows import reopening, runs
from workflows.flows import resuming as flows

LONGEST_STEER = 100_000
_READ_NO_MESSAGES = ("schedule_script", "memory_upkeep", "remind")


def cancel(run_ref: str, by: str = "owner") -> Run:
    """Cancels a run and its children. On one that has ended, also dismisses its failures."""
    with transaction():
        run = Run.named(run_ref)
        if Flow.of(run):
            flows.stop(run)
        if run.ended:
            runs.dismiss_failures(run)
            for job in (child for child in run.children() if not child.ended):
                runs.end(job, "cancelled", "parent")
        else:
            runs.end(run, "cancelled", by)
        return Run.load(run.id)


def retry(step_ref: str, confirm: bool = False) -> Step:
    """Goes on from a failed step, or ends the delay of one that waits to try again, or sleeps."""
    with transaction():
        step = Step.named(step_ref)
        if step.status == "waiting" and (step.cause == "retry" or step.kind == "sleep"):
            control.wake(step.id)
        elif step.status != "failed":
            raise Conflict(f"{step.ref} is {step.status}. Only a failed step can be retried.")
        elif step.run_id is None or step.line or step.kind in runs.AFTER_THE_RUN:
            control.reopen(step)
        elif Flow.of(run := Run.load(step.run_id)):
            flows.resume(run.ref, confirm=confirm)
        else:
            reopening.go_on_from(step, run, confirm)
        return Step.load(step.id)


def drop(step_ref: str) -> Step:
    """Takes a failed step off the queue's list, or gives up a message that waits to be sent."""
    with transaction():
        step = Step.named(step_ref)
        if step.line and not step.ended_at:
            control.cancel(step)
        elif step.status == "failed":
            step.change(needs_attention=False)
        else:
            raise Conflict(f"{step.ref} is {step.status}. To stop a turn, cancel its run.")
        return step


def steer(run_ref: str, text: str) -> Run:
    """Adds words to an unfinished run, and wakes it if it sleeps."""
    if not 0 < len(text.strip()) <= LONGEST_STEER:
        raise BadInput(f"Give from 1 to {LONGEST_STEER:,} characters.")
    with transaction():
        run = Run.named(run_ref)
        if run.ended:
            raise Conflict(f"{run.ref} has ended ({run.status}), so it reads nothing more.")
        if Flow.of(run):
            raise Conflict(f"{run.ref} is a flow, whose inputs are frozen. It cannot be steered.")
        steps = control.unfinished_steps(run.id)
        if any(step.kind in _READ_NO_MESSAGES and not step.input.get("then") for step in steps):
            raise Conflict(f"{run.ref} is a fixed job that reads no messages. You can cancel it.")
        Inbox.add(run_id=run.id, text=storable(text))
        for step in steps:
            if step.kind == "sleep":
                control.wake(step.id)
        return run


def go_on(run: Run) -> None:
    """Resumes a halted run, or retries the step that failed one."""
    if run.status == "failed" and (failed := runs.failed_step(run)):
        retry(failed.ref)
    else:
        resume(run.ref)


def resume(run_ref: str, steps: int | None = None, usd: float | None = None) -> Run:
    """Continues a halted run. By default, each limit that it has reached is granted once more."""
    if (steps is not None and not 1 <= steps <= 10**6) or (
        usd is not None and not 0 < usd < math.inf
    ):
        raise BadInput("Give from 1 to 1,000,000 more steps, and more than 0 dollars.")
    with transaction():
        run = Run.named(run_ref)
        if run.status != "halted":
            hint = " Use `crew retry` on its failed step." if run.status == "failed" else ""
            raise Conflict(f"{run.ref} is {run.status}. Only a halted run can be resumed.{hint}")
        if Flow.of(run):
            return flows.resume(run.ref, usd)
        reopening.require_reopenable(run)
        reopening.go_past_halt(run, steps, usd)
        return run
