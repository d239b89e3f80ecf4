"""The tools of the MCP servers that an agent is given."""

from dataclasses import dataclass

from crew.agents import Agent
from crew.mcp.connections import closing_servers
from crew.tools.base import Tool
from workflows.mcp import tools as mcp
from workflows.seams import Equipment, Feature


@dataclass(frozen=True)
class _Servers:
    agent: Agent

    def names(self) -> list[str]:
        return [f"those of the server {name}" for name in mcp.servers_of(self.agent)]

    def tools(self) -> dict[str, Tool]:
        return mcp.tools_of(self.agent)

    def require(self, tool: str) -> None:
        mcp.await_server_of(self.agent, tool)

    def await_tools(self, tools: list[str]) -> None:
        mcp.await_first_contact(self.agent, tools)

    def await_all(self) -> list[str]:
        return mcp.await_servers(self.agent)


def _equip(equipment: Equipment) -> None:
    if mcp.servers_of(equipment.agent):
        equipment.sources.append(_Servers(equipment.agent))


MCP = Feature(equip=_equip, while_running=closing_servers)
