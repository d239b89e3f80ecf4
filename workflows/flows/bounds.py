"""Where a flow may go, and what it may do when an agent has started it.

Then it has that caller's freedom and no more. One that the owner or a schedule starts saves its
files unasked, since that is what was ordered.
"""

import os
from pathlib import Path

from crew import agents, workspace
from crew.base.errors import ToolError
from crew.db.tables import Run
from crew.flows import FlowError
from crew.text import t
from crew.tools import gate
from workflows.flows.board import Board
from workflows.seams import Equipment, equipment_of


def inside_folder(board: Board, name: str = ".") -> Path:
    """Asked at each use, since generated code can leave links."""
    try:
        return workspace.resolve(agents.agent_in(board.run), f"./{name}")
    except ToolError as refusal:
        if name == ".":
            raise FlowError(str(refusal)) from None
        inside_folder(board)
        raise FlowError(
            t(
                "{name} leads outside {folder}, so it was left alone.",
                name=name,
                folder=board.folder,
            )
        ) from None


def require_in_place(board: Board, path: str) -> None:
    """For an input or an output in the workspace, where a link may have replaced it since."""
    caller = caller_of(board.run)
    agent = agents.agent_in(caller) if caller else agents.agent(board.run.agent)
    if Path(path).is_relative_to(workspace.root_of(agent)) and os.path.realpath(path) != path:
        try:
            workspace.resolve(agent, path)
        except ToolError:
            raise FlowError(
                t("A link now leads {path} outside the workspace. Remove it.", path=path)
            ) from None


def require_paths_in_place(board: Board) -> None:
    """Those that a function or a command is given."""
    inside_folder(board)
    for key, declared in board.definition.inputs.items():
        if declared.type == "path":
            require_in_place(board, board.flow.inputs[key])


def caller_of(flow: Run) -> Run | None:
    return Run.load(flow.parent_id) if flow.parent_id else None


def equip(equipment: Equipment) -> None:
    if equipment.agent.only_tools is not None:
        equipment.rules.append(_role_stays_within_caller)


def _role_stays_within_caller(call: gate.Proposed) -> gate.Refuse | gate.Ask | None:
    """Another agent plays its role in the caller's workspace, so the caller's gate holds too."""
    calling = caller_of(Run.load(call.run.parent_id))
    if calling is None or calling.agent == call.agent.id:
        return None
    caller, name = agents.agent(calling.agent), call.tool.name
    if name == "shell_run" and caller.is_offline and not call.agent.is_offline:
        return gate.Refuse(
            t(
                "{caller} started this flow, and its commands need a sandbox, which those of "
                "{agent} lack.",
                caller=caller.id,
                agent=call.agent.id,
            )
        )
    if not call.tool.asks and caller.rule_for(name) in (None, "allow"):
        return None
    match verdict := equipment_of(caller).judge(call.run, name, call.arguments):
        case gate.Screen():
            return gate.Ask(call.tool, why=gate.unscreened(caller.id, name))
        case gate.Allow():
            return None
    return verdict
