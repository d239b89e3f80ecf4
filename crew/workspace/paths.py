"""Which paths an agent's file tools may touch."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path
from unicodedata import normalize

from crew.agents import Agent
from crew.base.errors import ToolError
from crew.base.home import home
from crew.base.watching import looked_up_once
from crew.text import t

# Folders of the home whose contents Crew reads as settings, code or memory.
_RESERVED = re.compile(
    r"(tools|skills|flows|scripts|evals|users|commands|trash|\..*)(/.*)?"
    r"|agents(/[^/]+(/(skills|memory|\..*)(/.*)?)?)?",
    re.IGNORECASE,
)


_as_path = lru_cache(maxsize=256)(Path)  # A Path keeps its text and its hash once worked out.


def root_of(agent: Agent) -> Path:
    return _real(agent.workspace)


@looked_up_once
def _real(folder: Path) -> Path:
    return _as_path(os.path.realpath(folder))


def resolve(agent: Agent, path: str) -> Path:
    """The real location of a path that the model gave. Raises ToolError if it is off limits."""
    root = root_of(agent)
    # Otherwise whoever can make a link would choose the folder, and what a sandbox lets in.
    if agent.in_runs_folder and root != agent.workspace:
        raise ToolError(
            t(
                "A link leads {workspace} outside its place, to {root}. Remove it.",
                workspace=agent.workspace,
                root=root,
            )
        )
    try:
        path = path if path.isascii() else _as_saved(root, path)
        target = _without_links(root, path) or _through_links(root, path)
    except ValueError:
        raise ToolError(t("{path} is not a valid path.", path=f"{path!r}")) from None
    if is_crews_own(agent, root, target):
        raise ToolError(
            t("'{path}' is inside Crew's home folder, which tools may not touch.", path=path)
        )
    return target


def _as_saved(root: Path, path: str) -> str:
    """An accent has two spellings. macOS saves one, and people and models type the other."""
    folder, parts = Path("/") if path.startswith("/") else root, []
    for part in path.split("/"):
        saved = part
        if not (part.isascii() or os.path.lexists(folder / part)):
            with suppress(OSError):
                wanted, names = normalize("NFC", part), (each.name for each in folder.iterdir())
                saved = next((name for name in names if normalize("NFC", name) == wanted), part)
        folder /= saved
        parts.append(saved)
    return "/".join(parts)


def _without_links(root: Path, path: str) -> Path | None:
    """The usual case, which is quick: plain names, none of which is a link."""
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith(("/", "~")) or ".." in parts or "\0" in path:
        return None
    steps = accumulate(parts, "{}/{}".format, initial=str(root))
    return None if any(map(os.path.islink, islice(steps, 1, None))) else root.joinpath(*parts)


def _through_links(root: Path, path: str) -> Path:
    target = Path(os.path.realpath(root / os.path.expanduser(path)))  # noqa: PTH111
    # realpath gives up at a loop of links, and leaves the links after it unresolved.
    if not target.is_relative_to(root) or os.path.realpath(target) != str(target):
        raise ToolError(t("'{path}' is outside the workspace. Use a path inside it.", path=path))
    return target


def is_crews_own(agent: Agent, root: Path, target: Path) -> bool:
    """Whether a real path is a part of the home that is no workspace."""
    if (inside := _place_in(home.root, root)) is not None:
        return bool(_RESERVED.fullmatch(inside))
    if target.is_relative_to(home.agents / agent.id / "workspace"):
        return False
    # By identity and not by name, since a disk that ignores case has many names for the home.
    identity = home.root.stat()
    return any(_is_same(folder, identity) for folder in (target, *target.parents))


@lru_cache(maxsize=256)
def _place_in(top: Path, folder: Path) -> str | None:
    return folder.relative_to(top).as_posix() if top in folder.parents else None


def _is_same(path: Path, identity: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), identity)
    except OSError:
        return False
