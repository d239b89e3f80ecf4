"""What one step of a role or a check has to do, and how that is put to an agent."""

import json
from dataclasses import asdict, replace
from typing import Any

from crew.flows.definition import PIECES, Check, Role
from crew.flows.fields import Field, Fields, prompt_for
from crew.flows.tables import Artifact
from tasks.table import Step
from workflows.flows.board import Board, FlowStep
from workflows.flows.progress import items_of

VERDICT: Fields = {
    key: Field.model_construct(type=kind, instruction=instruction, example=example)
    for key, kind, instruction, example in (
        ("reasons", "list of text", "Each fault that must be mended, and how. Else empty.", []),
        ("passed", "boolean", "Whether it may go on to the next role as it is.", True),
    )
}


class Assignment:
    def __init__(self, step: Step) -> None:
        self.board = Board(step.run_id)
        self.artifact = Artifact.load(step.input["artifact"])
        self.name: str = step.input["role"]
        self.role = self.board.definition.roles[self.name]
        self.position: int = step.input["position"]
        self.check = self.role.checks[self.position] if step.kind == FlowStep.FLOW_CHECK else None
        self.worker: Role | Check = self.check or self.role
        self.work = self.board.work_on(self.artifact)
        if self.check:
            self.work = replace(self.work, artifact=self.artifact.data)
        elif self.role.for_each:
            done = range(self.position if self.role.in_order else 0)
            earlier = [self.artifact.pieces[str(position)] for position in done]
            item = items_of(self.board, self.artifact)[self.position]
            self.work = replace(self.work, item=item, earlier=earlier)

    @property
    def title(self) -> str:
        if self.check:
            return f"check of {self.artifact.kind}"
        return f"{self.name} {self.position + 1}" if self.role.for_each else self.name

    @property
    def instructions(self) -> str | None:
        return self.check.critic if self.check else self.role.instructions

    @property
    def fields(self) -> Fields:
        return VERDICT if self.check else self.board.definition.artifacts[self.artifact.kind]

    def as_json(self) -> str:
        """For a command's standard input: the watched kinds, and the rest under `work`."""
        rest = asdict(self.work)
        return json.dumps(rest.pop("watched") | {"work": rest}, ensure_ascii=False, default=str)

    def prompt(self) -> str:
        work, kind, flow = self.work, self.artifact.kind, self.board.flow.name
        part = f"the critic of the {kind}" if self.check else f"the {self.name}"
        parts = [f"You are {part} in the flow {flow}.", (self.instructions or "").strip()]
        parts += [_shown(name, value) for name, value in work.watched.items()]
        if self.check:
            return "\n\n".join([*parts, _shown(f"The {kind} to judge", work.artifact), self._form])
        if work.earlier:
            parts.append(_shown("What you made for the items before this one", work.earlier))
        if work.reasons and work.previous:
            parts.append(_shown(f"The last version of the {kind}", self._still_standing()))
            parts.append("## It came back. Mend this\n" + "\n".join(f"- {r}" for r in work.reasons))
        if self.role.for_each:
            parts.append(_shown("Your item, which is all that you answer for now", work.item))
        return "\n\n".join([*parts, self._form])

    @property
    def _form(self) -> str:
        return f"## Your answer\n{prompt_for(self.fields)}"

    def _still_standing(self) -> Any:
        if not self.role.for_each:
            return self.work.previous
        return self.work.previous[PIECES][len(self.work.earlier) :]


def _shown(title: str, value: Any) -> str:
    return f"## {title}\n{json.dumps(value, ensure_ascii=False)}"
