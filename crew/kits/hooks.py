"""The hooks that kits declare, and which of them a tool matches."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crew.agents import Agent
from crew.agents.claude_names import claude_names
from crew.agents.kit_folders import is_in_a_workspace, kits_in
from crew.base.errors import ConfigError
from crew.base.files import read_text
from crew.base.watching import following, watch

BEFORE, AFTER = "PreToolUse", "PostToolUse"
SETTINGS_FILES = ("settings.json", "settings.local.json")
USUAL_SECONDS, LONGEST_SECONDS = 60, 600


@dataclass(frozen=True)
class Hook:
    event: str
    matcher: str
    command: str
    timeout: float
    folder: Path  # Where it runs: beside its kit, and never in a workspace.
    problem: str | None = None  # Its file cannot be read, so it stands for whatever was there.

    def name_for(self, tool: str) -> str | None:
        """The name by which it knows this tool, if it matches. Claude Code's comes first."""
        return next(filter(self._matches, (*claude_names(tool), tool)), None)

    def _matches(self, name: str) -> bool:
        if re.fullmatch(r"[\w|, -]+", self.matcher):
            return name.lower() in re.split(r"[|, ]+", self.matcher.lower())
        return bool(re.search(self.matcher, name))


@dataclass
class Declared:
    hooks: list[Hook] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)


def matching(agent: Agent, event: str, tool: str) -> list[Hook]:
    hooks = declared(agent.kit_folders).hooks
    return [hook for hook in hooks if hook.event == event and hook.name_for(tool)]


@following
def declared(folders: tuple[Path, ...]) -> Declared:
    found = Declared()
    for kit in kits_in(*folders):
        for path in (watch(kit / name) for name in SETTINGS_FILES):
            try:
                if path.exists() and is_in_a_workspace(path):
                    raise ConfigError("it leads into a workspace, where an agent could change it")
                _read(path, json.loads(read_text(path).strip() or "{}"), found)
            except (
                ConfigError,
                ValueError,
                TypeError,
                AttributeError,
                KeyError,
                re.error,
            ) as error:
                problem = (
                    f"{path} cannot be read, so every call asks ({type(error).__name__}: {error})."
                )
                found.hooks.append(Hook(BEFORE, "", "", 0, kit.parent, problem))
    return found


def _read(path: Path, settings: dict[str, Any], found: Declared) -> None:
    found.unsupported += [f"{path}: {key}" for key in settings if key not in ("hooks", "$schema")]
    for event, groups in settings.get("hooks", {}).items():
        if event not in (BEFORE, AFTER):
            found.unsupported.append(f"{path}: {event} hooks")
            continue
        for group in groups:
            matcher = re.compile((group.get("matcher") or "").strip().lstrip("*")).pattern
            for each in group["hooks"]:
                if (kind := each.get("type", "command")) != "command":
                    found.unsupported.append(f"{path}: hooks of the type {kind}")
                    continue
                extra = each.keys() - {"type", "command", "timeout", "statusMessage"}
                found.unsupported += [f"{path}: a hook's {key}" for key in sorted(extra)]
                timeout = min(float(each.get("timeout") or USUAL_SECONDS), LONGEST_SECONDS)
                command = each["command"].strip()
                found.hooks.append(Hook(event, matcher, command, timeout, path.parent.parent))
