"""Paused scripts, and what scripts have stored."""

from peewee import BlobField, TextField

from crew.db.base import JSONField, Table


class Snapshot(Table):
    """It has the id of the script's step."""

    data = BlobField()


class ScriptStore(Table):
    scope = TextField()  # The id of a conversation or of a schedule.
    kept = JSONField(default=dict)
