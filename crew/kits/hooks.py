"""A hook, and which tools it is for."""

import re
from dataclasses import dataclass
from pathlib import Path

from crew.agents.claude_names import claude_names, crew_names
from crew.config.mcp_names import as_pattern, prefix_of
from crew.kits.hook_conditions import SEARCH, Condition
from crew.text import t

BEFORE, AFTER = "PreToolUse", "PostToolUse"
_NAMES = re.compile(r"[\w|, -]+")


@dataclass(frozen=True)
class Hook:
    event: str
    folder: Path  # Where it runs: beside its kit, and never in a workspace.
    matcher: str = ""
    condition: Condition = Condition()  # noqa: RUF009
    command: str = ""
    args: tuple[str, ...] | None = None  # With these, even none, no shell reads the command.
    timeout: float = 0
    may_allow: bool = True
    on_failure: str = "ask"
    problem: str | None = None  # It is not understood, so it stands for whatever was meant.

    @property
    def guards_searched_files(self) -> bool:
        """Whether a search concerns it because that reads files."""
        return "Read" in (self.name_for(SEARCH), self.condition.name)

    def name_for(self, tool: str) -> str | None:
        """The name by which it knows this tool, if it matches. Claude Code's comes first."""
        names = (*claude_names(tool), tool) if self.condition.is_about(tool) else ()
        matched = list(filter(self._matches, names))
        is_named = self.condition.name == "Read" and "Read" in matched  # A search has two names.
        return "Read" if is_named else next(iter(matched), None)

    def _matches(self, name: str) -> bool:
        # Crew shortens long names of MCP servers and tools, which the owner writes in full.
        if _NAMES.fullmatch(self.matcher):
            listed = re.split(r"[|, ]+", self.matcher)
            return name.lower() in (as_pattern(each).lower() for each in listed)
        shortened = re.sub(r"mcp__([\w-]+?)__", lambda server: prefix_of(server[1]), self.matcher)
        return bool(re.search(shortened, name))


def parse_matcher(written: object) -> str:
    """Raises ValueError for one that could only be a mistake."""
    if not isinstance(written, str | None):
        raise ValueError(t('write it as text, such as "Edit|Write"'))
    matcher = " ".join((written or "").split()).lstrip("*")
    try:
        pattern = re.compile(matcher)
    except (re.error, OverflowError) as error:
        raise ValueError(
            t('it is no regular expression ({error}). Write "Edit|Write"', error=error)
        ) from None
    called = (name for name in re.findall(r"(\w+)\\?\(", matcher) if crew_names(name) != [name])
    if not all(map(pattern.search, called)) or re.search("==|&&", matcher):
        raise ValueError(
            t('it sees only a tool\'s name. Give the hook "if": "Bash(git *)" for more')
        )
    return matcher
