"""Canvases and their versions."""

from enum import StrEnum, auto

from peewee import FloatField, IntegerField, TextField

from crew.db.base import Table, choice, now


class CanvasKind(StrEnum):
    MARKDOWN = auto()
    CODE = auto()
    HTML = auto()
    SVG = auto()
    MERMAID = auto()


class Canvas(Table):
    prefix = "d"
    conversation_id = IntegerField()
    title = TextField()
    kind = choice(CanvasKind)
    extension = TextField()
    version = IntegerField(default=0)
    told = IntegerField(default=0)  # The newest version that the agent wrote or was told of.
    sent = IntegerField(default=0)  # The newest that Telegram has.
    changed_at = FloatField(default=now)


class CanvasVersion(Table):
    canvas_id = IntegerField()
    number = IntegerField()
    run_id = IntegerField(null=True)  # None if the owner wrote it.
    created_at = FloatField(default=now)
    content = TextField()
