"""What the owner can do to a run: cancel it, steer it, retry a step, or resume it after a halt."""

import math

from crew.base.errors import BadInput, Conflict
from crew.base.files import storable
from crew.db.connection import transaction
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Inbox, Run
from crew.text import t, translated
from tasks import control
from tasks.table import Cause, Step, StepStatus
from workflows.runs import inbox, lifecycle
from workflows.runs.queries import failed_step
from workflows.seams import kind_of, kind_of_step, program_of
from workflows.turn import reopening

LONGEST_STEER = 100_000


def cancel(run_ref: str, by: str = "owner") -> Run:
    """Cancels a run and its children. On one that has ended, also dismisses its failures."""
    with transaction():
        run = Run.named(run_ref)
        if program := program_of(run):
            program.on_cancel(run)
        if run.status == RunStatus.HALTED and kind_of(run).outlives_parent:
            run.change(status=RunStatus.CANCELLED, reason=by)  # Or it would stay listed.
        if run.ended:
            dismiss_halted(run.ref)
            lifecycle.dismiss_failures(run)
            for job in (child for child in run.children() if not child.ended):
                lifecycle.end(job, RunStatus.CANCELLED, "parent")
        else:
            lifecycle.end(run, RunStatus.CANCELLED, by)
        return Run.load(run.id)


def dismiss_halted(run_ref: str) -> None:
    """Takes it off the queue's list, with the earlier ones of its series. It can still go on."""
    with transaction():
        run = Run.named(run_ref)
        series = Conversation.value("series", run.conversation_id)
        is_alike = (
            Conversation.series == series if series else Conversation.id == run.conversation_id
        )
        alike = Run.conversation_id.in_(Conversation.select(Conversation.id).where(is_alike))
        if run.status == RunStatus.HALTED:
            Run.update(dismissed=True).where(
                alike, Run.id <= run.id, Run.status == run.status
            ).execute()


def can_run_now(step: Step) -> bool:
    """Whether a retry would end its wait."""
    is_delayed = step.cause == Cause.RETRY or kind_of_step(step).wakes_early
    return step.status == StepStatus.WAITING and is_delayed


def retry(step_ref: str, confirm: bool = False) -> Step:
    """Goes on from a failed or stuck step, or ends a retry delay or a sleep."""
    with transaction():
        step = Step.named(step_ref)
        if step.is_blocked:
            _unblock(step.scope or 0)
        elif can_run_now(step):
            control.end_wait(step.id)
        elif step.status != StepStatus.FAILED:
            raise Conflict(
                t(
                    "{step} is {status}. Only a failed step can be retried.",
                    step=step.ref,
                    status=translated(step.status),
                )
            )
        elif step.run_id is None or step.line or kind_of_step(step).follows_run:
            control.reopen(step)
        elif program := program_of(run := Run.load(step.run_id)):
            program.resume(run, confirm=confirm)
        else:
            reopening.go_on_from(step, run, confirm)
        return Step.load(step.id)


def _unblock(tree_id: int) -> None:
    """What has stopped one step of a tree has stopped the others."""
    for step in control.unfinished_in(tree_id):
        if step.is_blocked:
            control.end_wait(step.id)


def step_to_retry(run: Run) -> Step:
    """A step of the run's that is delayed or has failed, or one of a child's that is stuck."""
    delayed = filter(can_run_now, control.unfinished_steps(run.id))
    stuck = (step for step in control.unfinished_in(run.tree_id) if step.is_blocked)
    if step := next(delayed, None) or (run.ended and failed_step(run)) or next(stuck, None):
        return step
    if step := failed_step(run):
        return step
    if run.status == RunStatus.HALTED:
        move = t("`crew resume {run}` continues it.", run=run.ref)
    else:
        move = t("`crew show {run}` says more.", run=run.ref)
    raise Conflict(t("{run} has no failed or delayed step. {move}", run=run.ref, move=move))


def drop(step_ref: str) -> Step:
    """Takes a failed step off the queue's list, or gives up a message that waits to be sent."""
    with transaction():
        step = Step.named(step_ref)
        if step.line and not step.ended_at:
            control.cancel(step)
        elif step.status == StepStatus.FAILED:
            step.change(needs_attention=False)
        else:
            raise Conflict(
                t(
                    "{step} is {status}. To stop a turn, cancel its run.",
                    step=step.ref,
                    status=translated(step.status),
                )
            )
        return step


def steer(run_ref: str, text: str, may_reopen: bool = True) -> Run:
    """Adds words to a run, and wakes it if it sleeps. A job that has stopped goes on with them."""
    if not 0 < len(text.strip()) <= LONGEST_STEER:
        raise BadInput(t("Give from 1 to {n} characters.", n=f"{LONGEST_STEER:,}"))
    with transaction():
        run = Run.named(run_ref)
        # Any other run that has stopped is moved by writing to its conversation.
        if run.ended and not (may_reopen and run.has_stopped and kind_of(run).outlives_parent):
            raise Conflict(
                t(
                    "{run} has ended ({status}), so it reads nothing more.",
                    run=run.ref,
                    status=translated(run.status),
                )
            )
        if run.program:
            raise Conflict(
                t(
                    "{run} is a {program}, whose inputs are frozen. It cannot be steered.",
                    run=run.ref,
                    program=run.program,
                )
            )
        steps = control.unfinished_steps(run.id)
        if not all(kind_of_step(step).reads_inbox(step) for step in steps):
            raise Conflict(
                t("{run} is a fixed job that reads no messages. You can cancel it.", run=run.ref)
            )
        Inbox.add(run_id=run.id, text=inbox.as_owners(storable(text)))
        for step in steps:
            if kind_of_step(step).wakes_early:
                control.end_wait(step.id)
        _unblock(run.tree_id)
        if run.ended:
            go_on(run)
        return Run.load(run.id)


def go_on(run: Run) -> None:
    """Resumes a halted run, or retries the step that failed one."""
    if run.status == RunStatus.FAILED and (failed := failed_step(run)):
        retry(failed.ref)
    else:
        resume(run.ref)


def resume(run_ref: str, steps: int | None = None, usd: float | None = None) -> Run:
    """Continues a halted run. By default, each limit that it has reached is granted once more."""
    if (steps is not None and not 1 <= steps <= 10**6) or (
        usd is not None and not 0 < usd < math.inf
    ):
        raise BadInput(t("Give from 1 to 1,000,000 more steps, and more than 0 dollars."))
    with transaction():
        run = Run.named(run_ref)
        if run.status != RunStatus.HALTED:
            hint = (
                " " + t("Use `crew retry` on its failed step.")
                if run.status == RunStatus.FAILED
                else ""
            )
            raise Conflict(
                t(
                    "{run} is {status}. Only a halted run can be resumed.{hint}",
                    run=run.ref,
                    status=translated(run.status),
                    hint=hint,
                )
            )
        reopening.require_reopenable(run)
        reopening.go_past_halt(run, steps, usd)
        return Run.load(run.id)
