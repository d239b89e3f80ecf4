"""Saving into the flow's folder. For a flow that an agent started, each write is a gated call."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from crew.base.errors import ToolError
from crew.base.files import write_file
from crew.config.settings import owners_language
from crew.db.enums import CallStatus
from crew.flows import FlowError
from crew.flows.documents import document
from crew.flows.fields import files_in
from crew.flows.tables import Artifact
from crew.text import t
from crew.tools import gate
from crew.workspace.reading import text_of
from tasks.steps import Commit
from tasks.table import Step
from workflows.changes import recording
from workflows.flows import bounds
from workflows.flows.board import Board
from workflows.seams import judge_in
from workflows.turn import nested

Change = tuple[str, bytes | None]  # A file's name, and its new content or None to remove it.


def faults_in(board: Board, artifact: Artifact) -> list[str]:
    """Why it cannot be saved as it is, which its maker can mend."""
    files = _files_of(board, artifact)
    others = [each for each in board.all_latest() if each.kind != artifact.kind]
    owners = {name: each.kind for each in others for name in _last_saved(board, each.kind)}
    if clashes := sorted(files.keys() & owners.keys()):
        return [
            t("Leave out {name}, which is part of the {kind}.", name=name, kind=owners[name])
            for name in clashes
        ]
    folders = {str(folder) for name in files for folder in Path(name).parents} & files.keys()
    return [t("{name} cannot be both a file and a folder.", name=name) for name in sorted(folders)]


def save(step: Step, board: Board, artifact: Artifact) -> Commit | None:
    """None once all is saved. Until then, the commit that parks the step on its next call."""
    if call := nested.last_call(step.id):
        if call.result is None:
            return partial(nested.wait_for, call)
        if call.status != CallStatus.OK:
            why = call.result.partition("Nothing was run.")[0].strip()
            raise FlowError(
                t("{path} was not changed. {why}", path=call.arguments["path"], why=why)
            )
    for name, content in _changes(board, artifact):
        if not board.run.parent_id:
            change(board, name, content)
        elif commit := _through_gate(step, board, name, content):
            return commit
    return None


def _through_gate(step: Step, board: Board, name: str, content: bytes | None) -> Commit | None:
    put = step.state.setdefault("put", [])  # By name, since a hook may change what is written.
    if name in put:
        if content is None:
            change(board, name, None)
        return None
    try:
        path = f"./{name}" if name.startswith("~") else name
        arguments = {"path": path, "content": (content or b"").decode()}
    except UnicodeDecodeError:
        raise FlowError(
            t(
                "A file in {folder} that is not text is in the way of {name}. Move it away.",
                folder=board.folder,
                name=name,
            )
        ) from None
    verdict = judge_in(board.run, "workspace_write", arguments)
    put.append(name)
    if content is not None or isinstance(verdict, gate.Refuse):
        return partial(nested.make_call, step, "workspace_write", arguments, verdict)
    if isinstance(verdict, gate.Allow):
        change(board, name, None)
        return None
    with owners_language():
        why = t("This removes a file that the flow wrote earlier, and no longer needs.")
    return partial(nested.ask_owner, step, "flow_remove", {"path": path}, why)


def _changes(board: Board, artifact: Artifact) -> Iterator[Change]:
    """What is still to be done. A file that someone else has changed is first set aside."""
    earlier, files = (
        {name: text.encode() for name, text in each.items()}
        for each in (_last_saved(board, artifact.kind), _files_of(board, artifact))
    )
    for name in [*sorted(earlier.keys() - files.keys()), *files]:
        target = bounds.inside_folder(board, name)
        try:
            present = target.read_bytes() if target.is_file() else None
        except OSError as error:
            raise FlowError(
                t(
                    "{name} cannot be read in {folder}: {why}.",
                    name=name,
                    folder=board.folder,
                    why=error.strerror,
                )
            ) from None
        if present not in (None, earlier.get(name), files.get(name)):
            yield f"{name}.before-v{artifact.version}", present
        if present != files.get(name):
            yield name, files.get(name)


def _files_of(board: Board, artifact: Artifact) -> dict[str, str]:
    fields = board.definition.fields_of(artifact.kind)
    files = {file["path"]: file["content"] for file in files_in(fields, artifact.data)}
    if name := board.role_of(artifact.kind).save:
        files[name] = document(artifact.kind, fields, artifact.data)
    return files


def _last_saved(board: Board, kind: str) -> dict[str, str]:
    saved = [each for each in board.versions(kind) if each.saved]
    return _files_of(board, saved[-1]) if saved else {}


def change(board: Board, name: str, content: bytes | None) -> None:
    target = bounds.inside_folder(board, name)
    try:
        with recording.of_file(board.run, board.folder, target):
            if content is None:
                target.unlink()
            else:
                write_file(target, content)
    except OSError as error:
        raise FlowError(
            t(
                "{name} cannot be written in {folder}: {why}.",
                name=name,
                folder=board.folder,
                why=error.strerror,
            )
        ) from None


def read(board: Board, name: str) -> str:
    try:
        return text_of(bounds.inside_folder(board, name), name)
    except (ToolError, OSError) as error:
        raise FlowError(str(error)) from None
