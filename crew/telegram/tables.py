"""Telegram's chats, what came from them and what was sent."""

from peewee import BooleanField, FloatField, IntegerField, TextField

from crew.db import compiled
from crew.db.base import JSONField, Table, now
from crew.db.compiled import Query


class TelegramChat(Table):
    """A chat, or one topic of it, and the conversation that its next message joins."""

    chat = IntegerField()
    topic = IntegerField(default=0)
    conversation_id = IntegerField(null=True)

    @property
    def address(self) -> str:
        """What its conversations store."""
        return str(self.id)

    @classmethod
    def at(cls, chat: int, topic: int = 0) -> "TelegramChat":
        return _chat_at(chat, topic) or cls.add(chat=chat, topic=topic)


class TelegramUpdate(Table):
    bot = TextField()
    number = IntegerField()
    mark = TextField()  # Telegram's numbers can start again lower, and this tells the two apart.
    album = TextField(null=True)
    body = JSONField()
    taken = BooleanField(default=False)  # Its file or text has become part of a turn.
    created_at = FloatField(default=now)


class TelegramSent(Table):
    subject = TextField()  # The id of the approval or run that the message is about.
    bot = TextField()
    chat_id = IntegerField()
    message = IntegerField()
    date = IntegerField()  # By Telegram's clock.


class TelegramBot(Table):
    bot = TextField()
    username = TextField()
    polled_at = FloatField(null=True)

    @classmethod
    def with_id(cls, bot: str) -> "TelegramBot | None":
        return _bot_with_id(bot)


class TelegramPairing(Table):
    code = TextField()
    expires_at = FloatField()


@compiled.first
def _chat_at(chat: int, topic: int) -> Query[TelegramChat]:
    return TelegramChat.select().where(TelegramChat.chat == chat, TelegramChat.topic == topic)


@compiled.first
def _bot_with_id(bot: str) -> Query[TelegramBot]:
    return TelegramBot.select().where(TelegramBot.bot == bot)
