"""An agent is a folder of text. It is read again whenever one of its files changes."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from crew.config.reader import Document
from crew.config.schema import AgentSettings, Shared
from crew.config.settings import config
from crew.db.tables import Run
from crew.errors import ConfigError, NotFound, suggest
from crew.files import Reloading, read_text
from crew.home import home

MASTER = "master"
AGENT_ID = re.compile(r"\w[\w-]{0,63}")
FILES = ("agent.yaml", "AGENTS.md", "SOUL.md")


@dataclass(frozen=True)
class Agent:
    id: str
    folder: Path
    settings: AgentSettings  # With config.yaml's defaults filled in.
    never_autonomous: bool  # Its own file says so, which even a parent cannot override.
    has_own_routes: bool
    instructions: str
    soul: str

    @property
    def name(self) -> str:
        return self.settings.name or self.id

    @property
    def workspace(self) -> Path:
        return self.folder / Path(self.settings.workspace or "workspace").expanduser()

    def working_in(self, folder: str | None) -> "Agent":
        moved = self.settings.model_copy(update={"workspace": folder}) if folder else self.settings
        return replace(self, settings=moved)

    def limited_to(self, tools: list[str]) -> "Agent":
        held = self.settings.tools
        kept = [name for name in tools if held is None or name in held]
        return replace(self, settings=self.settings.model_copy(update={"tools": kept}))

    @property
    def delegates(self) -> list[str]:
        if self.settings.delegates is not None:
            return self.settings.delegates
        return agent_ids() if self.id == MASTER else []


def agent_folders() -> list[Path]:
    found = home.agents.iterdir() if home.agents.is_dir() else ()
    return sorted(path for path in found if path.is_dir() and not path.name.startswith("."))


def agent_ids() -> list[str]:
    names = (folder.name for folder in agent_folders())
    return [MASTER, *(name for name in names if name != MASTER and AGENT_ID.fullmatch(name))]


def agent(agent_id: str) -> Agent:
    folder = home.agents / agent_id
    if agent_id != MASTER and not (AGENT_ID.fullmatch(agent_id) and folder.is_dir()):
        raise NotFound(
            f"There is no agent '{agent_id[:70]}' in {home.agents}. "
            + suggest(agent_id[:70], agent_ids())
        )
    return _source(folder).get(depends_on=config())


def agent_in(run: Run) -> Agent:
    """The run's agent, in the run's own folder and with only its contract's tools, if any."""
    found = agent(run.agent).working_in(run.folder)
    return found.limited_to(run.contract["tools"]) if run.contract else found


def agent_problem(agent_id: str) -> str | None:
    with suppress(ConfigError, NotFound):
        agent(agent_id)
    return _source(home.agents / agent_id).problem


def parse_settings(path: Path, text: str) -> AgentSettings:
    return Document(path, text).check(AgentSettings, providers=config().providers)


@cache
def _source(folder: Path) -> Reloading[Agent]:
    return Reloading(partial(_load, folder), *(folder / name for name in FILES))


def _load(folder: Path) -> Agent:
    settings, instructions, soul = (folder / name for name in FILES)
    if (misnamed := settings.with_suffix(".yml")).exists() and not settings.exists():
        raise ConfigError(f"{misnamed} is not read. Rename it to agent.yaml.")
    own = parse_settings(settings, read_text(settings))
    inherited = Shared.model_fields.keys() - own.model_fields_set
    defaults = {key: getattr(config(), key) for key in inherited}
    return Agent(
        id=folder.name,
        folder=folder,
        settings=own.model_copy(update=defaults | {"routes": own.routes or config().routes}),
        never_autonomous="autonomous" not in inherited and not own.autonomous,
        has_own_routes=bool(own.routes),
        instructions=read_text(instructions).strip(),
        soul=read_text(soul).strip(),
    )
