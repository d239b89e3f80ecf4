"""Lines that only the owner sees, while a turn goes on."""

from crew.db.tables import Message, Run
from workflows.telegram import outbox


def add_note(run: Run, text: str) -> None:
    Message.add(conversation_id=run.conversation_id, run_id=run.id, role="note", text=text)
    outbox.status(run)
