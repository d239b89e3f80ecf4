"""Every place that holds a text, in words for the owner."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from crew import agents, workspace
from crew.base.home import home
from crew.base.secrets import redact
from crew.db.tables import Call, Conversation, Message, Run
from crew.erasing import files, rows
from crew.erasing.wanted import Wanted
from crew.memory import notes, store
from crew.memory.search import search
from crew.text import excerpt, t
from crew.text.folding import as_phrase, terms_in
from workflows.erasing import undo_history
from workflows.memory.finding import was_private


@dataclass(frozen=True)
class Places:
    erased: list[str]
    left: list[str]  # Files of the owner's.
    alike: list[str]  # Such as the same name with accents.

    def in_words(self, most: int = 200) -> str:
        parts = [_listing(t("It will be erased from:"), self.erased, most)]
        parts += [_listing(t("It stays in these files of yours:"), self.left, most)]
        parts += [_listing(t("These are spelt differently, and stay:"), self.alike, most)]
        return "\n".join(filter(None, [*parts, beyond_reach() if self.erased else ""]))


def beyond_reach() -> str:
    return t("Crew cannot reach backups, your model's provider or Telegram. This cannot be undone.")


def places_of(wanted: Wanted, hides_private: bool = False) -> Places:
    """A card may go to Telegram, so what a private agent holds is only counted there."""
    hidden = {each for each in agents.agent_ids() if hides_private and agents.may_be_private(each)}
    erased, others, private = list[str](), Counter[str](), t("what private agents hold")
    for path in files.own_holding(wanted):
        if (name := store.name_of(path)).startswith(".history/"):
            others[t("earlier versions of memory")] += 1
        elif hides_private and _is_of(hidden, path):
            others[private] += 1
        elif path.suffix == ".md":
            lines = redact(notes.without_marks(store.read(path))).splitlines()
            erased += [f"{name}: {wanted.around(e)}" for e in lines if wanted.is_in(e)] or [name]
        else:
            erased.append(name)
    chats = Counter[int]()
    for table, row_id in rows.holding(wanted):
        if table in ("message", "call"):
            chats[(Message if table == "message" else Call).value("conversation_id", row_id)] += 1
        else:
            others[_kind_of(table)] += 1
    for chat, count in chats.items():
        if hides_private and Run.select().where(Run.conversation_id == chat, Run.private).exists():
            others[private] += 1
            continue
        title = redact(excerpt(Conversation.value("title", chat), 60))
        erased.append(
            t(
                "Chat {id}, “{title}”: {n} of its messages and calls",
                id=f"c{chat}",
                title=title,
                n=count,
            )
        )
    others[t("copies of files for undo")] += len(undo_history.holding(wanted))
    left = [e for e in left_behind(wanted) if not (hides_private and _is_of(hidden, Path(e)))]
    counts = [f"{kind}: {n}" for kind, n in others.items() if n]
    return Places(erased + counts, left, _alike(wanted, {*agents.agent_ids()} - hidden))


def _is_of(agent_ids: set[str], path: Path) -> bool:
    """A deleted agent may have been private too."""
    folders = [home.trash, *(home.agents / each for each in agent_ids)]
    return any(map(path.is_relative_to, folders))


def _alike(wanted: Wanted, agent_ids: set[str]) -> list[str]:
    words = as_phrase(terms_in(wanted.text))
    return [
        f"{hit.source}: {excerpt(hit.text.lstrip('-* '), 120)}"
        for hit in search(wanted.text, sorted(agent_ids), 50, seconds=1)
        if words in as_phrase(terms_in(wanted.out_of(hit.text))) and not was_private(hit)
    ]


def left_behind(wanted: Wanted) -> list[str]:
    found, is_whole = files.owners_holding(wanted, _workspaces())
    return [
        *map(str, found),
        *([] if is_whole else [t("There was no time to look at every file.")]),
    ]


def _workspaces() -> list[Path]:
    found = [*home.agents.glob("*/workspace"), *home.trash.glob("*/workspace")]
    found += map(workspace.root_of, agents.all_readable())
    found += map(Path, Run.select(Run.folder).where(Run.folder.is_null(False)).distinct().scalars())
    return list(dict.fromkeys(found))


def _kind_of(table: str) -> str:
    return {
        "schedule": t("schedules, which are then paused"),
        "canvas_version": t("versions of canvases"),
        "memory_proposal": t("proposals"),
        "context_marks": t("what chats keep for the model"),
        "output": t("long results"),
        "script_store": t("what scripts have stored"),
        "snapshot": t("scripts that wait, which may then fail"),
    }.get(table, t("titles and records of runs"))


def _listing(heading: str, lines: list[str], most: int) -> str:
    more = [t("and {n} more", n=len(lines) - most)] if lines[most:] else []
    return "\n".join([heading, *(f"- {line}" for line in [*lines[:most], *more])]) if lines else ""
