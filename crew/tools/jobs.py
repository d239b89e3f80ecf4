"""Tools for work that takes long or comes later: sleep, schedules and background jobs."""

from typing import Annotated, Any

from pydantic import Field

from crew import schedules
from crew.base import clock
from crew.base.errors import CrewError, ToolError
from crew.config.settings import config, local_time
from crew.db.tables import Run
from crew.text import excerpt, money, t, timing
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.requests import AddSchedule, CancelJob, DropSchedule, Sleep, SteerJob

LONGEST_SLEEP = 366 * 86400


@tool(read_only=True)
def sleep(seconds: Annotated[float, Field(ge=0)] | None = None, until: str = "") -> Sleep:
    """Pause this turn, for seconds or weeks. The owner can chat meanwhile, and you are woken here.

    Args:
        until: A local time such as 2027-01-05 09:00, in place of seconds.
    """
    now = clock.now()
    if (seconds is None) == (not until):
        raise ToolError("Give either seconds or until.")
    try:
        wake_at = timing.moment_in(until, config().zone, now) if until else now + (seconds or 0)
    except ValueError as error:
        raise ToolError(f"until: {error}.") from None
    if not now <= wake_at <= now + LONGEST_SLEEP:
        raise ToolError(f"It is {local_time(now)} now. Give a time within the coming year.")
    return Sleep(wake_at)


def _review_schedule(run: Run, arguments: dict[str, Any]) -> str | None:
    try:
        spec = schedules.new_spec(arguments)
    except CrewError as error:
        raise ToolError(str(error)) from None
    if spec.message and not run.unattended and not run.parent_id:
        return None  # A reminder that the owner has just asked for, which comes with Undo.
    times = ", ".join(map(local_time, schedules.coming_times(spec)))
    words = t("{meaning}. Next: {times}.", meaning=schedules.in_words(spec), times=times)
    return (
        f"{words} {t('It will run unattended, and its tools will not ask.')}"
        if spec.prompt
        else words
    )


@tool(repeatable=True, asks=False, review=_review_schedule)
def schedule_create(
    prompt: str = "", message: str = "", cron: str = "", every: str = "", at: str = "", id: str = ""
) -> AddSchedule:
    """Schedule a job or a reminder. Give prompt or message, and one of cron, every and at.

    Args:
        prompt: A job for you to do each time. It will not see this conversation.
        message: A plain reminder to send as it is.
        cron: Such as 0 7 * * MON-FRI, in the owner's time zone.
        every: Such as 30m, 2h or 1d.
        at: Once: such as 2027-01-05 09:00, or in 20m.
        id: A short name.
    """
    return AddSchedule(schedules.new_spec(locals()))


@tool(read_only=True, rare=True)
def schedule_list(context: ToolContext) -> str:
    """List your schedules."""
    lines = []
    for schedule in schedules.current(context.agent.id):
        spec = schedules.spec_of(schedule)
        due = local_time(schedule.next_at) if schedule.next_at else "never"
        state = "paused" if schedule.paused else f"next {due}"
        what = excerpt(spec.task, 200)
        lines.append(f"{schedule.ref} {spec.id or ''}: {schedules.in_words(spec)}, {state}: {what}")
    return "\n".join(lines) or "You have no schedules."


@tool(repeatable=True, rare=True)
def schedule_delete(context: ToolContext, id: str) -> DropSchedule:
    """Delete one of your schedules."""
    return DropSchedule(schedules.find(id, context.agent.id).id)


@tool(read_only=True, rare=True)
def job_list(context: ToolContext) -> str:
    """List your background jobs that are still at work."""
    lines = (
        f"{job.ref} {job.agent}, {money(job.known_cost)} so far: {job.title}"
        for job in _jobs(context)
    )
    return "\n".join(lines) or "No background job is at work."


@tool(repeatable=True, asks=False, rare=True)
def job_steer(context: ToolContext, id: str, text: Annotated[str, Field(min_length=1)]) -> SteerJob:
    """Add words to a background job. It reads them before its next step."""
    return SteerJob(_job(context, id).ref, text)


@tool(repeatable=True, asks=False, rare=True)
def job_cancel(context: ToolContext, id: str) -> CancelJob:
    """Stop a background job."""
    return CancelJob(_job(context, id).ref)


def _jobs(context: ToolContext) -> list[Run]:
    """Without the job that asks: it ends by answering, and cannot stop its own step."""
    own = {run.id for run in context.run.lineage()}
    jobs = (job for job in Run.background_jobs() if job.id not in own)
    return [job for job in jobs if job.root.agent == context.agent.id]


def _job(context: ToolContext, ref: str) -> Run:
    if job := next((job for job in _jobs(context) if job.ref == ref), None):
        return job
    raise ToolError(f"You have no background job '{ref}' at work. job_list names them.")
