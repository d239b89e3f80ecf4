"""What is happening right now, in memory: replies being written, and that rows have changed.

Listeners compare snapshots instead of draining a queue, so a slow one just skips ahead.
"""

import threading
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Draft:
    """The text so far of one attempt at a model call."""

    run: str
    conversation: str
    step: str
    attempt: int
    text: str


@dataclass(frozen=True)
class Snapshot:
    commits: int = 0
    drafts: tuple[Draft, ...] = ()
    closed: bool = False


class Bus:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self.snapshot = Snapshot()

    def rows_changed(self) -> None:
        with self._changed:
            self._publish(commits=self.snapshot.commits + 1)

    def write(self, draft: Draft) -> None:
        with self._changed:
            self._publish(drafts=(*self._other_than(draft.step), draft))

    def erase(self, step: str) -> None:
        if any(draft.step == step for draft in self.snapshot.drafts):
            with self._changed:
                self._publish(drafts=self._other_than(step))

    def text_of(self, step: str) -> str:
        return next((draft.text for draft in self.snapshot.drafts if draft.step == step), "")

    def close(self) -> None:
        with self._changed:
            self._publish(closed=True)

    def wait(self, seen: Snapshot, timeout: float) -> Snapshot:
        """The next snapshot after `seen`, or `seen` itself once the timeout has passed."""
        with self._changed:
            self._changed.wait_for(lambda: self.snapshot is not seen, timeout)
            return self.snapshot

    def _other_than(self, step: str) -> tuple[Draft, ...]:
        return tuple(draft for draft in self.snapshot.drafts if draft.step != step)

    def _publish(self, **changes: Any) -> None:
        self.snapshot = replace(self.snapshot, **changes)
        self._changed.notify_all()


bus = Bus()
