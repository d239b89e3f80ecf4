"""A chat as Markdown."""

from crew.base.secrets import redact
from crew.config.settings import local_time
from crew.db.enums import MessageRole
from crew.db.tables import NEWEST, Call, Conversation
from crew.text import t
from workflows.runs.explain import describe_call
from workflows.runs.naming import calls_in_words
from workflows.views import chats


@calls_in_words(False)  # A record, which names the tools wherever it was asked for.
def as_markdown(chat: Conversation) -> str:
    """What was said, and which calls were made. The calls' results are in each run's export."""
    parts, speaker = [f"# {chat.title}"], None
    for message in reversed(chats.messages_before(chat.id, NEWEST, 10**9)):
        is_owners = message.role == MessageRole.USER and not message.text.startswith("[Crew] ")
        is_agents = message.role not in (MessageRole.USER, MessageRole.NOTICE)
        who = t("You") if is_owners else chat.agent if is_agents else "Crew"
        if who != speaker or is_owners:
            parts.append(f"## {who} · {local_time(message.created_at)}")
        calls = (f"> {describe_call(call)}: {call.status}" for call in Call.of_message(message.id))
        parts += filter(None, [message.text.strip(), *calls])
        speaker = who
    return redact("\n\n".join(parts)) + "\n"
