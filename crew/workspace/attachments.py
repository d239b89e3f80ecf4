"""Files that travel with a message: saved to the workspace's inbox, and named on `FILE:` lines."""

import re
import threading
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crew import agents
from crew.agents import Agent
from crew.base.errors import BadInput, CrewError, NotFound, ToolError
from crew.base.files import storable, write_file
from crew.text import first_bytes, t
from crew.workspace.file_lines import files_named_in
from crew.workspace.handover import can_hold, names_for
from crew.workspace.paths import resolve, root_of
from crew.workspace.reading import require_file

LARGEST_UPLOAD = 20 * 1024 * 1024
_saving = threading.Lock()

# By content and not by name, so that nothing which can hold a script counts as an image.
_IMAGES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}


@dataclass(frozen=True)
class Attachment:
    path: Path
    size: int
    image_type: str | None


def find(agent_id: str, name: str, folder: str | None = None) -> Attachment:
    """A file of this agent's workspace, or of the folder that stands for that, and nowhere else."""
    try:
        if found := _at(resolve(agents.agent(agent_id).working_in(folder), name)):
            return found
    except (ToolError, CrewError, OSError):
        pass
    raise NotFound(
        t("{name} is not a file in the workspace of {agent}.", name=name, agent=agent_id)
    )


def as_sent(agent_id: str, name: str, folder: str | None = None) -> Attachment:
    """What the owner attached, whatever the agent has done to it since."""
    with suppress(CrewError, OSError):
        if is_attached(name) and (found := _at(_original(agents.agent(agent_id), name))):
            return found
    return find(agent_id, name, folder)  # Format 1 kept no originals.


def is_attached(name: str) -> bool:
    """Whether `save` could have given this path."""
    return bool(re.fullmatch(r"inbox/[^/.\0][^/\0]*", name))


def _at(path: Path) -> Attachment | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return Attachment(path, path.stat().st_size, image_type_of(file.read(12)))


def _original(agent: Agent, name: str) -> Path:
    return agent.folder / ".attachments" / Path(name).name


def image_type_of(data: bytes) -> str | None:
    return next((kind for magic, kind in _IMAGES.items() if re.match(magic, data)), None)


def save(agent: Agent, name: str, data: bytes) -> str:
    """Saves without replacing anything, and returns the path inside the workspace."""
    try:
        with _saving:
            for path in names_for(f"inbox/{safe_name(name)}"):
                places = _original(agent, path), resolve(agent, path)
                if all(can_hold(each, data) for each in places):
                    break
            for each in places:
                write_file(each, data)
        return path
    except (ToolError, OSError) as error:
        raise BadInput(t("The file could not be saved: {error}", error=error)) from None


def attach(agent: Agent, file: Path) -> str:
    """A file of this machine. One that is in the workspace already is only named."""
    require_attachable(file)
    with suppress(ToolError):
        name = str(resolve(agent, str(file.absolute())).relative_to(root_of(agent)))
        if files_named_in(f"FILE: {name}") == [storable(name)]:
            return name
    return save(agent, file.name, file.read_bytes())


def require_attachable(file: Path) -> None:
    try:
        require_file(file, str(file), LARGEST_UPLOAD)
    except ToolError:
        most = LARGEST_UPLOAD // 2**20
        raise BadInput(
            t(
                "{file} cannot be attached. Name a file of up to {most} MB that exists.",
                file=file,
                most=most,
            )
        ) from None


def safe_name(name: str) -> str:
    base = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    kept = (c if c in ".-" or unicodedata.category(c)[0] in "LMN" else " " for c in base)
    path = Path("_".join("".join(kept).split()).lstrip("._-") or "file")
    return first_bytes(path.stem, 120) + path.suffix[:12]
