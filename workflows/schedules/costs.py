"""What schedules have spent, by the ledger."""

from datetime import datetime

from crew import schedules
from crew.config.settings import config
from crew.db.tables import Conversation, Run, Spend
from crew.schedules.tables import Schedule
from workflows.runs.queries import TREE_ID
from workflows.views.costs import Total, dearest_first, spent_in


def by_schedule(first_day: str, limit: int, skip: int) -> list[tuple[tuple[str, int], Total]]:
    """Each is its title and how often it has run since then."""
    root = Run.alias()
    spends = (
        Spend.select()
        .join(Run, on=Spend.run_id == Run.id)
        .join(root, on=root.id == TREE_ID)
        .join(Conversation, on=root.conversation_id == Conversation.id)
        .where(Conversation.series.is_null(False))
    )
    rows = dearest_first(spends, Conversation.series, first_day, limit, skip)
    since = datetime.fromisoformat(first_day).replace(tzinfo=config().zone).timestamp()
    return [(_named_and_counted(ref, since), total) for ref, total in rows]


def _named_and_counted(ref: str, since: float) -> tuple[str, int]:
    runs = Conversation.select().where(Conversation.series == ref, Conversation.created_at >= since)
    return schedules.title_of(Schedule.named(ref)), runs.count()


def spent_with_schedules(conversation: Conversation) -> float | None:
    """A schedule's results are posted in a chat, but its runs are elsewhere."""
    posting = Schedule.select(Schedule.id).where(Schedule.conversation_id == conversation.id)
    return spent_in(conversation, [each.ref for each in posting])
