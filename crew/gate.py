"""The gate: the one place that decides whether a tool call is refused, asks first, or runs."""

from dataclasses import dataclass
from typing import Any

from crew import workspace
from crew.agents import Agent
from crew.base.errors import ToolError
from crew.config.settings import owners_language
from crew.db.tables import Run, StandingGrant
from crew.kits import hooks
from crew.text import t
from crew.tools.base import Review, Tool
from crew.tools.registry import held_tool


@dataclass(frozen=True)
class Refuse:
    why: str


@dataclass(frozen=True)
class Ask:
    tool: Tool
    pattern: str | None = None
    why: str | None = None  # Why it asks even when autonomous, if not for a pattern.


@dataclass(frozen=True)
class Allow:
    tool: Tool


@dataclass(frozen=True)
class Screen:
    """The owner's hooks have to see it first. Then it is judged again, with what they said."""

    tool: Tool


Verdict = Refuse | Ask | Allow | Screen
_CONTINUED = "\\\n"


def judge(
    run: Run, agent: Agent, name: str, arguments: dict[str, Any], screening: str | None = None
) -> Verdict:
    try:
        tool = held_tool(agent, name)
        for path in tool.paths_in(arguments):
            workspace.resolve(agent, path)
        why = tool.review and _reviewed(tool.review, run, arguments)
    except ToolError as refusal:
        return Refuse(str(refusal))
    if screening is None and hooks.matching(agent, hooks.BEFORE, name):
        return Screen(tool)
    if why:
        return Ask(tool, why=why)
    if name == "shell_run" and (pattern := _risky(agent, arguments["command"])):
        return Ask(tool, pattern)
    if (rule := agent.rule_for(name)) == "ask":
        with owners_language():
            return Ask(tool, why=t("{tool} always asks for {agent}.", tool=name, agent=agent.id))
    if not tool.asks or "allow" in (rule, screening) or run.autonomous or is_granted(run, name):
        return Allow(tool)
    return Ask(tool)


def _reviewed(review: Review, run: Run, arguments: dict[str, Any]) -> str | None:
    with owners_language():
        return review(run, arguments)


def is_granted(run: Run, tool: str) -> bool:
    return any(
        StandingGrant.first("conversation_id = ? AND tool = ?", holder.conversation_id, tool)
        for holder in run.lineage()
    )


def _risky(agent: Agent, command: str) -> str | None:
    # Extra spaces and line breaks do not hide a pattern, and one that ends in a space
    # also matches at the end of the command.
    spellings = (
        command.casefold(),
        f" {' '.join(command.replace(_CONTINUED, '').split())} ".casefold(),
    )
    patterns = agent.settings.shell_ask_patterns
    return next((p for p in patterns if any(p.casefold() in text for text in spellings)), None)
