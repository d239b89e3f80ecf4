"""A running flow as it stands: its frozen definition, its artifacts and its events."""

import json
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from crew.base.files import storable
from crew.base.secrets import redact
from crew.db.tables import Artifact, Flow, FlowEvent, Run
from crew.flows import Work
from crew.flows.definition import INPUTS, Definition, Role
from crew.text import excerpt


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
        return Artifact.first("flow_id = ? AND kind = ? ORDER BY version DESC", self.flow.id, kind)

    def versions(self, kind: str) -> list[Artifact]:
        """Those that were made whole."""
        made = "flow_id = ? AND kind = ? AND digest IS NOT NULL ORDER BY version"
        return Artifact.where(made, self.flow.id, kind)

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
        at = "flow_id = ? AND kind = ? AND version = ?"
        watched = {
            kind: Artifact.where(at, self.flow.id, kind, artifact.basis[kind])[0].data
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
        number = FlowEvent.count("flow_id = ?", self.flow.id) + 1
        FlowEvent.add(flow_id=self.flow.id, sequence=number, type=kind, role=role, text=text)
        subject = f"{role}, {artifact.kind} v{artifact.version}" if artifact else self.flow.name
        note = f"{subject}: {kind}" + (f". {excerpt(text, 300)}" if text else "")
        self.run.add_message("note", note)


@lru_cache(maxsize=32)
def _definition(stored: str) -> Definition:
    return Definition.model_validate_json(stored)
