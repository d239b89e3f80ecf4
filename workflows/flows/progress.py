"""Moving a flow on. All of this happens inside a commit."""

from typing import Any

from crew.base.files import digest
from crew.config.settings import owners_language
from crew.db.enums import RunStatus
from crew.flows.definition import INPUTS, PIECES, Role
from crew.flows.documents import document
from crew.flows.tables import Artifact, ArtifactStatus
from crew.text import t, translated
from tasks import control
from tasks.table import Step
from workflows.channels import outbox
from workflows.flows.board import Board, FlowStep
from workflows.runs import lifecycle
from workflows.seams import queue_step

MOST_PIECES = 50
HUMAN_REVIEW = "human_review"
LONGEST_REPLY = 20_000
LONGEST_DETAIL = 1000
HELD_UP = (ArtifactStatus.FAILED, ArtifactStatus.HALTED, ArtifactStatus.REVIEW)


def advance(board: Board, ending: Step | None = None) -> None:
    """Starts whatever is due, and ends the run if nothing is. `ending` is the committing step."""
    open_steps = [s for s in control.unfinished_steps(board.run.id) if s != ending]
    under_way = {(s.kind, s.input.get("artifact"), s.input.get("position")) for s in open_steps}
    settled = {INPUTS}
    for name in board.order:
        role = board.definition.roles[name]
        artifact = board.latest(role.makes)
        is_ready = settled.issuperset(role.watches)
        needed = _steps_for(board, role, artifact) if artifact else []
        # After that, since one that has only now passed may have been made from an old version.
        if is_ready and _is_due(board, role, artifact):
            artifact = new_version(board, role.makes)
            board.record("started", artifact)
            needed = _steps_for(board, role, artifact)
        for kind, position in needed:
            if artifact and (kind, artifact.id, position) not in under_way:
                open_steps.append(_queue(board, name, kind, artifact, position))
        if is_ready and artifact and artifact.status == ArtifactStatus.PASSED:
            settled.add(role.makes)
    outbox.tell_of_progress(board.run)
    if not open_steps:
        _conclude(board)


def new_version(board: Board, kind: str) -> Artifact:
    last = board.latest(kind)
    basis = board.basis_for(board.role_of(kind))
    version = last.version + 1 if last else 1
    return Artifact.add(flow_id=board.flow.id, kind=kind, version=version, basis=basis)


def complete(artifact: Artifact, data: dict[str, Any]) -> None:
    artifact.change(status=ArtifactStatus.CHECKING, data=data, digest=digest(data), pieces={})


def items_of(board: Board, artifact: Artifact) -> list[Any]:
    kind, _, key = (board.role_of(artifact.kind).for_each or "").partition(".")
    return list(board.work_on(artifact)[kind][key]) if kind else [None]


def reject(board: Board, artifact: Artifact, reasons: list[str], send_back: str) -> None:
    role, name = board.role_of(artifact.kind), board.definition.maker_of(artifact.kind)
    if is_stale(board, role, artifact):  # What it was made from has been replaced meanwhile.
        artifact.change(status=ArtifactStatus.REJECTED)
        return
    rejections = board.flow.rejections.get(name, 0) + 1
    board.flow.change(rejections=board.flow.rejections | {name: rejections})
    blamed = board.latest(send_back)
    if rejections >= role.attempts or (blamed and blamed.by_owner):  # It is not remade unasked.
        hold_up(board, artifact, ArtifactStatus.REVIEW, reasons, send_back)
    else:
        revise(board, artifact, reasons, send_back)


def revise(board: Board, artifact: Artifact, reasons: list[str], send_back: str) -> None:
    for each in filter(None, (artifact, board.latest(send_back))):
        each.change(status=ArtifactStatus.REJECTED, reasons=reasons)
    board.record("routed:revise", artifact, "\n".join(reasons))


def hold_up(
    board: Board,
    artifact: Artifact,
    status: ArtifactStatus,
    reasons: list[str],
    send_back: str | None = None,
) -> None:
    if artifact.status not in HELD_UP[: HELD_UP.index(status)]:  # Another piece fared worse.
        artifact.change(status=status, reasons=reasons, send_back=send_back)
    event = f"routed:{HUMAN_REVIEW}" if status == ArtifactStatus.REVIEW else status
    board.record(event, artifact, "\n".join(reasons))


def needs_other_inputs(board: Board) -> bool:
    in_review = (each for each in board.all_latest() if each.status == ArtifactStatus.REVIEW)
    return any(each.send_back == INPUTS for each in in_review)


def finish(board: Board, unpublished: str = "") -> None:
    board.record("finished")
    publish, publication = board.definition.publish, board.flow.publication
    with owners_language():
        if publish is None:
            kinds = ", ".join(translated(artifact.kind) for artifact in board.all_latest())
            words = t(
                "{flow} is done. It made: {kinds}.", flow=translated(board.flow.name), kinds=kinds
            )
            if board.folder.is_dir():
                words += " " + t("Its files are in {folder}.", folder=board.folder)
            else:
                words += "\n\n" + _last_artifact(board)
        elif publication:
            words = t("Published to {path}.", path=publication["path"])
            words += f" {t('It already held exactly this.')}" if publication["recovered"] else ""
        else:
            words = f"{t('Ready to publish.')} {unpublished}".strip()
    content = f"\n\n{board.value_at(publish.content)}" if publish else ""
    lifecycle.end(board.run, RunStatus.DONE, reply=(words + content)[:LONGEST_REPLY])


def _last_artifact(board: Board) -> str:
    last = board.all_latest()[-1]
    return document(last.kind, board.definition.fields_of(last.kind), last.data)


def _is_due(board: Board, role: Role, artifact: Artifact | None) -> bool:
    if artifact is None or artifact.status == ArtifactStatus.REJECTED:
        return True
    return artifact.status in (ArtifactStatus.PASSED, *HELD_UP) and is_stale(board, role, artifact)


def is_stale(board: Board, role: Role, artifact: Artifact) -> bool:
    basis = board.basis_for(role)
    return any(artifact.basis.get(kind) != basis[kind] for kind in basis if kind not in role.once)


def _steps_for(board: Board, role: Role, artifact: Artifact) -> list[tuple[FlowStep, int]]:
    """Moves an artifact through the states that need no step, and names the steps it needs now."""
    if artifact.status == ArtifactStatus.MAKING:
        count = len(items_of(board, artifact))
        missing = [position for position in range(count) if str(position) not in artifact.pieces]
        if count > MOST_PIECES:
            why = t(
                "{for_each} has {count} items, and a role fans out over {n}.",
                for_each=role.for_each,
                count=count,
                n=MOST_PIECES,
            )
            hold_up(board, artifact, ArtifactStatus.FAILED, [why])
        elif missing:
            return [
                (FlowStep.FLOW_ROLE, position)
                for position in missing[: 1 if role.in_order else None]
            ]
        else:
            pieces = [artifact.pieces[str(position)] for position in range(count)]
            complete(artifact, {PIECES: pieces} if role.for_each else pieces[0])
            board.record("made", artifact)
    if artifact.status == ArtifactStatus.CHECKING:
        if not artifact.saved and (role.save or board.definition.has_files(role.makes)):
            return [(FlowStep.FLOW_SAVE, 0)]
        for position, check in list(enumerate(role.checks))[artifact.checks_passed :]:
            if not (artifact.by_owner and (check.critic or check.owner)):  # The owner has judged.
                return [(FlowStep.FLOW_CHECK, position)]
        artifact.change(status=ArtifactStatus.PASSED, reasons=[])
        if role.checks:
            board.record("routed:pass", artifact)
    return []


def _queue(board: Board, name: str, kind: FlowStep, artifact: Artifact, position: int) -> Step:
    role = board.definition.roles[name]
    worker = role.checks[position] if kind == FlowStep.FLOW_CHECK else role
    about: dict[str, Any] = {"role": name, "artifact": artifact.id, "position": position}
    limit = worker.timeout_seconds if worker.function and kind != FlowStep.FLOW_SAVE else None
    return queue_step(kind, board.run, time_limit=limit, **about)


def _in_short(reasons: list[str]) -> str:
    """Keeps the lines and the end, where a traceback says what went wrong.

    They are indented as a quotation, so that a command's traceback is not taken for Crew's own.
    """
    text, half = "\n".join(reasons).strip(), LONGEST_DETAIL // 2
    short = text if len(text) <= LONGEST_DETAIL else f"{text[:half]}\n…\n{text[-half:]}"
    return short.replace("\n", "\n    ")


def _conclude(board: Board) -> None:
    held_up = [each for status in HELD_UP for each in board.all_latest() if each.status == status]
    if not held_up and board.definition.publish:
        limit = sum(board.role_of(k).timeout_seconds for k in board.definition.publish.recheck)
        queue_step(FlowStep.FLOW_PUBLISH, board.run, time_limit=limit + 60)
    elif not held_up:
        finish(board)
    elif (first := held_up[0]).status == ArtifactStatus.HALTED:
        reason, limit = first.reasons
        lifecycle.end(board.run, RunStatus.HALTED, reason, limit)
    else:
        why = f"{translated(board.definition.maker_of(first.kind))}: {_in_short(first.reasons)}"
        ending = (
            (RunStatus.FAILED, "error")
            if first.status == ArtifactStatus.FAILED
            else (RunStatus.HALTED, HUMAN_REVIEW)
        )
        lifecycle.end(board.run, *ending, why)
