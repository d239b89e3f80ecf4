"""The home folder: where each thing lives. A process has one."""

import os
from pathlib import Path

from crew.base.errors import ConfigError


class Home:
    def __init__(self) -> None:
        self.root = Path(os.environ.get("CREW_HOME") or "~/.crew").expanduser().resolve()

    def open(self, path: Path | None = None) -> None:
        """Creates the home on first use. A path takes the place of $CREW_HOME."""
        self.root = (path or self.root).resolve()
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise ConfigError(
                f"{self.root} cannot be Crew's home: {error.strerror}. "
                "Set CREW_HOME to a folder that you can write to."
            ) from None

    @property
    def config(self) -> Path:
        return self.root / "config.yaml"

    @property
    def env(self) -> Path:
        return self.root / "env"

    @property
    def token(self) -> Path:
        return self.root / "token"

    @property
    def database(self) -> Path:
        return self.root / "crew.db"

    @property
    def lock(self) -> Path:
        return self.root / "lock"

    @property
    def agents(self) -> Path:
        return self.root / "agents"

    @property
    def tools(self) -> Path:
        return self.root / "tools"

    @property
    def flows(self) -> Path:
        return self.root / "flows"

    @property
    def scripts(self) -> Path:
        return self.root / "scripts"

    @property
    def tokens(self) -> Path:
        return self.root / "tokens.json"

    @property
    def sign_ins(self) -> Path:
        return self.root / ".sign-ins"

    @property
    def owner(self) -> Path:
        return self.root / "users" / "owner"

    @property
    def history(self) -> Path:
        return self.root / ".history"

    @property
    def logouts(self) -> Path:
        return self.root / "logouts"

    @property
    def trash(self) -> Path:
        return self.root / "trash"

    @property
    def undo(self) -> Path:
        return self.root / ".undo"

    @property
    def copies(self) -> Path:
        return self.root / "copies"

    @property
    def commands(self) -> Path:
        return self.root / "commands"


home = Home()
