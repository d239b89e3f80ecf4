"""The step table, which is both the queue and the record of what ran.

queued ─► running ─► done | failed
  ▲          │
  └─ waiting ◄┘        (any unfinished step can be cancelled)
"""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

from peewee import BooleanField, FloatField, IntegerField, TextField

from crew.base import clock
from crew.db.base import JSONField, Table

# Lanes. Slow steps share the configured workers, and quick ones have spare workers of their own.
# A step that may be what keeps killing the server runs alone.
SLOW, QUICK, ALONE = "slow", "quick", "alone"

UNFINISHED = "status IN ('queued', 'running', 'waiting')"
EVENTS_KEPT = 30


class Step(Table):
    prefix = "s"
    run_id = IntegerField(null=True)
    scope = IntegerField(null=True)  # Lets a process run one family of steps and no others.
    line = TextField(null=True)  # Steps of one line run one at a time, in the order added.
    kind = TextField()
    lane = TextField()
    status = TextField()
    # Why it is in the queue again: wait, retry, or a cut attempt (crash, stop or overdue).
    cause = TextField(null=True)
    due_at = FloatField(null=True)
    time_limit = FloatField(null=True)

    input = JSONField(default=dict)
    state = JSONField(default=dict)  # What the step keeps from one attempt or wait to the next.
    output = JSONField(default=dict)
    events = JSONField(default=list)
    spans = JSONField(default=list)  # When a worker had it, as [start, end] pairs.
    error = TextField(null=True)
    needs_attention = BooleanField(default=False)

    claims = IntegerField(default=0)  # Tells the present claim from an abandoned one.
    attempts = IntegerField(default=0)
    cuts = IntegerField(default=0)  # Crashes in a row while it ran.
    worked = FloatField(default=0)
    created_at = FloatField(default=lambda: clock.now())
    claimed_at = FloatField(null=True)
    ended_at = FloatField(null=True)

    # Set by a step whose commit leads to no outside effect. The next commit syncs it too.
    may_sync_later = False

    @property
    def was_cut(self) -> bool:
        """Whether the last attempt began, but its end was never recorded."""
        return self.cause in ("crash", "stop", "overdue")

    @cached_property
    def abandoned(self) -> threading.Event:
        """Set when this attempt has lost its claim, so that long work can stop early."""
        return threading.Event()

    @cached_property
    def always(self) -> list[Callable[[], object]]:
        """Writes that are committed even if the claim is lost, such as money already spent."""
        return []

    def still_holds(self, row: "Step") -> bool:
        """Whether this attempt's claim is the one that its row has now."""
        return row.status == "running" and row.claims == self.claims

    def with_event(self, kind: str, text: str = "") -> list[dict[str, Any]]:
        return [*self.events, {"at": clock.now(), "type": kind, "text": text}][-EVENTS_KEPT:]
