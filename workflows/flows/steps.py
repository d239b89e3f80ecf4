"""The steps of a flow. `workers.py` has the four kinds of worker that they hand their work to."""

from collections.abc import Callable
from functools import partial
from typing import Any

from crew.base.errors import CrewError
from crew.base.files import storable
from crew.base.secrets import redact
from crew.db.enums import CallStatus
from crew.flows import NeedsOtherInputs, NeedsReview
from crew.flows.definition import INPUTS
from crew.flows.tables import Artifact, ArtifactStatus
from crew.text import t, translated
from tasks.steps import Commit, Fail, Outcome
from tasks.table import Lane, Step
from workflows.flows import progress, publishing, saving, workers
from workflows.flows.assignment import Assignment
from workflows.flows.board import Board, FlowStep
from workflows.runs import children
from workflows.seams import step

Change = Callable[[Board, Artifact], object]


def _role(step: Step) -> str:
    return t("the role {role}", role=translated(step.input["role"]))


@step(Lane.QUICK)
def flow_start(step: Step) -> Commit:
    return lambda: progress.advance(Board(step.run_id), step)


@step(Lane.SLOW, waits_for=_role, explain=children.explain_wait)
def flow_role(step: Step) -> Commit:
    """Makes an artifact or, for a role that fans out, one piece of it."""

    def keep(piece: Any, board: Board, artifact: Artifact) -> None:
        artifact.change(pieces=artifact.pieces | {str(step.input["position"]): piece})

    return _carry_on(step, keep)


@step(Lane.SLOW, waits_for=_role, explain=children.explain_wait)
def flow_save(step: Step) -> Commit:
    """Writes an artifact's files and document into the flow's folder. It is safe to repeat."""
    board, artifact = Board(step.run_id), Artifact.load(step.input["artifact"])
    if reasons := saving.faults_in(board, artifact):
        return _commit(step, lambda board, made: progress.reject(board, made, reasons, made.kind))
    try:
        waiting = saving.save(step, board, artifact)
    except CrewError as error:
        return _failure(step, error)
    return waiting or _commit(step, lambda board, made: made.change(saved=True))


@step(Lane.SLOW, waits_for=_role, explain=children.explain_wait)
def flow_check(step: Step) -> Commit:
    """Runs one check, which routes the artifact on, back, or to the owner."""

    def route(reasons: list[str], board: Board, artifact: Artifact) -> None:
        if reasons:
            progress.reject(board, artifact, reasons, _sent_back(step, board, artifact))
        else:
            artifact.change(checks_passed=step.input["position"] + 1)

    return _carry_on(step, route)


@step(Lane.SLOW, waits_for=lambda _: t("publishing"))
def flow_publish(step: Step) -> Commit:
    """Asks the owner if it must, checks everything once more, and writes."""
    return publishing.carry_on(step)


def _carry_on(step: Step, use: Callable[[Any, Board, Artifact], None]) -> Commit:
    try:
        result = workers.carry_on(step, Assignment(step))
    except workers.Halted as halt:
        return _commit(
            step, partial(progress.hold_up, status=ArtifactStatus.HALTED, reasons=list(halt.args))
        )
    except NeedsReview as error:
        return _commit(step, partial(_to_owner, step, error))
    except CrewError as error:
        return _failure(step, error)
    return _commit(step, partial(use, result.value)) if isinstance(result, workers.Done) else result


def _to_owner(step: Step, error: NeedsReview, board: Board, artifact: Artifact) -> None:
    # Where no verdict was reached, another attempt takes up the same step instead of revising.
    has_verdict = step.kind == FlowStep.FLOW_CHECK and not isinstance(error, workers.NoAnswer)
    send_back = _sent_back(step, board, artifact) if has_verdict else None
    if isinstance(error, NeedsOtherInputs):
        send_back = INPUTS
    progress.hold_up(
        board, artifact, ArtifactStatus.REVIEW, [storable(redact(str(error)))], send_back
    )


def _sent_back(step: Step, board: Board, artifact: Artifact) -> str:
    return board.role_of(artifact.kind).checks[step.input["position"]].revise or artifact.kind


def _failure(step: Step, error: CrewError) -> Commit:
    """Roles beside this one finish their work before the run ends."""
    why = storable(redact(str(error)))
    is_unknown = isinstance(error, workers.OutcomeUnknown)
    step.output = {"status": CallStatus.UNKNOWN if is_unknown else CallStatus.ERROR}
    change = partial(progress.hold_up, status=ArtifactStatus.FAILED, reasons=[why])
    return _commit(step, change, Fail(why, handled=True))


def _commit(step: Step, change: Change, outcome: Outcome = None) -> Commit:
    def commit() -> Outcome:
        board = Board(step.run_id)
        change(board, Artifact.load(step.input["artifact"]))
        progress.advance(board, step)
        return outcome

    return commit
