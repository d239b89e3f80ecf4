"""delegate, and the tools that follow a background job."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from crew import agents
from crew.base.errors import CrewError, ToolError, suggest
from crew.db.tables import Call, Run
from crew.text import money, t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from workflows.jobs import background as background_jobs
from workflows.jobs import rules
from workflows.jobs.delegation import StartChild
from workflows.seams import kind_of
from workflows.turn import controls
from workflows.turn.requests import InCommit

DEEPEST = 3
Text = Annotated[str, Field(min_length=1, max_length=200_000)]


def _review_delegation(run: Run, arguments: dict[str, Any]) -> str | None:
    budget, folder = arguments.get("budget_usd"), arguments.get("folder")
    if (budget or folder) and not arguments.get("background"):
        raise ToolError("budget_usd and folder are for background jobs only.")
    if arguments.get("background") and not kind_of(run).may_start_jobs(run):
        raise ToolError("A background job cannot be started from here. Leave out background.")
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
        files: Files to copy into its workspace, if that is not yours.
        background: Make it a background job: its result comes later, as a message.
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


@tool(read_only=True, rare=True)
def job_list(context: ToolContext) -> str:
    """List your background jobs that are still at work."""
    lines = (
        f"{job.ref} {job.agent}, {money(job.known_cost)} so far: {job.title}"
        for job in _jobs(context.run)
    )
    return "\n".join(lines) or "No background job is at work."


def _review_steering(run: Run, arguments: dict[str, Any]) -> str | None:
    return rules.why_steering_asks(run, _job(run, arguments["id"]))


def _review_cancelling(run: Run, arguments: dict[str, Any]) -> str | None:
    return rules.why_cancelling_asks(run, _job(run, arguments["id"]))


@tool(repeatable=True, asks=False, rare=True, review=_review_steering)
def job_steer(context: ToolContext, id: str, text: Annotated[str, Field(min_length=1)]) -> InCommit:
    """Add words to a background job that is at work. Only the owner can restart one."""
    ref = _job(context.run, id).ref

    def steer(run: Run, call: Call) -> str:
        controls.steer(ref, text, may_reopen=False)  # Going past a limit is the owner's decision.
        return f"{ref} will read that before its next step."

    return InCommit(steer)


@tool(repeatable=True, asks=False, rare=True, review=_review_cancelling)
def job_cancel(context: ToolContext, id: str) -> InCommit:
    """Stop a background job."""
    ref = _job(context.run, id).ref
    return InCommit(lambda *_: f"{ref} is {controls.cancel(ref, by='parent').status}.")


def _jobs(caller: Run) -> list[Run]:
    """Without the job that asks: it ends by answering, and cannot stop its own step."""
    own = {run.id for run in caller.lineage()}
    jobs = (job for job in background_jobs.at_work() if job.id not in own)
    return [job for job in jobs if job.root.agent == caller.agent]


def _job(caller: Run, ref: str) -> Run:
    if job := next((job for job in _jobs(caller) if job.ref == ref), None):
        return job
    raise ToolError(f"You have no background job '{ref}' at work. job_list names them.")
