"""Runs, approvals and the queue, a page at a time."""

from crew.base import clock
from crew.base.errors import BadInput, suggest
from crew.db.connection import snapshot
from crew.db.enums import RunStatus
from crew.db.tables import Run
from tasks import inspection
from tasks.table import Step
from workflows.runs import approvals, lifecycle
from workflows.seams import engine
from workflows.views.approvals import approval_view
from workflows.views.chats import NEWEST
from workflows.views.runs import HAS_STATUS, run_summary, step_view
from workflows.views.shapes import View

Page = tuple[list[View], str | None]  # The items, and the cursor of the next page.

LARGEST_PAGE = 500
RESUMABLE_SECONDS = 7 * 86400


def list_runs(agent: str | None, status: str | None, limit: int, cursor: str | None) -> Page:
    if status and status not in HAS_STATUS:
        raise BadInput(f"A run is never '{status[:40]}'. {suggest(status[:40], HAS_STATUS)}")
    wanted = [HAS_STATUS[status]] if status else []
    wanted += [Run.agent == agent] if agent else []
    earlier = Run.select().where(Run.id < (_position(cursor) or NEWEST), *wanted)
    with snapshot():
        rows = list(earlier.order_by(Run.id.desc()).limit(_size(limit) + 1))
        following = str(rows[limit - 1].id) if len(rows) > limit else None
        return [run_summary(run) for run in rows[:limit]], following


def list_approvals(limit: int, cursor: str | None) -> Page:
    rows = approvals.pending(_position(cursor), _size(limit) + 1)
    following = str(rows[limit - 1].id) if len(rows) > limit else None
    return [approval_view(approval) for approval in rows[:limit]], following


def queue_page(
    only_stuck: bool, limit: int, cursor: str | None, with_timers: bool = True
) -> tuple[list[tuple[Step, bool]], str | None]:
    """Stuck steps, then the others. A cursor that starts with w is among the others."""
    past_stuck = (cursor or "").startswith("w")
    after = _position((cursor or "").removeprefix("w"))
    rows = (
        []
        if past_stuck
        else [(s, True) for s in inspection.listed_steps(True, after, _size(limit) + 1)]
    )
    if not only_stuck and len(rows) <= _size(limit):
        timers = [name for name, kind in engine().steps.items() if kind.is_timer]
        room, left_out = limit + 1 - len(rows), [] if with_timers else timers
        others = inspection.listed_steps(False, after if past_stuck else 0, room, left_out)
        rows += [(step, False) for step in others]
    if len(rows) <= limit:
        return rows, None
    last, stuck = rows[limit - 1]
    return rows[:limit], f"{'' if stuck else 'w'}{last.id}"


def list_queue(only_stuck: bool, limit: int, cursor: str | None) -> Page:
    with snapshot():
        rows, following = queue_page(only_stuck, limit, cursor)
        return [step_view(step) | {"stuck": stuck} for step, stuck in rows], following


def resumable() -> list[Run]:
    """The latest halted runs that can still be continued."""
    halted = Run.select().where(Run.status == RunStatus.HALTED).order_by(Run.id.desc()).limit(20)
    recent = (run for run in halted if clock.now() - (run.ended_at or 0) < RESUMABLE_SECONDS)
    return [run for run in recent if not lifecycle.obstacle_to_reopening(run)]


def _size(limit: int) -> int:
    if not 1 <= limit <= LARGEST_PAGE:
        raise BadInput(f"Give a limit from 1 to {LARGEST_PAGE}.")
    return limit


def _position(cursor: str | None) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 18):
        raise BadInput("That cursor is not valid. Pass the `next` value of the previous page.")
    return int(cursor or 0)
