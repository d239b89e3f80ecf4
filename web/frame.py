"""What surrounds every page: the chats, the counts of what needs the owner, and any problems."""

from functools import cached_property

from crew.base import clock
from crew.check import check_home
from crew.db.connection import rows
from crew.db.tables import Approval, Conversation, MemoryProposal, Run
from tasks import inspection
from workflows import approvals
from workflows.flows.progress import HUMAN_REVIEW
from workflows.telegram.polling import health as telegram

CONVERSATIONS_IN_SIDEBAR = 25


class Frame:
    def __init__(self, section: str = "", path: str = "") -> None:
        self.section, self.path = section, path

    @cached_property
    def approvals(self) -> int:
        return Approval.count(approvals.PENDING, clock.now())

    @cached_property
    def proposals(self) -> int:
        return MemoryProposal.count("status = 'pending'")

    @cached_property
    def reviews(self) -> int:
        return Run.count("status = 'halted' AND reason = ?", HUMAN_REVIEW)

    @cached_property
    def stuck(self) -> int:
        return inspection.stuck_count()

    @cached_property
    def conversations(self) -> list[Conversation]:
        listed = "delegated = 0 AND coalesce(archived_at, 0) < active_at"
        return Conversation.where(
            f"{listed} ORDER BY active_at DESC LIMIT ?", CONVERSATIONS_IN_SIDEBAR
        )

    @property
    def has_news(self) -> bool:
        return any(each.unseen_id for each in self.conversations)

    @property
    def title_prefix(self) -> str:
        return (f"({self.approvals}) " if self.approvals else "") + ("• " if self.has_news else "")

    @cached_property
    def busy(self) -> dict[int, str]:
        """By conversation, for the latest turns and jobs: running, or waiting for the owner."""
        latest = (
            "status = 'running' AND (parent_id IS NULL OR background) ORDER BY id DESC LIMIT 30"
        )
        roots = [run.root for run in Run.where(latest)]
        asking = "status = 'waiting' AND kind = 'approval_wait' AND scope IN"
        ids = ", ".join(str(run.id) for run in roots)
        waiting = {scope for (scope,) in rows(f"SELECT scope FROM step WHERE {asking} ({ids})")}
        return {run.conversation_id: "running" for run in roots} | {
            run.conversation_id: "waiting" for run in roots if run.id in waiting
        }

    @property
    def problems(self) -> list[str]:
        """An outage of Telegram is left to its own page, which also shows the other faults."""
        needs_owner = telegram.fault and telegram.kind != "down" and self.section != "connections"
        return check_home().errors + ([str(telegram.fault)] if needs_owner else [])
