"""Where kits are, and reading their Markdown."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crew.base.errors import ConfigError
from crew.base.files import read_text
from crew.base.home import home
from crew.base.watching import following, listing, watch
from crew.config.reader import Document
from crew.text import frontmatter

KIT_NAMES = (".agents", ".claude")
DEEPEST = 3
LONGEST_DESCRIPTION = 1024


@dataclass(frozen=True)
class KitFile:
    path: Path
    fields: dict[str, Any]
    body: str
    problem: str | None = None

    def text(self, key: str) -> str:
        value = self.fields.get(key) or ""
        return " ".join((value if isinstance(value, str) else str(value)).split())

    def is_set(self, key: str, to: str = "true") -> bool:
        return self.text(key).lower() == to

    @property
    def description(self) -> str:
        first_line = self.body.lstrip("# ").partition("\n")[0]
        return (self.text("description") or first_line)[:LONGEST_DESCRIPTION]


def kits_in(*folders: Path) -> list[Path]:
    """The first one wins where two have something of the same name."""
    kits = (watch(folder / name) for folder in folders for name in KIT_NAMES)
    return list({kit.resolve(): kit for kit in kits if kit.is_dir()}.values())


def read_markdown(path: Path) -> KitFile:
    try:
        return KitFile(path, *frontmatter.split(read_text(watch(path))))
    except ConfigError as error:
        return KitFile(path, {}, "", str(error))


def markdown_under(folder: Path, depth: int = DEEPEST) -> list[KitFile]:
    found = []
    for path in listing(folder):
        if path.suffix.lower() == ".md" and path.is_file() and path.stem.lower() != "readme":
            found.append(read_markdown(path))
        elif depth and path.is_dir():
            found += markdown_under(path, depth - 1)
    return found


def is_in_a_workspace(path: Path) -> bool:
    """Whether a link leads to where some agent may write. What is there is never loaded."""
    real = watch(path).resolve()
    # Tools cannot touch the home from a workspace around it, nor from one of its own folders.
    is_guarded = real.is_relative_to(home.root)
    return any(
        real.is_relative_to(root) and (not is_guarded or _is_own_corner(root))
        for root in _workspaces()
    )


def _is_own_corner(root: Path) -> bool:
    own = (home.root, home.agents, home.tools, home.root / "skills")
    return root.is_relative_to(home.root) and root not in own and root.parent != home.agents


@following
def _workspaces() -> list[Path]:
    """Read here and not from the agents, which themselves may come from a kit."""
    found = []
    for folder in listing(home.agents):
        named = None
        with suppress(ConfigError):
            path = watch(folder / "agent.yaml")
            named = Document(path, read_text(path)).data.get("workspace")
        found.append((folder / Path(str(named or "workspace")).expanduser()).resolve())
    return found
