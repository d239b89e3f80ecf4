"""Agents that a kit describes, each in one Markdown file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crew.agents.claude_names import crew_names, entries_in
from crew.agents.kit_folders import KitFile, is_in_a_workspace, kits_in, markdown_under
from crew.base.home import home
from crew.base.watching import following, listing

KEYS = {
    "name",
    "description",
    "tools",
    "disallowedTools",
    "maxTurns",
    "mcpServers",
    "color",
    "hooks",
}


@dataclass(frozen=True)
class KitAgent:
    file: KitFile
    host: str | None  # The agent in whose folder the kit is, which may delegate to this one.

    @property
    def id(self) -> str:
        name = self.file.text("name") or self.file.path.stem
        return re.sub(r"[^\w]+", "-", name.lower()).strip("-")[:64]

    @property
    def folder(self) -> Path:
        """The one that holds its kit."""
        return home.agents / self.host if self.host else home.root

    def settings(self) -> dict[str, Any]:
        """Under the keys of agent.yaml."""
        given = self.file.fields
        listed = entries_in(given.get("tools"))
        # Crew cannot limit a tool to some arguments, so such a tool asks every time instead.
        limited = dict.fromkeys(_tools([each for each in listed if "(" in each]), "ask")
        barred = entries_in(given.get("disallowedTools"))
        limited |= dict.fromkeys(_tools(barred), "ask")
        limited |= dict.fromkeys(_tools([each for each in barred if "(" not in each]), "deny")
        named = [name.split("__")[1] for name in _tools(listed) if name.startswith("mcp__")]
        turns = self.file.text("maxTurns")
        return {
            "description": self.file.description,
            "tools": _tools(listed) if listed or given.get("tools") == [] else None,
            "permissions": limited,
            "mcp": list(dict.fromkeys(named + entries_in(given.get("mcpServers")))),
        } | ({"max_steps": int(turns)} if re.fullmatch(r"[1-9]\d{0,5}", turns) else {})


def _tools(entries: list[str]) -> list[str]:
    return list(dict.fromkeys(n for each in entries for n in crew_names(each.partition("(")[0])))


def all_kit_agents() -> list[KitAgent]:
    hosts: list[tuple[Path, str | None]] = [(home.root, None)]
    hosts += [(folder, folder.name) for folder in listing(home.agents)]
    return [
        KitAgent(file, host)
        for folder, host in hosts
        for kit in kits_in(folder)
        for file in markdown_under(kit / "agents")
    ]


@following
def kit_agents() -> dict[str, KitAgent]:
    usable = (
        each
        for each in all_kit_agents()
        if each.id not in ("", "master") and not is_in_a_workspace(each.file.path)
    )
    return {each.id: each for each in reversed(list(usable))}
