"""The images and files that a call brings, kept in the workspace."""

import hashlib
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from crew import workspace
from crew.marks import files as marked_files
from crew.marks import store as marks
from crew.tools.context import ToolContext
from crew.workspace.attachments import safe_name
from crew.workspace.handover import place
from workflows.changes import recording


@dataclass
class Saver:
    context: ToolContext
    server: str
    is_recorded: bool  # Undo watches the whole folder during a call that writes.
    saved: list[str] = field(default_factory=list)

    def save(self, name: str, data: bytes) -> str:
        """Named by its content, so a call that is repeated makes no second copy."""
        run, agent, given = self.context.run, self.context.agent, PurePosixPath(name)
        digest = hashlib.sha256(data).hexdigest()[:8]
        path = f"mcp/{safe_name(self.server)}/{given.stem}-{digest}{given.suffix}"
        target, root = self.context.path(path), workspace.root_of(agent)
        if marks.are_kept():
            sources = marks.in_run(run) | {f"mcp:{self.server}": ""}
            recording.committed(partial(marked_files.add, [target], sources))
        with nullcontext() if self.is_recorded else recording.of_file(run, root, target):
            self.saved.append(place(agent, path, data))
        return self.saved[-1]
