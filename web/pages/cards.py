"""What an approval card shows: who asks, for what, and exactly what would happen."""

from functools import cached_property

from crew.base import clock
from crew.db.tables import Approval, Call, Run
from workflows.runs import approvals, previews
from workflows.views import (
    arguments_of,
    is_for_tool,
    trust_label,
    what_always_allows,
    what_trust_does,
    who_asks,
    why_it_asks,
)


class ApprovalCard:
    def __init__(self, approval: Approval) -> None:
        self.approval = approval
        self.call = Call.load(approval.call_id)
        self.run = Run.load(approval.run_id)
        self.root = self.run.root
        self.is_question = approval.is_question
        self.is_for_tool = is_for_tool(approval)
        self.title = who_asks(approval, self.call, self.run.agent)
        self.why = why_it_asks(approval, self.call)
        self.always = what_always_allows(approval, self.call)
        self.trust, self.what_trust_does = trust_label(approval), what_trust_does(approval)
        self.seconds_left = approval.expires_at - clock.now()

    @property
    def arguments(self) -> list[tuple[str, str]]:
        details = self.preview.details if self.approval.is_pending else {}
        return arguments_of(details or self.call.arguments)

    @cached_property
    def preview(self) -> previews.Preview:
        return previews.of(self.call)

    @property
    def stamp(self) -> str:
        return approvals.stamp_of(self.call, self.preview.mark)
