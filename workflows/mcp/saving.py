"""The images and files that a call brings, kept in the workspace."""

import hashlib
from functools import partial
from pathlib import PurePosixPath

from crew.marks import files as marked_files
from crew.marks import store as marks
from crew.tools.context import ToolContext
from crew.workspace.attachments import safe_name
from crew.workspace.handover import place
from crew.workspace.ignoring import BROUGHT_FILES
from workflows.changes import recording


def save(context: ToolContext, server: str, name: str, data: bytes) -> str:
    """Named by its content, so a call that is repeated makes no second copy. Returns its path."""
    # For git. Crew's own searches and undo know the folder by its name.
    place(context.agent, f"{BROUGHT_FILES}/.gitignore", b"*\n")
    given, digest = PurePosixPath(name), hashlib.sha256(data).hexdigest()[:8]
    path = f"{BROUGHT_FILES}/{safe_name(server)}-{given.stem}-{digest}{given.suffix}"
    if marks.are_kept():
        sources = marks.in_run(context.run) | {f"mcp:{server}": ""}
        recording.committed(partial(marked_files.add, [context.path(path)], sources))
    return place(context.agent, path, data)
