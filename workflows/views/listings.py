"""Runs, approvals and the queue, a page at a time."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from peewee import fn

from crew.base import clock
from crew.base.errors import BadInput, suggest
from crew.db import compiled
from crew.db.connection import snapshot
from crew.db.enums import RunStatus
from crew.db.tables import NEWEST, Conversation, Run
from crew.text import t
from tasks import inspection
from tasks.table import Step
from workflows.runs import approvals, lifecycle
from workflows.seams import engine
from workflows.views.approvals import approval_view
from workflows.views.runs import HAS_STATUS, run_summary, step_view
from workflows.views.shapes import View

Page = tuple[list[View], str | None]  # The items, and the cursor of the next page.

LARGEST_PAGE = 500
RESUMABLE_SECONDS = 7 * 86400


def list_runs(agent: str | None, status: str | None, limit: int, cursor: str | None) -> Page:
    if status and status not in HAS_STATUS:
        raise BadInput(
            t(
                "A run is never '{status}'. {hint}",
                status=status[:40],
                hint=suggest(status[:40], HAS_STATUS),
            )
        )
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
        room, left_out = limit + 1 - len(rows), [] if with_timers else _timers()
        others = inspection.listed_steps(False, after if past_stuck else 0, room, left_out)
        rows += [(step, False) for step in others]
    if len(rows) <= limit:
        return rows, None
    last, stuck = rows[limit - 1]
    return rows[:limit], f"{'' if stuck else 'w'}{last.id}"


def list_queue(only_stuck: bool, limit: int, cursor: str | None, with_timers: bool = True) -> Page:
    with snapshot():
        rows, following = queue_page(only_stuck, limit, cursor, with_timers)
        return [step_view(step) | {"stuck": stuck} for step, stuck in rows], following


class Halted(NamedTuple):
    run: Run
    earlier: int  # How many more of its series have halted. It stands for them.


def halted(before: int = NEWEST) -> Iterator[Halted]:
    """Those that wait for the owner to continue or dismiss them, the latest first."""
    for run_id, count in _halted_since(clock.now() - RESUMABLE_SECONDS, before):
        if not lifecycle.obstacle_to_reopening(run := Run.load(run_id)):
            yield Halted(run, count - 1)


def halted_page(limit: int, cursor: str | None) -> tuple[list[Halted], str | None]:
    rows = list(islice(halted(_position(cursor) or NEWEST), _size(limit) + 1))
    return rows[:limit], str(rows[limit - 1].run.id) if rows[limit:] else None


@compiled.tuples
def _halted_since(moment: float, before: int) -> Any:
    latest = fn.max(Run.id)
    runs = Run.select(latest, fn.count(Conversation.id.distinct())).join(
        Conversation, on=Run.conversation_id == Conversation.id
    )
    is_open = Run.status == RunStatus.HALTED, ~Run.dismissed, Run.ended_at > moment
    alike = runs.where(*is_open).group_by(fn.coalesce(Conversation.series, Conversation.id))
    return alike.having(latest < before).order_by(latest.desc())


def load() -> inspection.Load:
    """Timers are not listed, so they do not count as waiting."""
    return inspection.load(_timers())


def _timers() -> list[str]:
    return [name for name, kind in engine().steps.items() if kind.is_timer]


def _size(limit: int) -> int:
    if not 1 <= limit <= LARGEST_PAGE:
        raise BadInput(t("Give a limit from 1 to {n}.", n=LARGEST_PAGE))
    return limit


def _position(cursor: str | None) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 18):
        raise BadInput(t("That cursor is not valid. Pass the `next` value of the previous page."))
    return int(cursor or 0)
