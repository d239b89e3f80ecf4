"""Which route to try next, and when."""

from dataclasses import dataclass
from typing import Any

from crew.base import clock
from crew.base.backoff import backoff
from crew.models.faults import ModelFault

TRIES = {"down": 3, "broken": 3, "empty": 3, "markup": 2, "rejected": 1, "overflow": 1}
MOST_BROKEN = 6
LONGEST_WAIT_BEFORE_FALLING_BACK = 30


@dataclass
class Fallback:
    """The failures of one model call so far. `record` is stored with the step."""

    routes: list[str]
    record: dict[str, dict[str, Any]]

    def note(self, route: str, fault: ModelFault) -> None:
        counts = self.record.get(route, {}).get("counts", {})
        counts[fault.kind] = counts.get(fault.kind, 0) + 1
        delay = max(backoff(sum(counts.values())), fault.retry_after)
        self.record[route] = {
            "counts": counts,
            "kind": fault.kind,
            "error": str(fault),
            "ready_at": clock.now() + delay,
            "exhausted": counts[fault.kind] >= TRIES[fault.kind]
            or delay > LONGEST_WAIT_BEFORE_FALLING_BACK,
        }

    def next_route(self) -> str | None:
        """The first route with tries left, else whichever one that is only down is due soonest."""
        for route in self.routes:
            if not self.record.get(route, {}).get("exhausted"):
                return route
        return min(filter(self._may_recover, self.routes), key=self.ready_at, default=None)

    def is_exhausted(self) -> bool:
        return all(self.record.get(route, {}).get("exhausted") for route in self.routes)

    def _may_recover(self, route: str) -> bool:
        failures = self.record[route]
        often_broken = failures["counts"].get("broken", 0) >= MOST_BROKEN
        return failures["kind"] in ("down", "broken") and not often_broken

    def ready_at(self, route: str) -> float:
        return float(self.record.get(route, {}).get("ready_at", 0))

    def last_fault(self, route: str) -> str | None:
        return self.record.get(route, {}).get("kind")

    def summary(self) -> str:
        failed = (route for route in self.routes if route in self.record)
        return " ".join(f"{route}: {self.record[route]['error']}." for route in failed)
