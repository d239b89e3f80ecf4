"""Publishing: checked once more, written atomically, and never over other content."""

from functools import partial
from pathlib import Path
from typing import Any

from crew.base.errors import BadInput, CrewError
from crew.base.files import create_file, digest
from crew.base.secrets import redact
from crew.config.settings import owners_language
from crew.db.enums import CallStatus, RunStatus
from crew.db.tables import Approval, Call
from crew.flows import FlowError, fields
from crew.flows.definition import Publish
from crew.flows.soundness import YES
from crew.flows.tables import ArtifactStatus
from crew.text import t, translated
from tasks.steps import Commit, Fail
from tasks.table import Step
from workflows.changes import recording
from workflows.flows import bounds, functions, progress
from workflows.flows.board import Board
from workflows.runs import lifecycle
from workflows.turn import nested

TOOL = "publish"  # The name of the call that asks the owner.
READY = "ready_to_publish"  # An event. Its text says why a named file was not written.


class Unwritable(BadInput):
    """Nothing is wrong with the work, so it stays ready to be published under another name."""


def carry_on(step: Step) -> Commit:
    board = Board(step.run_id)
    [publish] = filter(None, [board.definition.publish])
    subject = {"path": board.flow.output or "", "content": board.value_at(publish.content)}
    asked = nested.last_call(step.id)
    if asked is None and (why := _obstacle_at_output(board)):
        return partial(_record, step, None, why)
    if asked is None and _needs_approval(board, publish):
        return partial(_ask, step, subject)
    if asked and asked.result is None:
        return partial(nested.wait_for, asked)
    if asked and asked.status != CallStatus.OK:
        return partial(_not_approved, board, asked)
    try:
        if step.is_overdue:
            raise FlowError(t("The checks before publishing timed out."))
        if asked and asked.arguments != subject:
            raise FlowError(t("The content has changed since it was approved."))
        _recheck(board, publish)
        publication = _write(board, **subject) if board.flow.output else None
    except Unwritable as error:
        return partial(_record, step, None, str(error))
    except CrewError as error:
        return partial(
            _refuse, board, t("Nothing was published. {error}", error=redact(str(error)))
        )
    return partial(_record, step, publication)


def _needs_approval(board: Board, publish: Publish) -> bool:
    return str(board.flow.inputs.get(publish.approval, publish.approval)).lower() in YES


def _ask(step: Step, subject: dict[str, Any]) -> Any:
    Board(step.run_id).record("awaiting_approval")
    with owners_language():
        why = t("This approves exactly this content, once.")
    return nested.ask_owner(step, TOOL, subject, why)


def _not_approved(board: Board, asked: Call) -> None:
    [approval] = filter(None, [Approval.of_call(asked.id)])
    why = t(
        "The approval to publish was {status}. {answer}",
        status=translated(approval.status),
        answer=approval.answer or "",
    ).strip()
    board.record(f"routed:{progress.HUMAN_REVIEW}", text=why)
    lifecycle.end(board.run, RunStatus.HALTED, progress.HUMAN_REVIEW, why)


def _recheck(board: Board, publish: Publish) -> None:
    bounds.require_paths_in_place(board)
    for artifact in board.all_latest():
        if digest(artifact.data) != artifact.digest:
            raise FlowError(
                t("The {kind} has changed since it was checked.", kind=translated(artifact.kind))
            )
    for artifact in filter(None, map(board.latest, publish.recheck)):
        name = board.role_of(artifact.kind).function or ""
        again = functions.call(board.flow, name, board.work_on(artifact))
        declared = board.definition.artifacts[artifact.kind]
        if digest(redact(fields.validate(declared, again))) != artifact.digest:
            raise FlowError(
                t(
                    "The {kind} has changed since the flow read it. Put it back and resume, or run "
                    "the flow again.",
                    kind=translated(artifact.kind),
                )
            )


def content_of(board: Board) -> str | None:
    """What it would publish, once every role has passed."""
    passed = [each for each in board.all_latest() if each.status == ArtifactStatus.PASSED]
    if board.definition.publish and len(passed) == len(board.definition.roles):
        return str(board.value_at(board.definition.publish.content))
    return None


def require_free(board: Board, target: Path) -> None:
    """A file that holds exactly this content already is as good as none."""
    try:
        bounds.require_in_place(board, str(target))
        if not target.exists():
            return
        data = (content_of(board) or "").encode()
        if target.is_file() and target.stat().st_size == len(data) and target.read_bytes() == data:
            return
    except FlowError as error:
        raise Unwritable(str(error)) from None
    except OSError as error:
        raise _cannot_write(target, error) from None
    with owners_language():
        raise Unwritable(
            t(
                "{path} holds other content, which is never overwritten. Choose another name.",
                path=target,
            )
        )


def _obstacle_at_output(board: Board) -> str | None:
    try:
        if board.flow.output:
            require_free(board, Path(board.flow.output))
    except Unwritable as error:
        return str(error)
    return None


def _write(board: Board, path: str, content: str) -> dict[str, Any]:
    target, data = Path(path), content.encode()
    require_free(board, target)
    try:
        with recording.of_file(board.run, target.parent.resolve(), target.resolve()):
            is_new = not target.exists() and create_file(target, data)
    except OSError as error:
        raise _cannot_write(target, error) from None
    if not is_new:  # Another may have come first.
        require_free(board, target)
    return {"path": path, "bytes": len(data), "recovered": not is_new}


def _cannot_write(target: Path, error: OSError) -> Unwritable:
    return Unwritable(
        t(
            "{target} cannot be written: {why}. Choose another name.",
            target=target,
            why=error.strerror,
        )
    )


def _refuse(board: Board, why: str) -> Fail:
    board.record("failed", text=why)
    return Fail(why)


def _record(step: Step, publication: dict[str, Any] | None, why_not: str = "") -> None:
    board = Board(step.run_id)
    board.flow.change(publication=publication)
    board.record("published" if publication else READY, text=why_not)
    progress.finish(board, why_not)
