"""delegate, and the tools that follow a background job."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from crew import agents
from crew.agents import Agent
from crew.base.errors import CrewError, ToolError, suggest
from crew.db.tables import Call, Run
from crew.marks import store as marks
from crew.text import money, t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import History, Result
from crew.workspace.handover import LARGEST_FILE, MOST_FILES
from crew.workspace.reading import require_file
from workflows.changes.diffs import as_text_diff
from workflows.changes.summary import Summary, is_open_to, latest_in
from workflows.jobs import background as background_jobs
from workflows.jobs import folders, rules
from workflows.jobs.delegation import StartChild
from workflows.seams import kind_of
from workflows.turn import controls
from workflows.turn.requests import InCommit

DEEPEST = 3
DIFF_CHARS = 40_000
Text = Annotated[str, Field(min_length=1, max_length=200_000)]


def _review_delegation(run: Run, arguments: dict[str, Any]) -> str | None:
    budget, named = arguments.get("budget_usd"), arguments.get("folder")
    if budget and not arguments.get("background"):
        raise ToolError("budget_usd is for background jobs only.")
    if arguments.get("background") and not kind_of(run).may_start_jobs(run):
        raise ToolError("A background job cannot be started from here. Leave out background.")
    wants = [t("A budget of its own: {cost}.", cost=money(budget))] if budget else []
    if named and (folder := folders.folder_named(run, named)) != folders.own_folder_of(run):
        wants += [t("It will work in {folder}.", folder=folder)] * folders.is_full_path(named)
    return " ".join(wants) or None


def require_room_to_delegate(run: Run) -> None:
    if len(run.lineage()) > DEEPEST:
        raise ToolError(f"Delegation is at its depth limit of {DEEPEST}. Do this task yourself.")


def _checked_child(
    context: ToolContext, agent: str, task: str, files: Sequence[str] = (), **_: object
) -> Agent:
    reachable = context.agent.delegates
    if agent not in reachable:
        raise ToolError(f"You cannot delegate to '{agent}'. {suggest(agent, reachable)}")
    require_room_to_delegate(context.run)
    if not task.strip():
        raise ToolError("The task is empty. Say what the agent should do.")
    for path in files[:MOST_FILES]:
        require_file(context.path(path), path, LARGEST_FILE)
    try:
        return agents.agent(agent)
    except CrewError as error:
        raise ToolError(str(error)) from None


# Read-only as a call: whatever the child changes passes the gate on its own.
@tool(
    read_only=True,
    paths=["files"],
    review=_review_delegation,
    check=_checked_child,
    words=lambda agent: t("Ask {agent}", agent=agent),
)
def delegate(
    context: ToolContext,
    agent: str,
    task: Text,
    files: tuple[str, ...] = (),
    background: bool = False,
    budget_usd: Annotated[float, Field(ge=0, le=10_000)] = 0,
    folder: str = "",
    separate: bool = False,
    diff: bool = False,
) -> StartChild:
    """Give another agent a task and get its answer. Calls in one reply run in parallel.

    Args:
        task: All that it needs to know. It cannot see this conversation.
        files: Files to copy into its workspace, if that is not yours.
        background: A background job: its result comes later, as a message.
        budget_usd: For a background job, money of its own. The owner is asked.
        folder: Where it works: . for yours, or a full path (the owner is asked).
        separate: For parallel edits: it gets its own copy, merged back at the end.
        diff: Show it your changes, for a review.
    """
    child = _checked_child(context, agent, task, files)
    place = folders.folder_for(
        context.run, child, {"folder": folder, "separate": separate, "diff": diff}
    )
    task += f"\n\n{_diff_of(context.run)}" if diff else ""
    return StartChild(child, task, list(files), background, budget_usd or None, place, separate)


def _diff_of(run: Run) -> str:
    """Of this turn or, if that has changed nothing yet, of the last one that did."""
    for turn in (run, *latest_in(run.conversation_id)):
        if files := Summary([turn], is_open_to(run.agent)).standing_files:
            return f"The changes, which are made already:\n\n{as_text_diff(files, DIFF_CHARS)}"
    raise ToolError("No change of yours to a file is recorded. Leave out diff, and name the files.")


@tool(read_only=True, rare=True, words=lambda: t("List the background jobs"))
def job_list(context: ToolContext) -> Result:
    """List your background jobs that are still at work."""
    jobs = _jobs(context.run)
    lines = (f"{job.ref} {job.agent}, {money(job.known_cost)} so far: {job.title}" for job in jobs)
    titles = [History(job.conversation_id, up_to=1) for job in jobs]  # They are from its start.
    return Result("\n".join(lines) or "No background job is at work.", read_from=titles)


def _review_steering(run: Run, arguments: dict[str, Any]) -> str | None:
    return rules.why_steering_asks(run, _job(run, arguments["id"]))


def _review_cancelling(run: Run, arguments: dict[str, Any]) -> str | None:
    return rules.why_cancelling_asks(run, _job(run, arguments["id"]))


@tool(
    repeatable=True,
    asks=False,
    rare=True,
    review=_review_steering,
    words=lambda id: t("Steer the job {id}", id=id),
)
def job_steer(context: ToolContext, id: str, text: Annotated[str, Field(min_length=1)]) -> InCommit:
    """Add words to a background job that is at work. Only the owner can restart one."""
    ref = _job(context.run, id).ref

    def steer(run: Run, call: Call) -> str:
        job = controls.steer(ref, text, may_reopen=False)  # Only the owner goes past a limit.
        marks.pass_on(run, job.conversation_id)
        return f"{ref} will read that before its next step."

    return InCommit(steer)


@tool(
    repeatable=True,
    asks=False,
    rare=True,
    review=_review_cancelling,
    words=lambda id: t("Stop the job {id}", id=id),
)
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
