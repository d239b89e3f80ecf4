"""A step that has started a child run and waits for it. The step's state holds the child's id."""

from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Run
from crew.text import since, t
from tasks import control
from tasks.steps import Wait
from tasks.table import Step
from workflows.runs import keys, lifecycle
from workflows.runs.queries import call_of, failed_step, last_message
from workflows.seams import CoreStep, Explanation, RunKind


def child_of(step: Step) -> Run | None:
    return Run.load(step.state["child"]) if "child" in step.state else None


def wait_for(child: Run, until: float | None = None) -> Wait:
    return Wait(until, keys.ending_of(child))


def goes_on_with_parent(child: Run) -> bool:
    """Whether reopening its parent takes it up too: it has stopped, and that is still unseen."""
    if Run.load(child.parent_id).program:
        return True
    call = call_of(Step.load(child.parent_step_id))
    last = last_message(child.parent_id or 0, MessageRole.ASSISTANT)
    if not (call and last and call.message_id == last.id and not call.caller_id):
        return False
    if child.status == RunStatus.FAILED:
        return (failed := failed_step(child)) is not None and failed.kind == CoreStep.MODEL_CALL
    return child.status == RunStatus.HALTED and child.reason in ("budget", "max_steps")


def continued_by(run: Run) -> Run | None:
    """The ancestor that a limit has halted along with it, and that the owner can continue."""
    while run.parent_id and goes_on_with_parent(run):
        if (run := Run.load(run.parent_id)).status != RunStatus.HALTED:
            break
        if not lifecycle.obstacle_to_reopening(run):
            return run
    return None


def explain_wait(step: Step) -> Explanation | None:
    if (child := child_of(step)) is None:
        return None
    if child.ended:
        return Explanation(
            t("{agent} has ended, and its files wait to be copied.", agent=child.agent)
        )
    state = t(
        "Waiting {time} so far for {agent} to finish run {run}.",
        time=since(step.created_at),
        agent=child.agent,
        run=child.ref,
    )
    return Explanation(state, f"`crew show {child.ref}` says how that stands.")


class AwaitedKind(RunKind):
    """For runs that a step of their parent waits for."""

    def announce_ending(self, run: Run) -> None:
        control.signal(keys.ending_of(run), run.parent_id or 0)

    def obstacle_to_reopening(self, run: Run) -> str | None:
        return t("its parent has already been told how it ended")
