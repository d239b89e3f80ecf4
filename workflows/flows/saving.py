"""The flow's folder. Every path is resolved inside it, since generated code can leave links."""

from pathlib import Path

from crew import agents, workspace
from crew.base.errors import ToolError
from crew.base.files import write_file
from crew.flows import FlowError
from crew.flows.documents import document
from crew.flows.fields import files_in
from crew.flows.tables import Artifact
from crew.workspace.reading import text_of
from workflows.flows.board import Board


def save(board: Board, artifact: Artifact) -> list[str]:
    """Returns the reasons why it cannot be saved as it is, which its maker can mend."""
    files = _files_of(board, artifact)
    others = [each for each in board.all_latest() if each.kind != artifact.kind]
    owners = {name: each.kind for each in others for name in _last_saved(board, each.kind)}
    if clashes := sorted(files.keys() & owners.keys()):
        return [f"Leave out {name}, which is part of the {owners[name]}." for name in clashes]
    if folders := {str(folder) for name in files for folder in Path(name).parents} & files.keys():
        return [f"{name} cannot be both a file and a folder." for name in sorted(folders)]
    earlier = _last_saved(board, artifact.kind)
    for name in earlier.keys() | files.keys():
        _clear(board, name, earlier.get(name), files.get(name), artifact.version)
    for name, content in files.items():
        write(board, name, content)
    return []


def _clear(board: Board, name: str, old: str | None, new: str | None, version: int) -> None:
    """Removes a file that is no longer wanted. One that someone else has changed is set aside."""
    try:
        if not (target := _inside(board, name)).is_file():
            return
        if target.read_bytes() not in [text.encode() for text in (old, new) if text is not None]:
            write_file(_inside(board, f"{name}.before-v{version}"), target.read_bytes())
        if new is None:
            target.unlink()
    except OSError as error:
        raise FlowError(f"{name} cannot be changed in {board.folder}: {error.strerror}.") from None


def _files_of(board: Board, artifact: Artifact) -> dict[str, str]:
    fields = board.definition.fields_of(artifact.kind)
    files = {file["path"]: file["content"] for file in files_in(fields, artifact.data)}
    if name := board.role_of(artifact.kind).save:
        files[name] = document(artifact.kind, fields, artifact.data)
    return files


def _last_saved(board: Board, kind: str) -> dict[str, str]:
    saved = [each for each in board.versions(kind) if each.saved]
    return _files_of(board, saved[-1]) if saved else {}


def write(board: Board, name: str, content: str) -> None:
    try:
        write_file(_inside(board, name), content.encode())
    except OSError as error:
        raise FlowError(f"{name} cannot be written in {board.folder}: {error.strerror}.") from None


def read(board: Board, name: str) -> str:
    try:
        return text_of(_inside(board, name), name)
    except (ToolError, OSError) as error:
        raise FlowError(str(error)) from None


def _inside(board: Board, name: str) -> Path:
    try:
        return workspace.resolve(agents.agent_in(board.run), f"./{name}")
    except ToolError:
        raise FlowError(f"{name} leads outside {board.folder}, so it was left alone.") from None
