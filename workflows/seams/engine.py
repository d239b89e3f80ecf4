"""What a process is made of: its features, and whatever they keep in memory.

The entry point builds one and installs it. A process has one at a time, as it has one open home.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, TypeVar, get_args

from crew import agents
from crew.agents import Agent
from crew.base.watching import following
from crew.config.mcp_names import PREFIX
from crew.db.tables import Call, Run
from crew.text import in_english
from crew.tools import gate
from crew.tools.base import Tool
from crew.tools.owners import owners_tools
from tasks.steps import FailureHook, register, unknown_kind
from tasks.table import Lane, Step
from workflows.seams.equipment import Equipment
from workflows.seams.feature import Feature
from workflows.seams.requests import Request
from workflows.seams.runs import Program, RunKind
from workflows.seams.steps import CoreStep, StepKind

State = TypeVar("State")
_UNKNOWN = StepKind(unknown_kind, Lane.QUICK)


class Engine:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.tools = {tool.name: tool for each in features for tool in each.tools}
        self.words = {name: words for each in features for name, words in each.words.items()}
        self.steps = {str(kind): kind for each in features for kind in each.steps}
        self.run_kinds = {kind.name: kind for each in features for kind in each.run_kinds}
        self.programs = {program.name: program for each in features for program in each.programs}
        self.channels = {channel.name: channel for each in features for channel in each.channels}
        self.witnesses = [witness for each in features for witness in each.witnesses]
        self.requests = {name: _request_in(tool) for name, tool in self.tools.items()}
        self.equipment = following(self._equip)
        self._states: dict[object, Any] = {}

    def install(self, on_failure: FailureHook) -> None:
        _installed[:] = [self]
        register(self.steps.values(), on_failure)

    def state(self, make: Callable[[], State]) -> State:
        """This engine's one object from `make`, made when it is first asked for."""
        if make not in self._states:
            self._states.setdefault(make, make())  # Of two threads, the first one's is kept.
        found: State = self._states[make]
        return found

    def all_tools(self) -> dict[str, Tool]:
        """The built-in ones and the owner's."""
        return self.tools | {n: tool for n, tool in owners_tools().items() if n not in self.tools}

    def knows_tool(self, pattern: str) -> bool:
        """A server's tools are not known until it is connected, so any such name may be one."""
        return pattern.startswith(PREFIX) or any(fnmatchcase(n, pattern) for n in self.all_tools())

    @in_english()
    def _equip(self, agent_id: str, only_tools: tuple[str, ...] | None) -> Equipment:
        agent = replace(agents.agent(agent_id), only_tools=only_tools)
        equipment = Equipment(agent, self.all_tools())
        for feature in self.features:
            if feature.equip:
                feature.equip(equipment)
        return equipment


_installed: list[Engine] = []


def engine() -> Engine:
    return _installed[0]


def equipment_of(agent: Agent) -> Equipment:
    return engine().equipment(agent.id, agent.only_tools)


def judge_in(run: Run, tool: str, arguments: dict[str, Any]) -> gate.Verdict:
    """What the gate would say if the run's agent made this call."""
    return equipment_of(agents.agent_in(run)).judge(run, tool, arguments)


def kind_of(run: Run) -> RunKind:
    return engine().run_kinds[run.kind]


def program_of(run: Run) -> Program | None:
    return engine().programs[run.program] if run.program else None


def kind_of_step(step: Step) -> StepKind:
    return engine().steps.get(step.kind, _UNKNOWN)


def request_of(tool: str) -> type[Request] | None:
    return engine().requests.get(tool)


def _request_in(tool: Tool) -> type[Request] | None:
    returned = tool.function.__annotations__.get("return")
    types = (each for each in (returned, *get_args(returned)) if isinstance(each, type))
    return next((each for each in types if issubclass(each, Request)), None)


def is_at_its_tool(call: Call) -> bool:
    """Whether the call's step is the one that runs it, and not one that screens it first."""
    return call.step_kind == step_kind_for(call.tool)


def step_kind_for(tool: str) -> str:
    request = request_of(tool)
    return request.step_kind if request else CoreStep.TOOL_CALL
