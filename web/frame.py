"""What surrounds every page: the chats, the counts of what needs the owner, and any problems."""

from functools import cached_property
from itertools import islice

from crew.db.tables import Conversation
from tasks import inspection
from workflows.flows.views import count_in_review
from workflows.memory import proposals
from workflows.runs import approvals
from workflows.seams import engine
from workflows.server.check import check_home
from workflows.telegram.polling import Health
from workflows.views import chats, listings

CONVERSATIONS_IN_SIDEBAR = 25
MOST_COUNTED = 99


class Frame:
    def __init__(self, section: str = "", path: str = "") -> None:
        self.section, self.path = section, path

    @cached_property
    def approvals(self) -> int:
        return approvals.pending_count()

    @cached_property
    def proposals(self) -> int:
        return int(proposals.pending_count())

    @cached_property
    def reviews(self) -> int:
        return int(count_in_review())

    @cached_property
    def stuck(self) -> int:
        """With halted turns. A flow that waits for a review is counted under Flows."""
        halted = islice(listings.halted(), MOST_COUNTED)
        return inspection.stuck_count() + sum(run.reason != "human_review" for run, _ in halted)

    @cached_property
    def conversations(self) -> list[Conversation]:
        """The latest, and any older ones that have news."""
        latest = chats.open_chats(CONVERSATIONS_IN_SIDEBAR)
        unseen = chats.unseen_chats(CONVERSATIONS_IN_SIDEBAR)
        return latest + [each for each in unseen if each not in latest]

    @property
    def has_news(self) -> bool:
        return any(each.unseen_id for each in self.conversations)

    @property
    def title_prefix(self) -> str:
        return (f"({self.approvals}) " if self.approvals else "") + ("• " if self.has_news else "")

    @cached_property
    def busy(self) -> dict[int, str]:
        return chats.busy_chats()

    @property
    def problems(self) -> list[str]:
        """An outage of Telegram is left to its own page, which also shows the other faults."""
        telegram = engine().state(Health)
        needs_owner = telegram.fault and telegram.kind != "down" and self.section != "connections"
        return check_home().errors + ([str(telegram.fault)] if needs_owner else [])
