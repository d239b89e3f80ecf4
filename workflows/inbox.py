"""Messages wait here, and enter the history only when no call is open."""

from crew.base import clock
from crew.canvas import store as canvases
from crew.db.tables import Inbox, Run
from tasks.steps import Wait


def unread(run: Run) -> list[Inbox]:
    return Inbox.where("run_id = ? AND text IS NOT NULL ORDER BY id", run.id)


def has_unread(run: Run) -> bool:
    return bool(unread(run))


def read(run: Run) -> None:
    entries = unread(run)
    for entry in entries:
        run.add_message("user", entry.text or "", created_at=entry.created_at)
        entry.change(text=None)
    for text in canvases.news_for_agent(run) if entries and not run.parent_id else ():
        run.add_message("user", text)


def read_then_ask(run: Run) -> Wait:
    read(run)
    return Wait(until=clock.now())
