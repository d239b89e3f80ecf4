"""A step that has started a child run and waits for it. The step's state holds the child's id."""

from crew.db.tables import Run
from crew.text import since, t
from tasks import control
from tasks.steps import Wait
from tasks.table import Step
from workflows.runs import keys
from workflows.seams import Explanation, RunKind


def child_of(step: Step) -> Run | None:
    return Run.load(step.state["child"]) if "child" in step.state else None


def wait_for(child: Run, until: float | None = None) -> Wait:
    return Wait(until, keys.ending_of(child))


def explain_wait(step: Step) -> Explanation | None:
    if (child := child_of(step)) is None:
        return None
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
