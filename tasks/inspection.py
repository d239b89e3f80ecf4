"""Reading the queue: what is in it, and which steps are stuck rather than waiting."""

from dataclasses import dataclass

from crew.base import clock
from tasks.table import SLOW, UNFINISHED, Step

UNTAKEN_SECONDS = 30
MANY_ATTEMPTS = 4

_NEEDS_ATTENTION = "status = 'failed' AND needs_attention = 1"
_LISTED = "status IN ('queued', 'running', 'waiting', 'failed') AND " + (
    f"({UNFINISHED} OR needs_attention = 1)"
)


def _stuck() -> str:
    now = clock.now()
    return f"""coalesce(
        ({_NEEDS_ATTENTION})
        OR (status = 'running' AND claimed_at + time_limit < {now})
        OR (status IN ('queued', 'waiting') AND due_at < {now - UNTAKEN_SECONDS})
        OR ({UNFINISHED} AND cause != 'wait' AND attempts >= {MANY_ATTEMPTS}), 0)"""


def listed_steps(stuck: bool, after: int, limit: int, but_kind: str = "") -> list[Step]:
    """The unfinished and failed steps that are stuck, or those that are not, oldest first."""
    clause = f"{_LISTED} AND {_stuck()} = ? AND kind != ? AND +id > ? ORDER BY +id LIMIT ?"
    return Step.where(clause, stuck, but_kind, after, limit)


def stuck_count() -> int:
    return Step.count(f"{_LISTED} AND {_stuck()}")


@dataclass(frozen=True)
class Load:
    due: int
    waiting: int
    busy_workers: int
    oldest_due_at: float | None


def load() -> Load:
    due = "status IN ('queued', 'waiting') AND (status = 'queued' OR due_at <= ?)"
    now = clock.now()
    oldest = Step.first(f"{due} ORDER BY due_at", now)
    return Load(
        due=Step.count(due, now),
        waiting=Step.count("status = 'waiting' AND coalesce(due_at > ?, 1)", now),
        busy_workers=Step.count("status = 'running' AND lane = ?", SLOW),
        oldest_due_at=oldest.due_at if oldest else None,
    )
