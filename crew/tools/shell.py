"""shell_run. The command itself is run by a keeper: see commands.py."""

import os
import shutil
from typing import Annotated

from pydantic import Field

from crew.agents import Agent
from crew.base import secrets
from crew.base.errors import ToolError
from crew.kits.skills import skills_of
from crew.tools import sandbox
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.requests import RunCommand

DEFAULT_SECONDS = 3600
LONGEST_SECONDS = 24 * 3600
LONGEST_COMMAND = 100_000  # Linux refuses one argument over 128 KiB.
_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "TMPDIR")


# Repeatable because it only describes the command. The keeper sees that it starts once.
@tool(repeatable=True)
def shell_run(
    context: ToolContext,
    command: str,
    timeout_s: Annotated[float, Field(gt=0, le=LONGEST_SECONDS)] = DEFAULT_SECONDS,
) -> RunCommand:
    """Run a shell command in the workspace, with no input. Gives its output and exit code."""
    if not command.strip() or "\0" in command or len(command.encode()) > LONGEST_COMMAND:
        raise ToolError(f"Give a command of 1 to {LONGEST_COMMAND:,} bytes, with no NUL in it.")
    environment, shell = environment_for(context.agent), [shutil.which("bash") or "/bin/sh"]
    if context.agent.is_offline:
        readable = [skill.path.parent for skill in skills_of(context.agent).values()]
        shell = sandbox.shell_in(context.workspace, readable)
        environment |= sandbox.ENVIRONMENT
    return RunCommand(command, context.workspace, environment, timeout_s, shell)


def environment_for(agent: Agent) -> dict[str, str]:
    usual = {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith("LC_")}
    passed = {name: secrets.variable(name) for name in agent.settings.shell_env}
    return usual | {name: value for name, value in passed.items() if value is not None}
