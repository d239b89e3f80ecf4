"""Background jobs as the Jobs page lists them."""

from crew.db.tables import Run
from workflows.jobs import background, reports
from workflows.runs import inbox

LATEST = 5


def finished(limit: int, skip: int = 0) -> list[Run]:
    """The latest first. One that has stopped and still waits for the owner is not among them."""
    waiting = [job.id for job in background.stopped()]
    over = Run.kind == background.Job.name, Run.ended_at.is_null(False), Run.id.not_in(waiting)
    return list(Run.select().where(*over).order_by(Run.ended_at.desc()).limit(limit).offset(skip))


def last_steering(job: Run) -> tuple[str, bool] | None:
    """The words that it was last given after its task, and whether it has read them."""
    if unread := inbox.unread(job.id):
        return unread[-1].text or "", False
    read = reports.steering_read_by(job)
    return (read[-1], True) if read else None
