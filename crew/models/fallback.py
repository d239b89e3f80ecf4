"""Which route to try next, and when."""

from dataclasses import dataclass
from typing import Any

from crew.base import clock
from crew.base.backoff import backoff
from crew.models.faults import ModelFault
from crew.models.routes import fingerprint_of, provider_of

TRIES = {
    "down": 3,
    "broken": 3,
    "empty": 3,
    "garbled": 3,
    "markup": 2,
    "rejected": 1,
    "overflow": 1,
    "account": 1,
}
MOST_BROKEN = 6
ACCOUNT_REMEMBERED_SECONDS = 300  # Credit may be added while the other providers are down.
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

    def note_account(self, route: str, fault: ModelFault, fingerprint: str | None) -> None:
        """A provider's routes share its key and its credit, so none of them is tried."""
        self.note(route, fault)
        self.record[route]["fingerprint"] = fingerprint
        for other in self.routes:
            if other != route and provider_of(other) == provider_of(route):
                self.record[other] = self.record[route] | {"error": ""}

    def refused_accounts(self) -> dict[str, str | None]:
        """By route, the fingerprint of the key that did not work."""
        failures = ((route, self.record.get(route, {})) for route in self.routes)
        return {route: each["fingerprint"] for route, each in failures if "fingerprint" in each}

    def forget_mended_accounts(self) -> None:
        for route, refused in self.refused_accounts().items():
            is_old = clock.now() > self.ready_at(route) + ACCOUNT_REMEMBERED_SECONDS
            if is_old or fingerprint_of(route) != refused:
                del self.record[route]

    def next_route(self) -> str | None:
        """The first route with tries left, else whichever one that is only down is due soonest."""
        for route in self.routes:
            if not self.record.get(route, {}).get("exhausted"):
                return route
        return min(filter(self._may_recover, self.routes), key=self.ready_at, default=None)

    def is_last(self, route: str) -> bool:
        others = (other for other in self.routes if other != route)
        return all(self.record.get(other, {}).get("exhausted") for other in others)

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
        failed = (route for route in self.routes if self.record.get(route, {}).get("error"))
        return " ".join(f"{route}: {self.record[route]['error']}." for route in failed)
