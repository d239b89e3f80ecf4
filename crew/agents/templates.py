"""Ready-made agents, which are copied into the home and then belong to the owner."""

import secrets
import shutil
from functools import cache
from pathlib import Path

from crew.agents.loading import AGENT_ID, FILES, agent_ids, parse_settings
from crew.base.errors import BadInput, Conflict, NotFound, suggest
from crew.base.files import read_text, write_file
from crew.base.home import home
from crew.config.editor import with_changes
from crew.config.schema import AgentSettings
from crew.text import t, translated

FOLDER = Path(__file__).parent / "ready_made"


@cache
def available() -> dict[str, AgentSettings]:
    paths = sorted(FOLDER.glob("*/agent.yaml"))
    return {path.parent.name: parse_settings(path, read_text(path)) for path in paths}


def install(name: str, agent_id: str | None = None) -> str:
    """Returns the agent's id. Its folder appears whole or not at all."""
    name = "-".join(name.lower().replace("_", " ").split())
    if name not in available():
        raise NotFound(
            t(
                "There is no template '{name}'. {hint}",
                name=name[:40],
                hint=suggest(name[:40], available()),
            )
        )
    if not AGENT_ID.fullmatch(agent_id := agent_id or name):
        raise BadInput(t("An agent's id has up to 64 letters, digits, - and _."))
    taken = Conflict(t("There is already an agent called {id}.", id=agent_id))
    if agent_id.lower() in map(str.lower, agent_ids()):
        raise taken
    draft = home.agents / f".new-{secrets.token_hex(4)}"
    try:
        for file in FILES:
            write_file(draft / file, (FOLDER / name / file).read_bytes())
        _translate(draft / "agent.yaml", available()[name])
        draft.rename(home.agents / agent_id)  # This fails if anything is there already.
    except OSError:
        if (home.agents / agent_id).exists():
            raise taken from None
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return agent_id


def _translate(path: Path, settings: AgentSettings) -> None:
    """The copy is named and described as the page offered it."""
    shown = {"name": settings.name or "", "description": settings.description or ""}
    if changes := {key: own for key, text in shown.items() if (own := translated(text)) != text}:
        write_file(path, with_changes(read_text(path), changes).encode())
