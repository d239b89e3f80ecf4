"""The keys of a flow's YAML file."""

from graphlib import TopologicalSorter
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, model_validator

from crew.config.values import Cap, Many, Names, Seconds, Section, Strict
from crew.flows.fields import Field, Fields, holds_files, inside_path
from crew.text import t

INPUTS = "inputs"  # The kind under which roles watch the flow's inputs.
PIECES = "items"  # The key under which a role that fans out has its pieces.
Name = Annotated[str, pydantic.Field(pattern=r"^[A-Za-z_][A-Za-z0-9_-]{0,39}$")]
_COMMAND_RESULT = {"exit_code": "integer", "output": "code"}


def _input(value: Any) -> Any:
    return {"instruction": value or ""} if value is None or isinstance(value, str) else value


class Input(Strict):
    instruction: str = ""
    type: Literal["text", "path"] = "text"
    default: str | None = None  # Without one, it is required.
    choices: Names[str] = []


class Worker(Strict):
    """Who does a role's work, or a check's."""

    agent: str | None = None  # By default, the agent that runs the flow.
    tools: Names[str] = []
    max_steps: Annotated[int, pydantic.Field(ge=1, le=10**6)] | None = None
    function: str | None = None
    command: str | None = None
    timeout_seconds: Annotated[Seconds, pydantic.Field(le=86400)] = 120
    retries: Annotated[int, pydantic.Field(ge=0, le=10)] = 2
    repeatable: bool = True


class Check(Worker):
    critic: str | None = None
    owner: str | None = None
    revise: str | None = None  # The kind that goes back. By default, the one that is checked.

    @model_validator(mode="after")
    def _has_one_judge(self) -> Self:
        if sum(map(bool, (self.function, self.command, self.critic, self.owner))) != 1:
            raise ValueError(t("give a check exactly one of function, command, critic and owner"))
        return self


class Role(Worker):
    watches: Annotated[Names[str], pydantic.Field(max_length=50)] = []
    makes: str
    instructions: str | None = None
    self_review: str | None = None
    output: Literal["json", "result"] = "json"
    for_each: str | None = None
    in_order: bool = False
    once: Names[str] = []
    save: Annotated[str, AfterValidator(inside_path)] | None = None
    checks: Many[Check] = []
    attempts: Annotated[int, pydantic.Field(ge=1, le=20)] = 2

    @model_validator(mode="after")
    def _has_one_maker(self) -> Self:
        if bool(self.command) == bool(self.function or self.instructions):
            raise ValueError(
                t("give a role `instructions` for an agent, a `function` or a `command`")
            )
        return self


class Publish(Strict):
    content: str  # kind.field
    recheck: Names[str] = []
    approval: str = "false"  # true, false, or the name of the input that says which.


class Trial(Strict):
    inputs: Section[dict[str, str]] = {}
    expect: str = "done"


class Definition(Strict):
    description: str = ""
    cost_cap_usd: Cap = None  # If it is not given, the agent's holds.
    inputs: Section[dict[Name, Annotated[Input, BeforeValidator(_input)]]] = {}
    artifacts: dict[Name, Annotated[dict[Name, Field], pydantic.Field(min_length=1)]]
    roles: Annotated[dict[Name, Role], pydantic.Field(min_length=1, max_length=50)]
    publish: Publish | None = None
    report: dict[Name, str] = {}  # Extra keys of the JSON output, each a kind.field.
    trials: Many[Trial] = []

    def maker_of(self, kind: str) -> str:
        return next(name for name, role in self.roles.items() if role.makes == kind)

    def in_order(self) -> list[str]:
        """The roles, each after those whose artifacts it watches. Raises CycleError."""
        before = {
            name: [self.maker_of(kind) for kind in role.watches if kind != INPUTS]
            for name, role in self.roles.items()
        }
        return list(TopologicalSorter(before).static_order())

    def fields_of(self, kind: str) -> Fields:
        """Those of a whole artifact, which for a role that fans out is the list of its pieces."""
        declared = self.artifacts[kind]
        if not self.roles[self.maker_of(kind)].for_each:
            return declared
        pieces = Field.model_construct(type="list of object", instruction="", fields=declared)
        return {PIECES: pieces}

    def has_files(self, kind: str) -> bool:
        return holds_files(self.artifacts[kind])

    def takes_command_result(self, kind: str) -> bool:
        return {key: field.type for key, field in self.artifacts[kind].items()} == _COMMAND_RESULT

    def workers(self) -> list[Worker]:
        return [each for role in self.roles.values() for each in (role, *role.checks)]
