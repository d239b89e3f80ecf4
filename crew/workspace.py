"""Which paths an agent's file tools may touch."""

import os
import re
from pathlib import Path

from crew.agents import Agent
from crew.home import home
from crew.tools.base import ToolError

# A code block matches too, with no path, so that a FILE line inside one stays as it is.
_FILE_LINE = re.compile(
    r"^```(?s:.*?)(?:^```|\Z)|^[ \t]*FILE:[ \t]*`?(?P<path>[^`\s][^`\n]{0,1000}?)`?[ \t\r]*$",
    re.MULTILINE,
)

# Folders of the home whose contents Crew reads as settings, code or memory.
_RESERVED = re.compile(
    r"(tools|skills|flows|users|commands|trash|\..*)(/.*)?"
    r"|agents(/[^/]+(/(skills|memory|\..*)(/.*)?)?)?",
    re.IGNORECASE,
)


def root_of(agent: Agent) -> Path:
    return Path(os.path.realpath(agent.workspace))


def resolve(agent: Agent, path: str) -> Path:
    """The real location of a path that the model gave. Raises ToolError if it is off limits."""
    root = root_of(agent)
    try:
        target = Path(os.path.realpath(root / os.path.expanduser(path)))  # noqa: PTH111
    except ValueError:
        raise ToolError(f"{path!r} is not a valid path.") from None
    # realpath gives up at a loop of links, and leaves the links after it unresolved.
    if not target.is_relative_to(root) or os.path.realpath(target) != str(target):
        raise ToolError(f"'{path}' is outside the workspace. Use a path inside it.")
    if is_private(agent, root, target):
        raise ToolError(f"'{path}' is inside Crew's home folder, which tools may not touch.")
    return target


def is_private(agent: Agent, root: Path, target: Path) -> bool:
    """Whether a real path is a part of the home that is no workspace."""
    if root != home.root and root.is_relative_to(home.root):
        return bool(_RESERVED.fullmatch(root.relative_to(home.root).as_posix()))
    if target.is_relative_to(home.agents / agent.id / "workspace"):
        return False
    # By identity and not by name, since a disk that ignores case has many names for the home.
    identity = home.root.stat()
    return any(_is_same(folder, identity) for folder in (target, *target.parents))


def _is_same(path: Path, identity: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), identity)
    except OSError:
        return False


def files_named_in(reply: str) -> list[str]:
    """The paths on a reply's `FILE: path` lines."""
    return list(dict.fromkeys(filter(None, _FILE_LINE.findall(reply))))


def without_file_lines(reply: str) -> str:
    return _FILE_LINE.sub(lambda match: "" if match["path"] else match[0], reply).strip("\n")
