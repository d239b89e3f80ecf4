"""Files that the owner uploads as a flow's input. Each set has a folder in the workspace."""

import re
import secrets
from datetime import datetime
from pathlib import Path

from crew import workspace
from crew.agents import Agent
from crew.base import clock
from crew.base.errors import BadInput, ToolError
from crew.base.files import files_under
from crew.config.settings import config
from crew.text import t
from crew.workspace.attachments import safe_name
from crew.workspace.handover import place

_SET = re.compile(r"sources/\d{4}-\d\d-\d\d-[0-9a-f]{6}(?=/|$)")


def add(agent: Agent, present: str, name: str, data: bytes) -> tuple[Path, list[str]]:
    """Adds to the set that the input names at `present`, or else starts one.

    Returns what the input is to name now, a lone file or else the folder, and the set's files.
    """
    today = datetime.fromtimestamp(clock.now(), config().zone).date()
    folder = (
        named[0] if (named := _SET.match(present)) else f"sources/{today}-{secrets.token_hex(3)}"
    )
    try:
        place(agent, f"{folder}/{safe_name(name)}", data)
        files = files_under(workspace.resolve(agent, folder))
    except (ToolError, OSError) as error:
        raise BadInput(t("The file could not be saved: {error}", error=error)) from None
    return Path(folder, files[0].name if len(files) == 1 else ""), [file.name for file in files]
