from crew import agents
from crew.agents import Agent
from crew.changes.tables import WorkingCopy
from crew.db.base import replace_start
from crew.text import excerpt
from workflows.jobs import background, copies, delegation, rules, tools
from workflows.seams import Equipment, Feature

_TOOLS = [tools.delegate, tools.job_list, tools.job_steer, tools.job_cancel]
_ITSELF = "a copy of you in your workspace, for work in parallel"


def _equip(equipment: Equipment) -> None:
    if not set(equipment.agent.delegates) & set(agents.agent_ids()):
        equipment.withhold(*_TOOLS)
    elif tools.delegate.name in equipment.tools:
        equipment.prompt.append(_team(equipment.agent))
        equipment.rules_by_tool.setdefault(tools.delegate.name, []).extend(
            [rules.files_for_child, rules.folder_for_child]
        )


def _team(agent: Agent) -> str:
    lines = []
    for other in filter(None, map(agents.readable, agent.delegates)):
        about = _ITSELF if other.id == agent.id else other.settings.description
        lines.append(f"- {other.id}: {excerpt(about, 400)}" if about else f"- {other.id}")
    return "\n".join(["Agents that you can delegate to:", *lines]) if lines else ""


JOBS = Feature(
    tools=_TOOLS,
    steps=[delegation.delegate, background.job_result, background.job_files, copies.merge_copy],
    run_kinds=[delegation.Child(), background.Job()],
    equip=_equip,
    prune_run=copies.discard,
    prune_before=copies.prune_orphans,
    on_home_moved=lambda old, new: replace_start(WorkingCopy.source, old, new),
)
