"""What an approval card shows: who asks, for what, and exactly what would happen."""

import difflib
from functools import lru_cache

from crew import agents, clock, workspace
from crew.db.tables import Approval, Call, Run
from crew.errors import CrewError
from crew.tools.base import ToolError
from crew.tools.files import edited, text_of
from workflows.explain import call_subject
from workflows.views import arguments_of, why_it_asks

MOST_LINES_COMPARED = 3000
_LINE_KINDS = {"+": "added", "-": "removed", "@": "place", " ": "same"}


class ApprovalCard:
    def __init__(self, approval: Approval) -> None:
        self.approval = approval
        self.call = Call.load(approval.call_id)
        self.run = Run.load(approval.run_id)
        self.root = self.run.root
        self.is_question = approval.cause == "question"
        self.why = why_it_asks(approval, self.call)
        self.seconds_left = approval.expires_at - clock.now()

    @property
    def subject(self) -> str:
        return call_subject(self.call, 120)

    @property
    def arguments(self) -> list[tuple[str, str]]:
        return arguments_of(self.call)

    @property
    def diff(self) -> tuple[tuple[str, str], ...]:
        """The change that a file tool would make to the file as it is now, as (kind, line)."""
        given = self.call.arguments
        if self.call.tool not in ("workspace_write", "workspace_edit"):
            return ()
        try:
            target = workspace.resolve(agents.agent(self.run.agent), given["path"])
            before = text_of(target, given["path"]) if target.exists() else ""
            after = given["content"] if "content" in given else edited(before, **given)
        except (ToolError, CrewError, OSError):
            return ()  # The arguments are shown instead.
        too_long = max(before.count("\n"), after.count("\n")) > MOST_LINES_COMPARED
        return () if too_long or len(before) + len(after) > 1_000_000 else _diff(before, after)


@lru_cache(maxsize=32)
def _diff(before: str, after: str) -> tuple[tuple[str, str], ...]:
    def lines(text: str) -> list[str]:
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []

    changes = list(difflib.unified_diff(lines(before), lines(after), lineterm=""))[2:]
    return tuple((_LINE_KINDS[line[0]], line) for line in changes)
