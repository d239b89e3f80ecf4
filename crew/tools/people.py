"""Tools that reach the owner or another agent."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from crew import agents
from crew.base.errors import CrewError, ToolError, suggest
from crew.base.files import storable
from crew.db.tables import Conversation, Run
from crew.text import money, t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.requests import AskOwner, Result, StartChild

DEEPEST = 3
Text = Annotated[str, Field(min_length=1, max_length=200_000)]


def _review_delegation(run: Run, arguments: dict[str, Any]) -> str | None:
    budget, folder = arguments.get("budget_usd"), arguments.get("folder")
    if (budget or folder) and not arguments.get("background"):
        raise ToolError("budget_usd and folder are for background jobs only.")
    if arguments.get("background") and Conversation.load(run.conversation_id).delegated:
        raise ToolError("No one is waiting to chat here, so leave out background.")
    if folder and not (folder.startswith(("/", "~/")) and Path(folder).expanduser().is_dir()):
        raise ToolError(f"folder must be the full path of a folder that exists, not '{folder}'.")
    wants = [t("A budget of its own: {cost}.", cost=money(budget))] if budget else []
    wants += [t("It will work in {folder}.", folder=_real(folder))] if folder else []
    return " ".join(wants) or None


def require_room_to_delegate(run: Run) -> None:
    if len(run.lineage()) > DEEPEST:
        raise ToolError(f"Delegation is at its depth limit of {DEEPEST}. Do this task yourself.")


def _real(folder: str) -> str:
    return str(Path(folder).expanduser().resolve())


# Read-only as a call: whatever the child changes passes the gate on its own.
@tool(read_only=True, paths=["files"], review=_review_delegation)
def delegate(
    context: ToolContext,
    agent: str,
    task: Text,
    files: tuple[str, ...] = (),
    background: bool = False,
    budget_usd: Annotated[float, Field(ge=0, le=10_000)] = 0,
    folder: str = "",
) -> StartChild:
    """Give a task to another agent and get its answer. Several calls in one reply run in parallel.

    Args:
        task: Everything that it needs to know. It cannot see this conversation.
        files: Files of your workspace to copy into its own.
        background: For long work: return at once, and get its result later as a message.
        budget_usd: For a background job, money of its own. The owner is asked.
        folder: For a background job, a folder to work in. The owner is asked.
    """
    reachable = context.agent.delegates
    if agent not in reachable:
        raise ToolError(f"You cannot delegate to '{agent}'. {suggest(agent, reachable)}")
    require_room_to_delegate(context.run)
    if not task.strip():
        raise ToolError("The task is empty. Say what the agent should do.")
    try:
        return StartChild(
            agents.agent(agent),
            task,
            list(files),
            background,
            budget_usd or None,
            _real(folder) if folder else None,
        )
    except CrewError as error:
        raise ToolError(str(error)) from None


@tool(read_only=True)
def ask_user(question: Text, options: tuple[str, ...] = (), default: str = "") -> AskOwner:
    """Ask the owner a question and wait for the answer.

    Args:
        options: Answers to offer. The owner may give another.
        default: The answer to assume if none comes in time.
    """
    return AskOwner()


@tool(read_only=True)
def progress_note(
    context: ToolContext, text: Annotated[str, Field(min_length=1, max_length=2000)]
) -> Result:
    """Show the owner one line on how long work is going, without ending your turn."""
    note = partial(context.run.add_message, "note", storable(text))
    return Result("Shown to the owner.", write=note)
