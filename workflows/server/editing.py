"""Changing the home's files from the page: validated first, and never over someone else's edit."""

import hashlib
import threading
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from crew import agents
from crew.base.errors import BadInput, ChangedMeanwhile, ConfigError, Conflict, NotFound, TooLarge
from crew.base.files import read_text, storable, write_file
from crew.base.home import home
from crew.base.secrets import redact
from crew.config.editor import with_changes
from crew.config.settings import parse_config
from crew.text import t, visible
from workflows.server.check import unknown_names

LARGEST_FILE = 200_000
_saving = threading.Lock()


@dataclass(frozen=True)
class Editable:
    path: Path

    @classmethod
    def of_agent(cls, agent_id: str, name: str) -> "Editable":
        if agent_id not in agents.agent_ids() or name not in agents.FILES:
            raise NotFound(t("There is no such page."))
        return cls(home.agents / agent_id / name)

    def read(self) -> tuple[str, str]:
        """The text, and the version to give back with an edit of it."""
        version = self.version()  # First, so that an edit between the two reads is a conflict.
        return read_text(self.path), version

    def is_locked(self) -> bool:
        return is_masked(read_text(self.path))

    def save(self, text: str, version: str) -> None:
        if len(text) > LARGEST_FILE:
            raise TooLarge(t("The page saves at most {n} characters.", n=f"{LARGEST_FILE:,}"))
        self._validate(text)
        self.write(text, version)

    def write(self, text: str, version: str) -> None:
        with _saving:
            self._require(version)
            had_crlf = b"\r\n" in self._bytes()
            write_file(
                self.path, storable(text).replace("\n", "\r\n" if had_crlf else "\n").encode()
            )

    def set_routes(self, routes: list[str], version: str) -> None:
        self._require(version)
        text = read_text(self.path)
        self._validate(text)
        self.save(with_changes(text, {"routes": routes}), version)

    def _require(self, version: str) -> None:
        if version != self.version() or not self._has_a_place():
            raise changed_since_opened(self.path)

    def _has_a_place(self) -> bool:
        """A write would bring back an agent that has been deleted meanwhile."""
        return self.path.parent.parent != home.agents or self.path.parent.name in agents.agent_ids()

    def _validate(self, text: str) -> None:
        if self.path == home.config:
            parse_config(text)
        elif self.path.name == "agent.yaml" and (
            problems := unknown_names(self.path, agents.parse_settings(self.path, text))
        ):
            raise ConfigError("\n".join(problems))

    def _bytes(self) -> bytes:
        return self.path.read_bytes() if self.path.is_file() else b""

    def version(self) -> str:
        return hashlib.sha256(self._bytes()).hexdigest()[:16]


def as_shown(text: str) -> str:
    return visible(redact(text))


def is_masked(text: str) -> bool:
    """The page shows a stand-in for a secret or a control character, and would save that."""
    return as_shown(text) != text


def not_shown_whole() -> BadInput:
    return BadInput(
        t(
            "This file holds a secret or control characters, which the page does not show. "
            "Change it in a text editor."
        )
    )


def changed_since_opened(path: Path) -> ChangedMeanwhile:
    return ChangedMeanwhile(
        t(
            "{name} has changed since you opened it, so nothing was saved. "
            "Copy your text, reload, and make the change again.",
            name=path.name,
        )
    )


def add_agent(name: str, description: str) -> str:
    """Returns the new agent's id, which is its name in the form of a folder's."""
    name = " ".join(unicodedata.normalize("NFC", storable(name)).split())
    agent_id = name.lower().replace(" ", "-")
    if not agents.AGENT_ID.fullmatch(agent_id):
        raise BadInput(t("Name an agent with up to 64 letters, digits, spaces, - and _."))
    settings = {"name": name, "description": " ".join(storable(description).split())[:500]}
    with _saving:
        if agent_id in map(str.lower, agents.agent_ids()):
            raise Conflict(t("There is already an agent called {id}.", id=agent_id))
        write_file(home.agents / agent_id / "agent.yaml", with_changes("", settings).encode())
    return agent_id
