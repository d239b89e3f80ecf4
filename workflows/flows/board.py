"""A running flow as it stands: its frozen definition, its artifacts and its events."""

import json
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from peewee import fn

from crew.base.files import storable
from crew.base.secrets import redact
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.enums import MessageRole
from crew.db.tables import Run
from crew.flows import Work
from crew.flows.definition import INPUTS, Definition, Role
from crew.flows.tables import Artifact, Flow, FlowEvent
from crew.text import excerpt, t, translated


class FlowStep(StrEnum):
    """The steps of steps.py, each of which can lead to any other."""

    FLOW_START = auto()
    FLOW_ROLE = auto()
    FLOW_SAVE = auto()
    FLOW_CHECK = auto()
    FLOW_PUBLISH = auto()


class Board:
    def __init__(self, run_id: int | None) -> None:
        self.run = Run.load(run_id)
        self.flow = Flow.load(run_id)
        self.definition = _definition(json.dumps(self.flow.definition))
        self.folder = Path(self.run.folder or "")

    @cached_property
    def order(self) -> list[str]:
        return self.definition.in_order()

    def role_of(self, kind: str) -> Role:
        return self.definition.roles[self.definition.maker_of(kind)]

    def latest(self, kind: str) -> Artifact | None:
        return _latest(self.flow.id, kind)

    def versions(self, kind: str) -> list[Artifact]:
        """Those that were made whole."""
        return _made(self.flow.id, kind)

    def all_latest(self) -> list[Artifact]:
        found = (self.latest(self.definition.roles[name].makes) for name in self.order)
        return [artifact for artifact in found if artifact]

    def basis_for(self, role: Role) -> dict[str, int]:
        """The newest version of each kind that the role watches."""
        found = (self.latest(kind) for kind in role.watches if kind != INPUTS)
        return {artifact.kind: artifact.version for artifact in found if artifact}

    def value_at(self, reference: str) -> Any:
        kind, _, key = reference.partition(".")
        versions = self.versions(kind)
        return versions[-1].data[key] if versions else None

    def work_on(self, artifact: Artifact) -> Work:
        """What the artifact's maker sees: the versions that it was started on, and nothing else."""
        watched = {
            kind: _version(self.flow.id, kind, artifact.basis[kind])[0].data
            if kind != INPUTS
            else self.flow.inputs
            for kind in self.role_of(artifact.kind).watches
        }
        earlier = [each for each in self.versions(artifact.kind) if each.version < artifact.version]
        return Work(
            watched,
            self.folder,
            self.flow.operation_id,
            attempt=artifact.version,
            reasons=earlier[-1].reasons if earlier else [],
            previous=earlier[-1].data if earlier else None,
        )

    def record(self, kind: str, artifact: Artifact | None = None, text: str = "") -> None:
        """Adds an event, and a note of it for whoever follows the run."""
        role = self.definition.maker_of(artifact.kind) if artifact else None
        text = storable(redact(text))
        number = _count_of_events(self.flow.id) + 1
        FlowEvent.add(flow_id=self.flow.id, sequence=number, type=kind, role=role, text=text)
        subject = translated(self.flow.name)
        if role and artifact:
            subject = f"{translated(role)}, {translated(artifact.kind)} v{artifact.version}"
        note = f"{subject}: {event_word(kind)}" + (f". {excerpt(text, 300)}" if text else "")
        self.run.add_message(MessageRole.NOTE, note)


def event_word(kind: str) -> str:
    """In English it is the stored name."""
    return {
        "started": t("started"),
        "made": t("made"),
        "edited": t("edited"),
        "resumed": t("resumed"),
        "finished": t("finished"),
        "cancelled": t("cancelled"),
        "failed": t("failed"),
        "halted": t("halted"),
        "published": t("published"),
        "awaiting_approval": t("awaiting_approval"),
        "ready_to_publish": t("ready_to_publish"),
        "routed:pass": t("routed:pass"),
        "routed:revise": t("routed:revise"),
        "routed:human_review": t("routed:human_review"),
    }.get(kind, kind)


@lru_cache(maxsize=32)
def _definition(stored: str) -> Definition:
    return Definition.model_validate_json(stored)


def _of_kind(flow_id: int, kind: str) -> Query[Artifact]:
    return Artifact.select().where(Artifact.flow_id == flow_id, Artifact.kind == kind)


@compiled.first
def _latest(flow_id: int, kind: str) -> Query[Artifact]:
    return _of_kind(flow_id, kind).order_by(Artifact.version.desc())


@compiled.rows
def _made(flow_id: int, kind: str) -> Query[Artifact]:
    return _of_kind(flow_id, kind).where(Artifact.digest.is_null(False)).order_by(Artifact.version)


@compiled.rows
def _version(flow_id: int, kind: str, number: int) -> Query[Artifact]:
    return _of_kind(flow_id, kind).where(Artifact.version == number)


@compiled.scalar
def _count_of_events(flow_id: int) -> Any:
    return FlowEvent.select(fn.count()).where(FlowEvent.flow_id == flow_id)
