"""Which tools exist, which of them an agent holds, and which its model is shown."""

from fnmatch import fnmatchcase
from functools import lru_cache

from crew.agents import Agent
from crew.base.errors import ToolError, suggest
from crew.config.mcp_names import PREFIX, as_pattern
from crew.kits.skills import offered_to_model
from crew.mcp import tools as mcp
from crew.tools import (
    canvas,
    files,
    finding,
    flows,
    jobs,
    memory,
    outputs,
    people,
    reading,
    scripts,
    shell,
)
from crew.tools.base import Tool
from crew.tools.owners import owners_tools, tools_in

BUILT_IN = {
    name: tool
    for module in (
        files,
        shell,
        people,
        memory,
        reading,
        jobs,
        flows,
        canvas,
        scripts,
        finding,
        outputs,
    )
    for name, tool in tools_in(module).items()
}
_FOR_DELEGATING = ("delegate", "job_list", "job_steer", "job_cancel")
_CONDITIONAL = (*_FOR_DELEGATING, "skill_read", "tool_search")
_FOR_THE_WEB = ("fetch_url", "web_search")
_SCRIPTING = ("tool_script", *scripts.FOR_SCRIPTS_ONLY)
_COMPANIONS = ("tool_output_read", "skill_read", "tool_search")  # They come with any other.


def all_tools() -> dict[str, Tool]:
    return BUILT_IN | {name: tool for name, tool in owners_tools().items() if name not in BUILT_IN}


def is_known(pattern: str) -> bool:
    return pattern.startswith(PREFIX) or any(fnmatchcase(n, pattern) for n in all_tools())


def held_tools(agent: Agent) -> dict[str, Tool]:
    """Its servers' tools are among them as far as those are known just now."""
    idle = [] if agent.delegates else list(_FOR_DELEGATING)
    idle += [] if offered_to_model(agent) else ["skill_read"]
    idle += [] if agent.settings.tools is None or mcp.servers_of(agent) else ["tool_search"]
    return _held(agent, _added(agent), tuple(idle))


def _added(agent: Agent) -> tuple[Tool, ...]:
    return (*owners_tools().values(), *mcp.tools_of(agent).values())


@lru_cache(maxsize=64)
def _held(agent: Agent, added: tuple[Tool, ...], idle: tuple[str, ...]) -> dict[str, Tool]:
    tools = BUILT_IN | {tool.name: tool for tool in added if tool.name not in BUILT_IN}
    left_out = [*idle, *_SCRIPTING, *(_FOR_THE_WEB if agent.is_offline else ())]
    left_out += ["fact_save"] if agent.settings.private else []
    held = {
        name: tool for name, tool in tools.items() if name not in left_out and _may(agent, name)
    }
    return held | {name: tools[name] for name in _SCRIPTING if _may_script(agent, held, name)}


def held_tool(agent: Agent, name: str) -> Tool:
    mcp.await_server_of(agent, name)
    # Most tools do not depend on the agent's skills and delegates, which take time to look up.
    if name not in _CONDITIONAL and (usual := _held(agent, _added(agent), _CONDITIONAL).get(name)):
        return usual
    tools = held_tools(agent)
    if name in tools:
        return tools[name]
    if agent.rule_for(name) == "deny":
        raise ToolError(f"The owner has denied the tool '{name}' to {agent.id}.")
    if name in all_tools():
        raise ToolError(f"The tool '{name}' is not one that {agent.id} holds.")
    near = suggest(name, tools if len(tools) < 60 else BUILT_IN.keys() & tools.keys())
    raise ToolError(f"Unknown tool '{name}'. {near}")


def is_held_back(agent: Agent, tool: Tool) -> bool:
    """A tool that the owner has listed by name is never rare."""
    return tool.rare and tool.name not in (agent.only_tools or agent.settings.tools or ())


def offered_tools(agent: Agent, loaded: list[str]) -> list[Tool]:
    mcp.await_first_contact(agent, loaded)
    return _offered(agent, tuple(held_tools(agent).values()), tuple(loaded))


@lru_cache(maxsize=64)
def _offered(agent: Agent, tools: tuple[Tool, ...], loaded: tuple[str, ...]) -> list[Tool]:
    held = {tool.name: tool for tool in tools if tool.name not in scripts.FOR_SCRIPTS_ONLY}
    if "tool_search" not in held:
        return list(held.values())
    usual = {name: tool for name, tool in held.items() if not is_held_back(agent, tool)}
    return list((usual | {name: held[name] for name in loaded if name in held}).values())


def _may(agent: Agent, name: str) -> bool:
    if agent.settings.permissions and agent.rule_for(name) == "deny":
        return False
    if agent.only_tools is not None and not _is_listed(name, agent.only_tools, _COMPANIONS[:1]):
        return False
    if (listed := agent.settings.tools) is None:
        return True
    if name.startswith(PREFIX) and not any(each.startswith(PREFIX) for each in listed):
        return True  # `mcp:` alone gives all of a server's tools.
    return _is_listed(name, tuple(listed), _COMPANIONS) or (
        name in _COMPANIONS and bool(agent.settings.mcp)
    )


def _may_script(agent: Agent, held: dict[str, Tool], name: str) -> bool:
    is_barred = agent.only_tools is not None and "tool_script" not in agent.only_tools
    if is_barred or agent.settings.script_calls == "none" or agent.rule_for(name) == "deny":
        return False
    own = (tool for key, tool in held.items() if key not in (*_COMPANIONS, "progress_note"))
    is_listed = "tool_script" in (agent.settings.tools or ())
    return is_listed or bool(agent.settings.mcp) or any(map(scripts.only_reads, own))


def _is_listed(name: str, listed: tuple[str, ...], companions: tuple[str, ...]) -> bool:
    if name in listed or (listed and name in companions):
        return True
    return any(
        fnmatchcase(name, as_pattern(each)) for each in listed if "*" in each or PREFIX in each
    )
