"""What the owner can do to a flow that has stopped: edit an artifact, or grant an attempt."""

from pathlib import Path
from typing import Any

from crew.base import clock
from crew.base.errors import BadInput, ChangedMeanwhile, Conflict, NotFound, suggest
from crew.base.secrets import redact
from crew.db.connection import transaction
from crew.db.enums import ApprovalCause, CallStatus, RunStatus
from crew.db.tables import Run
from crew.flows import fields
from crew.flows.definition import INPUTS
from crew.flows.fields import Fields
from crew.flows.tables import Artifact, ArtifactStatus
from crew.text import t, translated
from tasks import control
from tasks.table import Step, StepStatus
from workflows.flows import progress, publishing, starting
from workflows.flows.board import Board, FlowStep
from workflows.runs import approvals, lifecycle, limits
from workflows.turn import controls, nested, reopening

_WORKING = (FlowStep.FLOW_ROLE, FlowStep.FLOW_CHECK)


def board_of(run_ref: str) -> Board:
    run = Run.named(run_ref)
    if run.program != starting.PROGRAM:
        raise NotFound(t("{run} is a turn, not a flow. `crew show {run}` shows it.", run=run.ref))
    return Board(run.id)


def resume(
    run_ref: str, usd: float | None = None, output: Path | None = None, confirm: bool = False
) -> Run:
    """Gives one more attempt to whatever is held up. No finished role is repeated."""
    with transaction():
        board = board_of(run_ref)
        if board.run.status == RunStatus.DONE and not (output or is_unpublished(board)):
            raise Conflict(t("{run} is done, so there is nothing to resume.", run=board.run.ref))
        _require_known_outcomes(board, confirm)
        _reopen(board, usd, output)
        board.record("resumed")
        for artifact in board.all_latest():
            if artifact.status == ArtifactStatus.REVIEW and artifact.send_back not in (
                None,
                INPUTS,
            ):
                progress.revise(board, artifact, artifact.reasons, str(artifact.send_back))
            elif artifact.status in progress.HELD_UP:
                artifact.change(
                    status=ArtifactStatus.CHECKING if artifact.digest else ArtifactStatus.MAKING,
                    reasons=[],
                )
        progress.advance(board)
        return board.run


def is_unpublished(board: Board) -> bool:
    """Whether it is done, but could not write the file that was named."""
    is_done = board.run.status == RunStatus.DONE
    return is_done and bool(board.flow.output) and not board.flow.publication


def may_publish(board: Board) -> bool:
    is_open = board.run.status in (RunStatus.DONE, RunStatus.FAILED) and not board.flow.publication
    return is_open and publishing.content_of(board) is not None


def kind_to_edit(board: Board) -> str | None:
    held_up = [each for each in board.all_latest() if each.status in progress.HELD_UP]
    if held_up and held_up[0].send_back != INPUTS:
        return held_up[0].send_back or held_up[0].kind
    publish = board.definition.publish
    return publish.content.partition(".")[0] if publish else None


def latest_of(board: Board, kind: str) -> Artifact:
    if artifact := board.latest(kind):
        return artifact
    begun = [each.kind for each in board.all_latest()]
    raise NotFound(
        t(
            "{run} has no artifact '{kind}'. {hint}",
            run=board.run.ref,
            kind=kind[:40],
            hint=suggest(kind[:40], begun),
        )
    )


def is_editable(board: Board) -> bool:
    if board.run.ended:
        return board.run.status != RunStatus.CANCELLED and not board.flow.publication
    waiting = [step for step in control.unfinished_steps(board.run.id) if "call" not in step.input]
    asked = [
        each for each in approvals.asked_under(board.run) if each.cause == ApprovalCause.DECISION
    ]
    return bool(asked) and len(asked) == len(waiting)


def may_be_edited(board: Board, kind: str) -> bool:
    return board.role_of(kind).output != "result"


def data_to_edit(board: Board, kind: str) -> dict[str, Any]:
    made = board.versions(kind)
    return made[-1].data if made else fields.example_of(board.definition.fields_of(kind))


def edit(
    run_ref: str,
    text: str,
    kind: str | None = None,
    version: int | None = None,
    output: Path | None = None,
    confirm: bool = False,
) -> Run:
    """Makes the owner's text the next version. Whatever was made from the last one is redone."""
    with transaction():
        board = board_of(run_ref)
        kind = kind or kind_to_edit(board)
        if kind is None:
            raise BadInput(t("Nothing is under review. Say which artifact this is, with --kind."))
        if not is_editable(board):
            words = t("{run} can be edited only while it waits for you.", run=board.run.ref)
            raise Conflict(words)
        last = latest_of(board, kind)
        if not may_be_edited(board, kind):
            raise BadInput(
                t(
                    "The {kind} is what a command really gave, so it cannot be edited.",
                    kind=translated(kind),
                )
            )
        if version not in (None, last.version):
            raise ChangedMeanwhile(t("That artifact has a newer version. Reload the page."))
        data = redact(_read(board.definition.fields_of(kind), kind, text))
        if not board.run.ended:  # Changed content needs a new approval, so the old one goes.
            lifecycle.stop_everything(board.run, RunStatus.CANCELLED)
            board.run.change(ended_at=clock.now())
        _require_known_outcomes(board, confirm, replaced=kind)
        _reopen(board, None, output)
        for artifact in board.all_latest():
            if artifact.status == ArtifactStatus.REVIEW and artifact.send_back == kind:
                artifact.change(status=ArtifactStatus.REJECTED)
        edited = progress.new_version(board, kind)
        edited.change(by_owner=True)
        progress.complete(edited, data)
        board.record("edited", edited)
        for each in board.all_latest():
            is_unfinished = each.status in (ArtifactStatus.MAKING, ArtifactStatus.CHECKING)
            if is_unfinished and progress.is_stale(board, board.role_of(each.kind), each):
                each.change(status=ArtifactStatus.REJECTED)
        progress.advance(board)
        return board.run


def only_text(declared: Fields) -> str | None:
    """The key of an artifact that is one text, such as a draft. That needs no JSON around it."""
    is_one_text = [field.type for field in declared.values()] == ["text"]
    return next(iter(declared)) if is_one_text else None


def _read(declared: Fields, kind: str, text: str) -> dict[str, object]:
    try:
        if (key := only_text(declared)) and not text.lstrip().startswith("{"):
            return fields.validate(declared, {key: text})
        return fields.parse(declared, text)
    except fields.InvalidArtifact as fault:
        raise BadInput(
            t(
                "That is no valid {kind}, so nothing was changed. {fault}",
                kind=translated(kind),
                fault=fault,
            )
        ) from None


def start_in_place_of(run_ref: str, ordered: starting.Order) -> Run:
    """A run on other inputs. The earlier one, if it has stopped short, no longer waits."""
    with transaction():
        if (earlier := board_of(run_ref).run).has_stopped:
            controls.cancel(earlier.ref)
        return starting.start_flow(ordered)


def _stopped_steps(board: Board) -> list[Step]:
    stopped = Step.status.in_([StepStatus.FAILED, StepStatus.CANCELLED]), Step.line.is_null()
    return list(Step.select().where(Step.run_id == board.run.id, *stopped))


def unknown_outcomes(board: Board) -> list[Step]:
    """The steps that may have had their effect, and that going on would repeat."""
    return [
        step
        for step in _stopped_steps(board)
        if "repeated" not in step.state
        and (step.output.get("status") == CallStatus.UNKNOWN or _was_cut_short(board, step))
    ]


def _require_known_outcomes(board: Board, confirm: bool, replaced: str | None = None) -> None:
    """The maker of an artifact that the owner has replaced does not run again."""
    maker = replaced and board.definition.maker_of(replaced)
    for step in unknown_outcomes(board):
        if not (step.kind == FlowStep.FLOW_ROLE and step.input["role"] == maker):
            reopening.require_confirmation(t("step {step}", step=step.ref), confirm)
    for step in _stopped_steps(board):
        step.change(state=step.state | {"repeated": True})


def _was_cut_short(board: Board, step: Step) -> bool:
    """Whether a step that is not repeatable was stopped halfway, by the failure of another."""
    if step.status != StepStatus.CANCELLED or not step.attempts or step.kind not in _WORKING:
        return False
    role = board.definition.roles[step.input["role"]]
    worker = role.checks[step.input["position"]] if step.kind == FlowStep.FLOW_CHECK else role
    call = nested.last_call(step.id)
    return not worker.repeatable and (
        call is None or call.status in (CallStatus.UNKNOWN, CallStatus.OK, CallStatus.ERROR)
    )


def _reopen(board: Board, usd: float | None, output: Path | None) -> None:
    run = board.run
    reopening.require_reopenable(run)
    if output and (board.flow.publication or not board.definition.publish):
        raise Conflict(t("{run} has nothing left to publish.", run=run.ref))
    if output:
        starting.require_apart_from_inputs(output, board.definition, board.flow.inputs)
        publishing.require_free(board, output)
        board.flow.change(output=str(output))
    lifecycle.dismiss_failures(run)
    reopening.reopen(run)
    limits.grant_more(run, usd=usd)
