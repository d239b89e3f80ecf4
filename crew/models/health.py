"""How each provider's last call went, since this process started."""

from crew.base import clock
from crew.models.faults import ModelFault

last_calls: dict[str, tuple[float, str | None]] = {}  # By provider: when, and what went wrong.


def note(route: str, fault: ModelFault | None) -> None:
    is_fine = fault is None or fault.kind == "overflow"
    last_calls[route.partition(":")[0]] = clock.now(), None if is_fine else f"{route}: {fault}."
