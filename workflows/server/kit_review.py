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
from crew.text import t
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
            t(
                "{path}: {position} stands for one of the words typed after the command, and $0 is "
                "the first. If it is a price or other text, write \\{position}.",
                path=file.path,
                position=position,
            )
            for file in commands_of(agent).values()
            for position in doubtful_positions(file)
        ]
        kits = kits_in(*agent.kit_folders)
        unsupported += [str(p) for kit in kits for p in listing(kit) if p.name not in _PARTS]
        warnings += [
            t(
                "{path} is not read. Move its hooks to {file}.",
                path=path,
                file=kit / "settings.json",
            )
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
                warnings.append(t("{path} leads into a workspace, so it is not loaded.", path=path))
        for stray in (p for base in agent.kit_folders for p in listing(base / "skills")):
            if not any(file.path.parent == stray for file in files):
                warnings.append(
                    t("{stray} is not read. A skill is a folder with SKILL.md in it.", stray=stray)
                )
    for each in kit_agents.all_kit_agents():
        if kit_agents.kit_agents().get(each.id) != each and not is_in_a_workspace(each.file.path):
            warnings.append(
                t(
                    "{path} is not read: the name '{each}' is taken.",
                    path=each.file.path,
                    each=each.id,
                )
            )
        unsupported += _unsupported_keys(each.file, kit_agents.KEYS)
        unsupported += [f"{each.file.path}: {what}" for what in _unsupported_tools(each.file)]
    warnings += [t("Not supported, and ignored: {what}", what=what) for what in unsupported]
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
    narrowed = (
        " " + t("that its if, '{name}', names", name=hook.condition.name)
        if hook.condition.name != "*"
        else ""
    )
    return t(
        "A hook in {folder} never runs: its matcher '{matcher}' fits no tool{narrowed}.",
        folder=hook.folder,
        matcher=hook.matcher,
        narrowed=narrowed,
    )


def _unsupported_keys(file: KitFile, known: set[str]) -> list[str]:
    keys = [key for key in file.fields if key not in known and file.text(key) != "inherit"]
    return [f"{file.path}: {', '.join(keys)}"] if keys else []


def _unsupported_tools(file: KitFile) -> list[str]:
    found = []
    for entry in entries_in(file.fields.get("tools")):
        if "(" in entry:
            found.append(t("the limit in {entry}, so that tool always asks", entry=entry))
        elif not all(map(engine().knows_tool, crew_names(entry))):
            found.append(t("the tool {entry}", entry=entry))
    return found
