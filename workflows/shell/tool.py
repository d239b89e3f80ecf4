"""shell_run, and its rule at the gate."""

import shutil
import subprocess
from typing import Annotated, Any

from pydantic import Field

from crew.agents import Agent
from crew.base.errors import ToolError
from crew.base.files import decode
from crew.kits.skills import skills_of
from crew.shell import sandbox
from crew.shell.commands import Orders
from crew.shell.environment import environment_for
from crew.text import t
from crew.tools import gate
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from workflows.shell.running import RunCommand

DEFAULT_SECONDS = 3600
LONGEST_SECONDS = 24 * 3600
LONGEST_COMMAND = 100_000  # Linux refuses one argument over 128 KiB.
_CONTINUED = "\\\n"


def _check(
    context: ToolContext, command: str, timeout_s: float = DEFAULT_SECONDS, offline: bool = False
) -> None:
    _orders_for(context, command, timeout_s, offline)
    if bash := shutil.which("bash"):
        # With -n it only reads. A command may switch extglob on for itself.
        reading = [bash, "-n", "-O", "extglob", "-c", command]
        done = subprocess.run(reading, capture_output=True, env={}, check=False)
        if done.returncode:
            raise ToolError(f"The shell cannot read this command: {decode(done.stderr)[:500]}")


def _reach(agent: Agent, arguments: dict[str, Any]) -> Reach | None:
    return None if agent.is_offline or arguments.get("offline") else Reach(Way.COMMAND)


# Repeatable because it only describes the command. The keeper sees that it starts once.
@tool(
    repeatable=True,
    check=_check,
    reach=_reach,
    words=lambda command: t("Run {command}", command=command),
)
def shell_run(
    context: ToolContext,
    command: str,
    timeout_s: Annotated[float, Field(gt=0, le=LONGEST_SECONDS)] = DEFAULT_SECONDS,
    offline: bool = False,
) -> RunCommand:
    """Run a shell command in the workspace, with no input.

    Args:
        offline: No network. Without it, a command after reading the web asks the owner.
    """
    return RunCommand(_orders_for(context, command, timeout_s, offline))


def _orders_for(context: ToolContext, command: str, timeout: float, offline: bool) -> Orders:
    if not command.strip() or "\0" in command or len(command.encode()) > LONGEST_COMMAND:
        raise ToolError(f"Give a command of 1 to {LONGEST_COMMAND:,} bytes, with no NUL in it.")
    environment, shell = environment_for(context.agent), [shutil.which("bash") or "/bin/sh"]
    if offline or context.agent.is_offline:
        readable = [skill.path.parent for skill in skills_of(context.agent).values()]
        shell = sandbox.shell_in(context.workspace, readable)
        environment |= sandbox.ENVIRONMENT
    return Orders(command, str(context.workspace), environment, timeout, shell)


def risky_commands_ask(call: gate.Proposed) -> gate.Ask | None:
    # Extra spaces and line breaks do not hide a pattern, and one that ends in a space
    # also matches at the end of the command.
    command = call.arguments["command"]
    spellings = (
        command.casefold(),
        f" {' '.join(command.replace(_CONTINUED, '').split())} ".casefold(),
    )
    for pattern in call.agent.settings.shell_ask_patterns:
        if any(pattern.casefold() in text for text in spellings):
            return gate.Ask(call.tool, pattern)
    return None
