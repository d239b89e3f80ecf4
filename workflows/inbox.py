"""Messages wait here, and enter the history only when no call is open."""

from crew import clock
from crew.db.tables import Inbox, Message, Run
from tasks.steps import Wait


def unread(run: Run) -> list[Inbox]:
    return Inbox.where("run_id = ? AND text IS NOT NULL ORDER BY id", run.id)


def has_unread(run: Run) -> bool:
    return bool(unread(run))


def read(run: Run) -> None:
    for entry in unread(run):
        Message.add(
            conversation_id=run.conversation_id,
            run_id=run.id,
            role="user",
            text=entry.text,
            created_at=entry.created_at,
        )
        entry.change(text=None)


def read_then_ask(run: Run) -> Wait:
    read(run)
    return Wait(until=clock.now())
