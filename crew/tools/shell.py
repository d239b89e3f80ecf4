"""shell_run. The command itself is run by a keeper: see commands.py."""

import os
from typing import Annotated

from pydantic import Field

from crew import secrets
from crew.tools.base import RunCommand, ToolContext, ToolError, tool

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
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED or name.startswith("LC_")
    }
    return RunCommand(command, context.workspace, environment | _passed_on(context), timeout_s)


def _passed_on(context: ToolContext) -> dict[str, str]:
    values = {name: secrets.variable(name) for name in context.agent.settings.shell_env}
    return {name: value for name, value in values.items() if value is not None}
