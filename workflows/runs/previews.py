"""What a call would change. Every card shows it, and an approval is for that change alone."""

from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from operator import eq
from pathlib import Path

from crew import agents, workspace
from crew.agents import Agent
from crew.base.errors import CrewError, ToolError
from crew.base.files import digest, fingerprint
from crew.base.home import home
from crew.db.tables import Call, Run
from crew.text import diffs, in_english, t
from crew.tools.context import ToolContext
from crew.workspace.handover import Copy
from crew.workspace.reading import LARGEST_FILE, text_in
from workflows.seams import equipment_of, request_of


@dataclass(frozen=True)
class Preview:
    places: tuple[Path, ...] = ()  # The workspace, and where the call's paths really lead.
    name: str = ""  # The file that it would write, if its tool can say.
    before: bytes | None = b""  # None if it is too large to read.
    after: bytes = b""
    obstacle: str | None = None  # Why it would fail just now.
    encoding: str = ""  # The file's, if the call names it.
    details: dict[str, str] = field(default_factory=dict)  # In place of its arguments.
    meaning: str = ""  # Their digest, which is the same in every language.

    @property
    def changes_nothing(self) -> bool:
        return bool(self.name and self.after) and self.before == self.after

    def diff(self, budget: int = diffs.BUDGET) -> tuple[str, ...]:
        """It has no lines if nothing changes, or if either side is not text."""
        before = None if self.before is None else as_text(self.before, self.encoding)
        after = as_text(self.after, self.encoding)
        return () if before is None or after is None else diffs.diff(before, after, budget)

    def warning(self) -> str:
        """For a card that has no diff."""
        if self.changes_nothing:
            return t("The file already holds exactly this.")
        size = self.places[1].stat().st_size if self.before is None else len(self.before)
        words = t(
            "This replaces an existing file of {n} bytes. No comparison is shown.", n=f"{size:,}"
        )
        return words if size else ""

    @property
    def mark(self) -> str:
        """Lines that the call leaves alone may change without changing this."""
        if self.details:
            change: object = self.meaning
        elif self.before is None:
            change = fingerprint(self.places[1]), digest(self.after.decode("latin-1"))
        else:
            change = _changed_lines(self.before, self.after)
        return digest([list(map(_place, self.places[1:] or self.places)), change])[:16]


def context_of(call: Call, run: Run, agent: Agent) -> ToolContext:
    return ToolContext(agent, run, call.key, copy_in(call))


def copy_in(call: Call) -> Copy | None:
    """A provider fills the `extra` of a model's call, and a hook may put other content in."""
    is_one = call.caller_id and "copy" in call.extra
    is_one = is_one and call.extra["copy_of"] == digest(call.arguments.get("content"))
    return Copy(*call.extra["copy"]) if is_one else None


def of(call: Call) -> Preview:
    """As the files are now."""
    run, places = Run.load(call.run_id), tuple[Path, ...]()
    try:
        agent = agents.agent_in(run)
        tool, context = equipment_of(agent).tools.get(call.tool), context_of(call, run, agent)
        names = tool.paths_in(call.arguments) if tool else []
        places = workspace.root_of(agent), *(workspace.resolve(agent, name) for name in names)
        if tool and tool.describe:
            describe = partial(tool.describe, **tool.signature.bind(context, call.arguments))
            return Preview(places, details=describe(), meaning=digest(in_english()(describe)()))
        if not (tool and tool.preview and names):
            request = request_of(call.tool)
            return Preview((*places, *(request.places(call.arguments) if request else ())))
        after = tool.preview(**tool.signature.bind(context, call.arguments))
        encoding = str(call.arguments.get("encoding") or "")
        return Preview(places, names[0], _present(places[1]), after, encoding=encoding)
    except (ToolError, CrewError, OSError) as error:
        return Preview(places, obstacle=str(error))


def obstacle_to(call: Call) -> str | None:
    """Why its tool says that it is bound to fail."""
    run = Run.load(call.run_id)
    try:
        agent = agents.agent_in(run)
        if (tool := equipment_of(agent).tools.get(call.tool)) and tool.check:
            tool.check(**tool.signature.bind(context_of(call, run, agent), call.arguments))
    except (ToolError, CrewError, OSError) as error:
        return str(error)
    return None


def as_text(data: bytes, encoding: str = "") -> str | None:
    try:
        return text_in(data, "", encoding) if len(data) <= LARGEST_FILE else None
    except ToolError:
        return None


def _place(path: Path) -> str:
    """It is the same place in a home that has been moved or restored."""
    return str(path.relative_to(home.root) if path.is_relative_to(home.root) else path)


def _present(target: Path) -> bytes | None:
    if not target.is_file():
        return b""
    return target.read_bytes() if target.stat().st_size <= LARGEST_FILE else None


def _changed_lines(before: bytes, after: bytes) -> list[str]:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for _ in ("start", "end"):
        same = sum(takewhile(bool, map(eq, old, new)))
        old, new = old[same:][::-1], new[same:][::-1]
    return [b"".join(lines).decode("latin-1") for lines in (old, new)]
