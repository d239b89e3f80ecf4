"""The one way a flow starts, whoever asks for it."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crew import agents, workspace
from crew.agents import Agent
from crew.base.errors import BadInput, ToolError
from crew.base.files import storable
from crew.base.home import home
from crew.base.secrets import redact
from crew.db.connection import transaction
from crew.db.enums import MessageRole
from crew.db.tables import Conversation, Run
from crew.flows import inputs
from crew.flows.definition import Definition
from crew.flows.inputs import Locate
from crew.flows.library import BUILT_IN, FlowFile
from crew.flows.tables import Flow
from crew.marks import files as marked_files
from crew.marks import store as marks
from crew.text import excerpt, t, translated
from tasks.table import Step
from workflows.flows.board import Board, FlowStep
from workflows.runs.queries import unfinished_runs
from workflows.runs.starting import start_turn
from workflows.seams import queue_step

PROGRAM = "flow"


@dataclass(frozen=True)
class Order:
    """A flow with its inputs frozen. Making one reads files, so it comes before the commit."""

    flow: FlowFile
    agent: Agent
    inputs: dict[str, str]
    operation_id: str
    output: Path | None


def order(
    flow: FlowFile,
    agent: Agent,
    given: dict[str, str],
    output: str | None = None,
    locate: Locate | None = None,
) -> Order:
    """Unless `locate` says otherwise, paths start at the agent's workspace and stay inside it."""
    locate = locate or partial(in_workspace, agent)
    team = {agent.id, *(worker.agent or agent.id for worker in flow.definition.workers())}
    private = sorted(each for each in team if agents.agent(each).settings.private)
    if private and len(team) > 1:
        raise BadInput(
            t(
                "{private} is private, so it can be in no flow with another agent.",
                private=private[0],
            )
        )
    frozen, operation_id = inputs.freeze(flow, given, locate)
    target = locate(storable(output)) if output else None
    if target and not flow.definition.publish:
        _require_new_folder(agent, target)
    elif target and target.is_dir():
        raise BadInput(
            t(
                "{target} is a folder. {name} publishes one file, so name that.",
                target=target,
                name=flow.name,
            )
        )
    if target:
        require_apart_from_inputs(target, flow.definition, frozen)
    return Order(flow, agent, frozen, operation_id, target)


def require_apart_from_inputs(target: Path, flow: Definition, frozen: dict[str, str]) -> None:
    for key, declared in flow.inputs.items():
        if declared.type == "path" and frozen[key] and target.is_relative_to(frozen[key]):
            raise BadInput(
                t(
                    "{target} would become part of the input '{key}'. Choose another.",
                    target=target,
                    key=key,
                )
            )


def in_workspace(agent: Agent, path: str) -> Path:
    try:
        return workspace.resolve(agent, path)
    except ToolError as error:
        raise BadInput(str(error)) from None


def owners_paths(agent: Agent) -> Locate:
    """The owner's paths start at the workspace too, but may lead anywhere."""
    return lambda path: Path(os.path.realpath(agent.workspace / os.path.expanduser(path)))  # noqa: PTH111


def start_flow(
    ordered: Order,
    autonomous: bool | None = None,
    parent_step: Step | None = None,
    conversation: Conversation | None = None,
    kind: str = "turn",
) -> Run:
    flow, definition = ordered.flow, ordered.flow.definition
    required = [ordered.inputs[k] for k, v in definition.inputs.items() if v.default is None]
    title = excerpt(redact(": ".join([translated(flow.name), *required[:1]])))
    with transaction():
        run = start_turn(
            title,
            agent_id=ordered.agent.id,
            conversation_ref=conversation.ref if conversation else None,
            autonomous=autonomous,
            by_owner=not (parent_step or conversation),
            kind=kind,
            parent_step=parent_step,
            prepare=partial(queue_step, FlowStep.FLOW_START),
        )
        Conversation.load(run.conversation_id).change(delegated=True)
        own_folder = _flows_folder(ordered.agent) / f"{flow.name}-{run.ref}"
        run.change(
            program=PROGRAM,
            folder=str(own_folder if definition.publish else ordered.output or own_folder),
        )
        if "cost_cap_usd" in definition.model_fields_set:
            run.change(cost_cap=definition.cost_cap_usd)
        Flow.add(
            id=run.id,
            name=flow.name,
            definition=definition.model_dump(exclude={"trials"}),
            code=flow.code,
            inputs=ordered.inputs,
            operation_id=ordered.operation_id,
            output=str(ordered.output) if ordered.output and definition.publish else None,
        )
        marks.add_to_conversation(run.conversation_id, _marks_on_inputs(ordered))
        run.add_message(MessageRole.USER, title)
        Board(run.id).record("started")
        return run


def _marks_on_inputs(ordered: Order) -> marks.Sources:
    declared = ordered.flow.definition.inputs.items()
    given = [ordered.inputs[key] for key, each in declared if each.type == "path"]
    paths = [Path(each) for each in given if each]
    return marked_files.on_any(p for path in paths for p in (path, *marked_files.under(path)))


def as_given(board: Board) -> tuple[dict[str, str], str]:
    """A run's inputs and output as the owner would type them, to start another like it."""
    agent = agents.readable(board.run.agent)
    root = f"{workspace.root_of(agent)}/" if agent else ""
    given = dict(board.flow.inputs)
    for key, declared in board.definition.inputs.items():
        if declared.type == "path":
            defaults = {str(top / (declared.default or "")) for top in (BUILT_IN, home.flows)}
            given[key] = "" if given[key] in defaults else given[key].removeprefix(root)
    unused_output = None if board.flow.publication else board.flow.output
    return given, (unused_output or "").removeprefix(root)


def _flows_folder(agent: Agent) -> Path:
    try:
        return workspace.resolve(agent, "flows")
    except ToolError:  # Its first step says why, and it can be resumed once that is mended.
        return workspace.root_of(agent) / "flows"


def _require_new_folder(agent: Agent, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(
            t(
                "{folder} is not empty, and a flow overwrites nothing. Name a new folder.",
                folder=folder,
            )
        )
    in_workspace(agent.working_in(str(folder)), ".")
    if unfinished_runs(Run.folder == str(folder)).exists():
        raise BadInput(t("Another run is working in {folder}. Name a new folder.", folder=folder))
