"""What is wrong in the home's kits and skills, and what in them Crew does not act on."""

import re

from crew.agents import Agent, kit_agents
from crew.agents.claude_names import crew_names, entries_in
from crew.agents.kit_folders import KitFile, is_in_a_workspace, kits_in
from crew.base.home import home
from crew.base.watching import listing
from crew.kits import hook_settings, skills
from crew.kits.commands import command_files, commands_of, doubtful_positions
from crew.kits.hooks import Hook
from workflows.seams import engine

_PARTS = {"agents", "commands", "skills", "hooks", *hook_settings.SETTINGS_FILES}
_KEYS = {"name", "description", "argument-hint", "arguments", "license", "compatibility"}
_KEYS |= {"metadata", "version", "disable-model-invocation", "user-invocable"}


def review(crew: list[Agent]) -> tuple[list[str], list[str]]:
    """The errors and the warnings."""
    errors, warnings, unsupported = list[str | None](), list[str](), list[str]()
    for agent in crew:
        declared = hook_settings.declared(agent)
        errors += [hook.problem for hook in declared.hooks]
        unsupported += declared.unsupported
        warnings += filter(None, map(_never_runs, declared.hooks))
        warnings += [
            f"{file.path}: {position} stands for one of the words typed after the command, and $0 "
            f"is the first. If it is a price or other text, write \\{position}."
            for file in commands_of(agent).values()
            for position in doubtful_positions(file)
        ]
        kits = kits_in(*agent.kit_folders)
        unsupported += [str(p) for kit in kits for p in listing(kit) if p.name not in _PARTS]
        warnings += [
            f"{path} is not read. Move its hooks to {kit / 'settings.json'}."
            for kit in kits
            if (path := kit / "hooks" / "hooks.json").exists()
        ]
        files = [file for _, file in command_files(agent)] + skills.skill_files(agent.kit_folders)
        for file in files:
            errors.append(file.problem)
            unsupported += _unsupported_keys(file, _KEYS)
            unsupported += [f"{file.path}: !`command`"] * bool(re.search(r"!`.+`", file.body))
        for path in (*kits, *(file.path for file in files), *listing(home.tools)):
            if is_in_a_workspace(path):
                warnings.append(f"{path} leads into a workspace, so it is not loaded.")
        for stray in (p for base in agent.kit_folders for p in listing(base / "skills")):
            if not any(file.path.parent == stray for file in files):
                warnings.append(f"{stray} is not read. A skill is a folder with SKILL.md in it.")
    for each in kit_agents.all_kit_agents():
        if kit_agents.kit_agents().get(each.id) != each and not is_in_a_workspace(each.file.path):
            warnings.append(f"{each.file.path} is not read: the name '{each.id}' is taken.")
        unsupported += _unsupported_keys(each.file, kit_agents.KEYS)
        unsupported += [f"{each.file.path}: {what}" for what in _unsupported_tools(each.file)]
    warnings += [f"Not supported, and ignored: {what}" for what in unsupported]
    return list(dict.fromkeys(filter(None, errors))), list(dict.fromkeys(warnings))


def _never_runs(hook: Hook) -> str | None:
    # A server's tools are known only once it is connected. Its name alone matches none of them.
    may_be_a_servers = re.search(r"(?i)mcp(?!__(?:(?!__)[\w-])+$)", hook.matcher)
    if (
        may_be_a_servers
        or "mcp__" in hook.condition.name
        or any(map(hook.name_for, engine().all_tools()))
    ):
        return None
    narrowed = f" that its if, '{hook.condition.name}', names" * (hook.condition.name != "*")
    return (
        f"A hook in {hook.folder} never runs: its matcher '{hook.matcher}' fits no tool{narrowed}."
    )


def _unsupported_keys(file: KitFile, known: set[str]) -> list[str]:
    keys = [key for key in file.fields if key not in known and file.text(key) != "inherit"]
    return [f"{file.path}: {', '.join(keys)}"] if keys else []


def _unsupported_tools(file: KitFile) -> list[str]:
    found = []
    for entry in entries_in(file.fields.get("tools")):
        if "(" in entry:
            found.append(f"the limit in {entry}, so that tool always asks")
        elif not all(map(engine().knows_tool, crew_names(entry))):
            found.append(f"the tool {entry}")
    return found
