"""The parts of an update that Crew reads."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from crew.files import storable

Text = Annotated[
    str, BeforeValidator(lambda value: storable(value) if isinstance(value, str) else value)
]
Id = Annotated[int, Field(gt=-(2**63), lt=2**63)]

# Anything else without text is a service message, such as a pin, which needs no answer.
_UNREADABLE = (
    "sticker",
    "location",
    "venue",
    "contact",
    "poll",
    "dice",
    "game",
    "story",
    "checklist",
)


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True, coerce_numbers_to_str=True)


class User(_Part):
    id: Id


class Chat(_Part):
    id: Id
    type: str = "private"


class File(_Part):
    file_id: str
    file_name: Text | None = None
    mime_type: str | None = None
    file_size: int | None = None


class Quoted(_Part):
    message_id: Id


class Incoming(_Part):
    message_id: Id
    date: int = 0
    chat: Chat
    sender: User | None = Field(None, alias="from")
    message_thread_id: Id = 0
    is_topic_message: bool = False
    reply_to_message: Quoted | None = None
    forward_origin: Any = None
    text: Text = ""
    caption: Text = ""
    media_group_id: Text | None = None
    photo: list[File] = []
    document: File | None = None
    voice: File | None = None
    audio: File | None = None
    video: File | None = None
    video_note: File | None = None

    @property
    def topic(self) -> int:
        return self.message_thread_id if self.is_topic_message else 0

    @property
    def file(self) -> File | None:
        others = self.document, self.voice, self.audio, self.video, self.video_note
        return next(
            filter(None, (*self.photo[-1:], *others)), None
        )  # The last size is the largest.

    @property
    def file_name(self) -> str:
        if self.file and self.file.file_name:
            return self.file.file_name
        kinds = {
            "photo": "jpg",
            "voice": "ogg",
            "audio": "mp3",
            "video": "mp4",
            "video_note": "mp4",
        }
        named = (
            f"{kind}-{self.message_id}.{end}" for kind, end in kinds.items() if getattr(self, kind)
        )
        return next(named, f"file-{self.message_id}")

    @property
    def unreadable_kind(self) -> str | None:
        return next((kind for kind in _UNREADABLE if kind in (self.model_extra or {})), None)


class Press(_Part):
    id: Text
    sender: User = Field(alias="from")
    message: Incoming | None = None
    data: Text = ""


class Update(_Part):
    message: Incoming | None = None
    callback_query: Press | None = None

    @classmethod
    def read(cls, raw: object) -> "Update":
        """An update that cannot be decoded reads as an empty one."""
        try:
            return cls.model_validate(raw)
        except ValidationError:
            return cls()

    @property
    def sender(self) -> int | None:
        source = self.callback_query or self.message
        return source.sender.id if source and source.sender else None

    @property
    def about(self) -> Incoming | None:
        """The message itself, or the one whose button was pressed."""
        return self.callback_query.message if self.callback_query else self.message

    @property
    def mark(self) -> str:
        if self.callback_query:
            return self.callback_query.id
        return f"{self.message.chat.id}:{self.message.message_id}" if self.message else ""
