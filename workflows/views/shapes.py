"""What every view is made of."""

from datetime import UTC, datetime
from typing import Any

View = dict[str, Any]


def iso(moment: float | None) -> str | None:
    return (
        None
        if moment is None
        else datetime.fromtimestamp(moment, UTC).isoformat("T", "milliseconds")
    )
