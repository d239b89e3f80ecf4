"""Deleting an agent with all that goes with it, and bringing it back as it was."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from crew import agents
from crew.agents.kit_agents import kit_agents
from crew.base.errors import BadInput, ChangedMeanwhile, ConfigError, Conflict, NotFound
from crew.base.files import digest, make_folder, read_text, write_file
from crew.base.home import home
from crew.config.editor import with_changes
from crew.db.connection import transaction
from crew.db.tables import Run
from crew.flows import library
from crew.memory import store
from crew.text import t
from workflows.runs.queries import unfinished_runs
from workflows.schedules import shelving
from workflows.server.editing import Editable
from workflows.turn import controls

_TRASHED = re.compile(r"(?P<id>\w[\w-]*)-(?P<at>\d{8}-\d{6}-\d{6})")
_TIME = "%Y%m%d-%H%M%S-%f"
_CALLERS = ".delegated-by.json"  # In its folder while that is in the trash.


@dataclass(frozen=True)
class Deletion:
    agent_id: str
    runs: list[Run]
    schedules: list[str]
    callers: dict[str, int]  # The agents that name it in `delegates`, and at which place.
    flows: list[str]

    @property
    def lines(self) -> list[str]:
        return [
            t("Its folder moves to the trash, with its memory and its workspace. Its chats stay."),
            *(t("This turn is cancelled: {title}", title=run.title) for run in self.runs),
            *(t("This stops until it is restored: {what}", what=line) for line in self.schedules),
            *(t("{agent} can no longer delegate to it.", agent=each) for each in self.callers),
            *(t("The flow {name} cannot run without it.", name=name) for name in self.flows),
        ]

    @property
    def stamp(self) -> str:
        """Of what a restore would not bring back."""
        return digest([run.id for run in self.runs])[:16]


@dataclass(frozen=True)
class Deleted:
    folder: Path
    agent_id: str
    at: float


def plan(agent_id: str) -> Deletion:
    if agent_id not in agents.agent_ids():
        raise NotFound(t("There is no agent {agent} any more.", agent=agent_id[:70]))
    if agent_id == agents.MASTER:
        raise BadInput(t("master always exists, so it cannot be deleted."))
    if from_kit := kit_agents().get(agent_id):
        raise BadInput(
            t("This agent comes from {path}. Remove that file.", path=from_kit.file.path)
        )
    named = {each: _delegates_of(each) or [] for each in agents.agent_ids() if each != agent_id}
    return Deletion(
        agent_id,
        [run for run in unfinished_runs() if agent_id in (run.agent, run.root.agent)],
        shelving.describe(agent_id),
        {each: names.index(agent_id) for each, names in named.items() if agent_id in names},
        _flows_naming(agent_id),
    )


def delete(agent_id: str, stamp: str | None) -> Path:
    """It cancels only the turns that the owner was shown. Returns where the folder went."""
    folder, trashed = home.agents / agent_id, home.trash / f"{agent_id}-{datetime.now():{_TIME}}"
    with transaction():
        deletion = plan(agent_id)
        if deletion.runs and stamp != deletion.stamp:
            busy = {"id": agent_id, "run": deletion.runs[-1].ref}
            raise ChangedMeanwhile(
                t("{id} is at work on run {run}. Cancel that first, or look again.", **busy)
            )
        for run in deletion.runs:
            # A job that it started has no one left to report to.
            controls.cancel(
                run.ref, "parent" if run.parent_id and run.root.agent == agent_id else "owner"
            )
        shelving.shelve(agent_id)
        write_file(folder / _CALLERS, json.dumps(deletion.callers).encode())
        make_folder(home.trash)
        with store.writing():
            folder.rename(trashed)
    for caller in deletion.callers:
        _set_delegates(caller, [each for each in _delegates_of(caller) or () if each != agent_id])
    return trashed


def deleted() -> list[Deleted]:
    """The latest first."""
    folders = home.trash.iterdir() if home.trash.is_dir() else ()
    found = [
        Deleted(folder, name["id"], datetime.strptime(name["at"], _TIME).timestamp())
        for folder in folders
        if (name := _TRASHED.fullmatch(folder.name)) and name["id"] != "before-restore"
    ]
    return sorted(found, key=lambda each: -each.at)


def restore(name: str) -> str:
    """By its folder's name, or the latest by its id. If it is cut short, doing it again is safe."""
    found = next((each for each in deleted() if name in (each.folder.name, each.agent_id)), None)
    if found is None:
        raise NotFound(t("The trash holds no agent called {id}.", id=name[:80]))
    agent_id = found.agent_id
    if agent_id.lower() in map(str.lower, agents.agent_ids()):
        raise Conflict(
            t("There is another agent called {id} now. Delete that one first.", id=agent_id)
        )
    for caller, place in json.loads(read_text(found.folder / _CALLERS) or "{}").items():
        if (names := _delegates_of(caller)) is not None and agent_id not in names:
            _set_delegates(caller, [*names[:place], agent_id, *names[place:]])
    make_folder(home.agents)
    folder = found.folder.rename(home.agents / agent_id)
    (folder / _CALLERS).unlink(missing_ok=True)
    shelving.bring_back(agent_id)
    return agent_id


def _delegates_of(agent_id: str) -> list[str] | None:
    """As its own file has them."""
    path = home.agents / agent_id / "agent.yaml"
    with suppress(ConfigError):
        return agents.parse_settings(path, read_text(path)).delegates
    return None


def _set_delegates(agent_id: str, names: list[str]) -> None:
    file = Editable(home.agents / agent_id / "agent.yaml")
    text, version = file.read()
    file.write(with_changes(text, {"delegates": names}), version)


def _flows_naming(agent_id: str) -> list[str]:
    readable = (flow for flow in library.listing().values() if not isinstance(flow, str))
    return [f.name for f in readable if any(w.agent == agent_id for w in f.definition.workers())]
