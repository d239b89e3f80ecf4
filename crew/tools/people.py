"""Tools that reach the owner or another agent."""

from typing import Annotated

from pydantic import Field

from crew import agents
from crew.db.tables import Message
from crew.errors import CrewError, suggest
from crew.files import storable
from crew.tools.base import AskOwner, Result, StartChild, ToolContext, ToolError, tool

DEEPEST = 3
Text = Annotated[str, Field(min_length=1, max_length=200_000)]


# Read-only as a call: whatever the child changes passes the gate on its own.
@tool(read_only=True, paths=["files"])
def delegate(
    context: ToolContext, agent: str, task: Text, files: tuple[str, ...] = ()
) -> StartChild:
    """Give a task to another agent and get its answer. Several calls in one reply run in parallel.

    Args:
        task: Everything that it needs to know. It cannot see this conversation.
        files: Files of your workspace to copy into its own.
    """
    reachable = context.agent.delegates
    if agent not in reachable:
        raise ToolError(f"You cannot delegate to '{agent}'. {suggest(agent, reachable)}")
    if len(context.run.lineage()) > DEEPEST:
        raise ToolError(f"Delegation is at its depth limit of {DEEPEST}. Do this task yourself.")
    if not task.strip():
        raise ToolError("The task is empty. Say what the agent should do.")
    try:
        return StartChild(agents.agent(agent), task, list(files))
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
    run = context.run
    note = {"conversation_id": run.conversation_id, "run_id": run.id, "text": storable(text)}
    return Result("Shown to the owner.", write=lambda: Message.add(role="note", **note))
