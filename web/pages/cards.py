"""What an approval card shows: who asks, for what, and exactly what would happen."""

from dataclasses import dataclass

from crew import agents, workspace
from crew.base import clock
from crew.base.errors import CrewError, ToolError
from crew.base.secrets import redact
from crew.db.enums import ApprovalCause
from crew.db.tables import Approval, Call, Run
from crew.text.diffs import diff
from crew.tools.builtin.files import edited
from crew.workspace.reading import text_of
from workflows.runs.explain import call_subject
from workflows.views import arguments_of, what_always_allows, who_asks, why_it_asks


class ApprovalCard:
    def __init__(self, approval: Approval) -> None:
        self.approval = approval
        self.call = Call.load(approval.call_id)
        self.run = Run.load(approval.run_id)
        self.root = self.run.root
        self.is_question = approval.is_question
        self.title = who_asks(approval, self.call, self.run.agent)
        self.why = why_it_asks(approval, self.call)
        self.always = what_always_allows(self.call) if approval.cause == ApprovalCause.TOOL else ""
        self.seconds_left = approval.expires_at - clock.now()

    @property
    def subject(self) -> str:
        return call_subject(self.call, 120)

    @property
    def arguments(self) -> list[tuple[str, str]]:
        return arguments_of(self.call.arguments)

    @property
    def change(self) -> "Change":
        """What a file tool would do to the file as it is now."""
        given, size = self.call.arguments, None
        if self.call.tool not in ("workspace_write", "workspace_edit"):
            return Change()
        try:
            target = workspace.resolve(agents.agent_in(self.run), given["path"])
            size = target.stat().st_size if target.is_file() and "content" in given else None
            before = text_of(target, given["path"]) if target.exists() else ""
            after = given["content"] if "content" in given else edited(before, **given)
        except (ToolError, CrewError, OSError):
            return Change(replaces_bytes=size)
        return Change(diff(redact(before), redact(after)), size)


@dataclass(frozen=True)
class Change:
    diff: tuple[str, ...] = ()  # Empty if they cannot be compared.
    replaces_bytes: int | None = None
