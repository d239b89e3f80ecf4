"""An agent is a folder of text. It is read again whenever one of its files changes."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from pathlib import Path

from crew.agents.kit_agents import kit_agents
from crew.base.errors import ConfigError, CrewError, NotFound, suggest
from crew.base.files import fingerprint, read_text
from crew.base.home import home
from crew.base.watching import Reloading, following, listing, watch
from crew.config.mcp_names import as_pattern
from crew.config.reader import Document
from crew.config.schema import AgentSettings, Shared
from crew.config.settings import config
from crew.db.tables import Run
from crew.text import t

MASTER = "master"
AGENT_ID = re.compile(r"\w[\w-]{0,63}")
FILES = ("agent.yaml", "AGENTS.md", "SOUL.md")
_DISTRUST = "distrust_outside_text"


@dataclass(frozen=True, eq=False)
class Agent:
    id: str
    folder: Path
    settings: AgentSettings  # With config.yaml's defaults filled in.
    never_autonomous: bool  # Its own file says so, which even a parent cannot override.
    has_own_routes: bool
    instructions: str
    soul: str
    kit_folders: tuple[Path, ...]  # Where its kits and skills are, the nearest first.
    only_tools: tuple[str, ...] | None = None  # Under a contract.
    in_runs_folder: bool = False  # Its workspace is a run's own folder, stored as a real path.

    @property
    def name(self) -> str:
        return self.settings.name or self.id

    @cached_property
    def workspace(self) -> Path:
        return self.folder / Path(self.settings.workspace or "workspace").expanduser()

    def working_in(self, folder: str | None) -> "Agent":
        if not folder:
            return self
        settings = self.settings.model_copy(update={"workspace": folder})
        return replace(self, settings=settings, in_runs_folder=True)

    @property
    def is_offline(self) -> bool:
        return self.settings.private or not self.settings.shell_network

    def rule_for(self, tool: str) -> str | None:
        """What the owner has set for a tool: by its name, else the strictest pattern's."""
        rules = {as_pattern(name): rule for name, rule in self.settings.permissions.items()}
        matching = {rule for pattern, rule in rules.items() if fnmatchcase(tool, pattern)}
        return rules.get(tool) or next((r for r in ("deny", "ask", "allow") if r in matching), None)

    @property
    def delegates(self) -> list[str]:
        named = self.settings.delegates
        if named is None:
            hosted = (each.id for each in kit_agents().values() if each.host == self.id)
            named = agent_ids() if self.id == MASTER else list(hosted)
        return [each for each in named if each == self.id or not self.settings.private]


def agent_folders() -> list[Path]:
    return [path for path in listing(home.agents) if path.is_dir()]


@following
def agent_ids() -> list[str]:
    names = sorted({*(folder.name for folder in agent_folders()), *kit_agents()})
    return [MASTER, *(name for name in names if name != MASTER and AGENT_ID.fullmatch(name))]


@following
def agent(agent_id: str) -> Agent:
    if agent_id != MASTER and agent_id not in agent_ids():
        raise NotFound(
            t(
                "There is no agent '{id}' in {folder}. {hint}",
                id=agent_id[:70],
                folder=home.agents,
                hint=suggest(agent_id[:70], agent_ids()),
            )
        )
    from_kit = None if agent_id == MASTER else kit_agents().get(agent_id)
    hosts = (
        from_kit
        and from_kit.host
        and fingerprint(watch(home.agents / from_kit.host / "agent.yaml"))
    )
    return _source(home.root, agent_id).get(depends_on=(config(), from_kit, hosts))


def readable(agent_id: str) -> Agent | None:
    """None if it is gone or its files are broken, which `crew check` and the page report."""
    with suppress(CrewError):
        return agent(agent_id)
    return None


def all_readable() -> list[Agent]:
    return list(filter(None, map(readable, agent_ids())))


def agent_in(run: Run) -> Agent:
    """The run's agent, with the run's own folder, route and contract's tools, if it has those."""
    found = agent(run.agent).working_in(run.folder)
    if run.only_route:
        found = replace(
            found, settings=found.settings.model_copy(update={"routes": [run.only_route]})
        )
    return replace(found, only_tools=tuple(run.contract["tools"])) if run.contract else found


def settings_or_defaults(agent_id: str) -> Shared:
    """For a commit that holds a result, which must not fail because the agent was removed."""
    with suppress(ConfigError, NotFound):
        return agent(agent_id).settings
    return config()


def may_be_private(agent_id: str) -> bool:
    return bool(agent_problem(agent_id)) or agent(agent_id).settings.private


def is_private(run: Run) -> bool:
    """It stays so to its end, whatever becomes of its agent."""
    with suppress(ConfigError, NotFound):
        return run.private or agent(run.agent).settings.private
    return run.private


def agent_problem(agent_id: str) -> str | None:
    with suppress(ConfigError, NotFound):
        agent(agent_id)
    return _source(home.root, agent_id).problem


def parse_settings(path: Path, text: str) -> AgentSettings:
    return Document(path, text).check(AgentSettings, providers=config().providers)


@cache
def _source(root: Path, agent_id: str) -> Reloading[Agent]:
    folder = home.agents / agent_id
    return Reloading(partial(_load, folder), *(folder / name for name in FILES))


def _load(folder: Path) -> Agent:
    settings, instructions, soul = (folder / name for name in FILES)
    if (misnamed := settings.with_suffix(".yml")).exists() and not settings.exists():
        raise ConfigError(t("{misnamed} is not read. Rename it to agent.yaml.", misnamed=misnamed))
    own = parse_settings(settings, read_text(settings))
    if from_kit := kit_agents().get(folder.name):  # What its folder says comes first.
        if from_kit.file.problem:
            raise ConfigError(from_kit.file.problem)
        given = {k: v for k, v in from_kit.settings().items() if k not in own.model_fields_set}
        own = own.model_copy(update=given)
    hosts = [home.agents / from_kit.host] if from_kit and from_kit.host else []
    own = _within_bounds_of(hosts[0] / "agent.yaml", own) if hosts else own
    inherited = Shared.model_fields.keys() - own.model_fields_set
    defaults = {key: getattr(config(), key) for key in inherited}
    hears_strangers = own.mail or any(each.mail or each.webhook for each in own.schedules)
    if hears_strangers and _DISTRUST in inherited - config().model_fields_set:
        defaults[_DISTRUST] = True
    return Agent(
        id=folder.name,
        folder=folder,
        settings=own.model_copy(update=defaults | {"routes": own.routes or config().routes}),
        never_autonomous="autonomous" not in inherited and not own.autonomous,
        has_own_routes=bool(own.routes),
        instructions=read_text(instructions).strip() or (from_kit.file.body if from_kit else ""),
        soul=read_text(soul).strip(),
        kit_folders=(folder, *hosts, home.root),
    )


def _within_bounds_of(hosts_file: Path, own: AgentSettings) -> AgentSettings:
    """An agent in another's kit reads that one's skills and takes its tasks."""
    host = parse_settings(hosts_file, read_text(hosts_file))
    bounds = {
        "private": own.private or host.private,
        "shell_network": own.shell_network and host.shell_network,
        "routes": own.routes or (host.routes if host.private else []),
    }
    return own.model_copy(update=bounds)
