"""A running flow, its artifacts and its events."""

from enum import StrEnum, auto

from peewee import BooleanField, FloatField, IntegerField, TextField

from crew.db.base import JSONField, Table, choice, now


class ArtifactStatus(StrEnum):
    """Making, then checking, then passed or rejected. Either of the first two can be held up."""

    MAKING = auto()
    CHECKING = auto()
    PASSED = auto()
    REJECTED = auto()
    REVIEW = auto()
    HALTED = auto()
    FAILED = auto()


class Flow(Table):
    """What makes a run a flow. It has the run's id, and keeps the definition that it began with."""

    name = TextField()
    definition = JSONField()
    code = TextField()
    inputs = JSONField()
    operation_id = TextField()
    output = TextField(null=True)
    rejections = JSONField(default=dict)  # By role.
    publication = JSONField(null=True)


class Artifact(Table):
    flow_id = IntegerField()
    kind = TextField()
    version = IntegerField()
    basis = JSONField()  # The version of each kind that it is made from.
    status = choice(ArtifactStatus, ArtifactStatus.MAKING)
    pieces = JSONField(default=dict)  # By position, until it is whole.
    data = JSONField(null=True)
    digest = TextField(null=True)
    by_owner = BooleanField(default=False)
    saved = BooleanField(default=False)
    checks_passed = IntegerField(default=0)
    reasons = JSONField(default=list)  # Why it was rejected or is held up.
    send_back = TextField(null=True)  # The kind that another attempt would revise.


class FlowEvent(Table):
    flow_id = IntegerField()
    sequence = IntegerField()
    type = TextField()
    role = TextField(null=True)
    text = TextField()
    created_at = FloatField(default=now)
