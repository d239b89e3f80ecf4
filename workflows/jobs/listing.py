"""Background jobs as the Jobs page lists them."""

from crew.db.enums import MessageRole
from crew.db.tables import Message, Run
from workflows.jobs import background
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
    heard = Message.select().where(Message.run_id == job.id, Message.role == MessageRole.USER)
    added = (message.text for message in list(heard.order_by(Message.id.desc()))[:-1])
    return next(((text, True) for text in added if not text.startswith("[Crew] ")), None)
