"""Everything that a feature can plug into. feature.py lists it all in one class."""

from workflows.seams.channels import Channel, Event
from workflows.seams.engine import (
    Engine,
    engine,
    equipment_of,
    is_at_its_tool,
    judge_in,
    kind_of,
    kind_of_step,
    program_of,
    request_of,
    step_kind_for,
)
from workflows.seams.equipment import Equipment, ToolSource
from workflows.seams.feature import Feature
from workflows.seams.requests import Request
from workflows.seams.runs import AtLimit, Program, RunKind
from workflows.seams.steps import (
    Action,
    CoreStep,
    Explanation,
    StepKind,
    model_time_limit,
    queue_model_call,
    queue_step,
    step,
)

__all__ = [
    "Action",
    "AtLimit",
    "Channel",
    "CoreStep",
    "Engine",
    "Equipment",
    "Event",
    "Explanation",
    "Feature",
    "Program",
    "Request",
    "RunKind",
    "StepKind",
    "ToolSource",
    "engine",
    "equipment_of",
    "is_at_its_tool",
    "judge_in",
    "kind_of",
    "kind_of_step",
    "model_time_limit",
    "program_of",
    "queue_model_call",
    "queue_step",
    "request_of",
    "step",
    "step_kind_for",
]
