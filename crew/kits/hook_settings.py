"""The hooks that kits declare. Whatever is not understood becomes a hook that asks."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crew.agents import Agent
from crew.agents.kit_agents import kit_agents
from crew.agents.kit_folders import KIT_NAMES, is_in_a_workspace, kits_in
from crew.base.errors import ConfigError, suggest
from crew.base.watching import following, watch
from crew.config.complaints import complaint_in
from crew.config.json_files import read_object
from crew.kits.hook_conditions import Condition
from crew.kits.hooks import AFTER, BEFORE, Hook, parse_matcher
from crew.text import language, t

SETTINGS_FILES = ("settings.json", "settings.local.json")
USUAL_SECONDS, LONGEST_SECONDS = 60, 600
_OTHER_EVENTS = {
    *("SessionStart", "SessionEnd", "Setup", "UserPromptSubmit", "UserPromptExpansion"),
    *("PermissionRequest", "PermissionDenied", "PostToolUseFailure", "PostToolBatch"),
    *("Notification", "MessageDisplay", "SubagentStart", "SubagentStop", "Stop", "StopFailure"),
    *("TaskCreated", "TaskCompleted", "TeammateIdle", "InstructionsLoaded", "ConfigChange"),
    *("CwdChanged", "DirectoryAdded", "FileChanged", "WorktreeCreate", "WorktreeRemove"),
    *("PreCompact", "PostCompact", "PreModelSwitch", "PostModelSwitch"),
    *("Elicitation", "ElicitationResult"),
}
# Keys that change nothing about a call. Claude Code too heeds `once` only in a skill.
_NOTES = {"description", "name", "id", "comment", "_comment", "$comment", "//"}
_NOTES |= {"statusMessage", "once"}
_GROUP = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "..."}]}'


class _Handler(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    type: Literal["command"] = "command"
    command: Annotated[str, Field(pattern=r"\S")]
    args: list[str] | None = None
    shell: Literal["bash"] = "bash"
    timeout: Annotated[float, Field(ge=0)] | None = None
    is_async: bool = Field(False, alias="async")
    rewakes: bool = Field(False, alias="asyncRewake")
    on_failure: Literal["block", "continue"] = Field("continue", alias="onFailure")


_HANDLER_KEYS = {"if", *(each.alias or name for name, each in _Handler.model_fields.items())}


@dataclass
class Declared:
    hooks: list[Hook] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)


def matching(agent: Agent, event: str, tool: str) -> list[Hook]:
    return [hook for hook in declared(agent).hooks if hook.event == event and hook.name_for(tool)]


def declared(agent: Agent) -> Declared:
    return _declared(agent.id, agent.kit_folders, language.get())


@following
def _declared(agent_id: str, folders: tuple[Path, ...], in_language: str) -> Declared:
    """Kept for each language, since it holds sentences."""
    found = Declared()
    for kit in (watch(folder / name) for folder in folders for name in KIT_NAMES):
        if kit.is_symlink() and not kit.exists():
            _Source(kit, kit.parent, found).reject("", t("its link leads nowhere"))
    for kit in kits_in(*folders):
        for name in SETTINGS_FILES:
            _Source(watch(kit / name), kit.parent, found).read_settings()
    if (own := kit_agents().get(agent_id)) and own.file.fields.get("hooks"):
        _Source(own.file.path, own.folder, found).read_events(own.file.fields["hooks"])
    return found


@dataclass
class _Source:
    path: Path
    folder: Path
    found: Declared
    may_allow: bool = True

    def reject(self, key: str, why: object, hook: Hook | None = None) -> None:
        """`hook` is as much as was understood, which says what calls it was meant for."""
        hook = hook or Hook(BEFORE, self.folder)
        parts = (str(self.path), key, str(why))
        cause = str(why) if isinstance(why, ConfigError) else ": ".join(filter(None, parts))
        is_for_all = (hook.matcher, hook.condition) == ("", Condition())
        asking = t("every call asks") if is_for_all else t("the calls that it is for ask")
        outcome = asking if hook.event == BEFORE else t("it does not run")
        sentence = cause if cause.endswith((".", "?")) else f"{cause}."
        problem = t(
            "{sentence} Until that is mended, {outcome}.", sentence=sentence, outcome=outcome
        )
        self.found.hooks.append(replace(hook, problem=problem))

    def read_settings(self) -> None:
        try:
            settings = _settings_in(self.path)
        except (ConfigError, OSError, ValueError) as error:
            return self.reject("", error)
        self.may_allow = not settings.get("disableAllHooks")
        for key in (key for key in settings if key not in ("hooks", "$schema")):
            if get_close_matches(key.lower(), ["hooks", BEFORE.lower()], 1, 0.8):
                self.reject(key, t('hooks are read only from {{"hooks": {{"PreToolUse": [...]}}}}'))
            else:
                self.found.unsupported.append(f"{self.path}: {key}")
        return self.read_events(settings.get("hooks") or {})

    def read_events(self, events: object) -> None:
        if not isinstance(events, dict):
            return self.reject("hooks", _write('{"PreToolUse": [...]}'))
        for event, groups in events.items():
            key = f"hooks.{event}"
            if event in _OTHER_EVENTS:
                self.found.unsupported.append(
                    t("{path}: {event} hooks", path=self.path, event=event)
                )
            elif event in (BEFORE, AFTER) and isinstance(groups, list):
                for number, group in enumerate(groups):
                    self._read_group(f"{key}[{number}]", group, Hook(event, self.folder))
            elif event in (BEFORE, AFTER):
                self.reject(
                    key, t("{group} inside [ ]", group=_write(_GROUP)), Hook(event, self.folder)
                )
            elif not (event in _NOTES and isinstance(groups, str)):
                self.reject(
                    key,
                    t(
                        "Crew knows no such event. It runs {before} and {after} hooks",
                        before=BEFORE,
                        after=AFTER,
                    ),
                )
        return None

    def _read_group(self, key: str, group: object, hook: Hook) -> None:
        if not isinstance(group, dict):
            return self.reject(key, _write(_GROUP), hook)
        try:
            hook = replace(hook, matcher=parse_matcher(group.get("matcher")))
        except ValueError as error:
            return self.reject(f"{key}.matcher", error, hook)
        if stray := sorted(group.keys() - {"matcher", "hooks"} - _NOTES):
            return self.reject(
                f"{key}.{stray[0]}", t("it is not read here; {group}", group=_write(_GROUP)), hook
            )
        if not isinstance(handlers := group.get("hooks"), list):
            return self.reject(
                f"{key}.hooks", t("it must be a list; {group}", group=_write(_GROUP)), hook
            )
        for number, handler in enumerate(handlers):
            self._read_handler(f"{key}.hooks[{number}]", handler, hook)
        return None

    def _read_handler(self, key: str, given: object, hook: Hook) -> None:
        if not isinstance(given, dict):
            return self.reject(key, _write('{"type": "command", "command": "..."}'), hook)
        try:
            hook = _narrowed(hook, given.get("if", "*"))
        except ValueError as error:
            return self.reject(f"{key}.if", error, hook)
        if (kind := given.get("type", "command")) != "command":
            if hook.event == AFTER:
                return self.found.unsupported.append(
                    t("{path}: hooks of the type {kind}", path=self.path, kind=kind)
                )
            why = t(
                "Crew runs no hooks of the type '{kind}'. Make it a command, or remove it",
                kind=kind,
            )
            return self.reject(f"{key}.type", why, hook)
        if stray := sorted(given.keys() - _HANDLER_KEYS - _NOTES):
            why = t(
                "Crew knows no such key. Remove or rename it. {hint}",
                hint=suggest(stray[0], _HANDLER_KEYS),
            )
            return self.reject(f"{key}.{stray[0]}", why, hook)
        try:
            handler = _Handler.model_validate(given)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            why = (
                t("give the command to run")
                if first["loc"] == ("command",)
                else complaint_in(first)
            )
            return self.reject(f"{key}.{first['loc'][0]}", why, hook)
        return self.found.hooks.append(
            replace(
                hook,
                command=handler.command.strip(),
                args=None if handler.args is None else tuple(handler.args),
                timeout=min(handler.timeout or USUAL_SECONDS, LONGEST_SECONDS),
                # Claude Code takes no decision from a hook that runs in the background.
                may_allow=self.may_allow and not (handler.is_async or handler.rewakes),
                on_failure="deny" if handler.on_failure == "block" else "ask",
            )
        )


def _write(example: str) -> str:
    return t("write {example}", example=example)


def _narrowed(hook: Hook, rule: object) -> Hook:
    condition = Condition.parse(rule)
    if condition.names_no_known_tool and not hook.name_for(condition.name):
        raise ValueError(
            t("{name} is no tool that its matcher fits. Write Bash(git *)", name=condition.name)
        )
    return replace(hook, condition=condition)


def _settings_in(path: Path) -> dict[str, Any]:
    if path.is_symlink() and not path.exists():
        raise ValueError(t("its link leads nowhere"))
    if path.exists() and is_in_a_workspace(path):
        raise ValueError(t("it leads into a workspace, where an agent could change it"))
    return read_object(path)
