"""What schedules have spent, by the ledger."""

from typing import Any

from peewee import fn

from crew import schedules
from crew.db.tables import Conversation, Run, Spend
from crew.schedules.tables import Schedule
from workflows.runs.queries import TREE_ID
from workflows.views.costs import Total, dearest_first, spent_in


def by_schedule(first_day: str, limit: int, skip: int) -> list[tuple[tuple[str, int], Total]]:
    """Each is its title and how many of its runs have spent since then. Free ones are pruned."""
    root = Run.alias()
    spends: Any = (
        Spend.select()
        .join(Run, on=Spend.run_id == Run.id)
        .join(root, on=root.id == TREE_ID)
        .join(Conversation, on=root.conversation_id == Conversation.id)
        .where(Conversation.series.is_null(False))
    )
    rows = dearest_first(spends, Conversation.series, first_day, limit, skip)
    counted = spends.select(Conversation.series, fn.count(Conversation.id.distinct()))
    counts = dict(counted.where(Spend.day >= first_day).group_by(Conversation.series).tuples())
    return [((schedules.title_of(Schedule.named(ref)), counts[ref]), total) for ref, total in rows]


def spent_with_schedules(conversation: Conversation) -> float | None:
    """A schedule's results are posted in a chat, but its runs are elsewhere."""
    posting = Schedule.select(Schedule.id).where(Schedule.conversation_id == conversation.id)
    return spent_in(conversation, [each.ref for each in posting])
