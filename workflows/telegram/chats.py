"""A message that was heard, and the conversation of its chat."""

from dataclasses import dataclass
from typing import Any

from crew import agents
from crew.db.tables import Conversation, Run, TelegramChat, TelegramUpdate
from crew.telegram.updates import Incoming
from workflows.inbound import IfBusy, start_turn
from workflows.telegram import outbox


def words_for(agent_id: str, message: Incoming) -> str:
    """A quoted message may be a private agent's, so where there is one, no other gets quotes."""
    if message.quoted and any(map(agents.may_be_private, set(agents.agent_ids()) - {agent_id})):
        return message.model_copy(update={"reply_to_message": None}).words
    return message.words


@dataclass(frozen=True)
class Heard:
    row: TelegramUpdate
    message: Incoming
    chat: TelegramChat

    @property
    def conversation(self) -> Conversation:
        if self.chat.conversation_id is None:
            self.talk_to(agents.MASTER, afresh=True)
        return Conversation.load(self.chat.conversation_id)

    def talk_to(self, agent_id: str, afresh: bool) -> None:
        latest = Conversation.first(
            "chat_id = ? AND agent = ? ORDER BY id DESC", self.chat.id, agent_id
        )
        if afresh or latest is None:
            latest = Conversation.add(agent=agent_id, title="Telegram", chat_id=self.chat.id)
        self.chat.change(conversation_id=latest.id)

    def start_turn(self, text: str, if_busy: IfBusy = "queue", **options: Any) -> Run:
        return start_turn(text, conversation_ref=self.conversation.ref, if_busy=if_busy, **options)

    def jobs(self) -> list[Run]:
        """The background jobs that were started from this chat."""
        chats = ((job, outbox.chat_of(job)) for job in Run.background_jobs())
        return [job for job, chat in chats if chat and chat.id == self.chat.id]

    def open_runs(self) -> list[Run]:
        """Those of its earlier conversations too, which still answer here."""
        here = "conversation_id IN (SELECT id FROM conversation WHERE chat_id = ?)"
        return Run.where(f"status IN ('queued', 'running') AND {here} ORDER BY id", self.chat.id)
