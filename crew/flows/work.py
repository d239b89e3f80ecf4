"""What a role is given, and what its function may raise."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crew.base.errors import CrewError
from crew.text import t


class FlowError(CrewError):
    """Stops the flow with this message."""


class NeedsReview(CrewError):
    """Sends the flow to the owner at once, whatever attempts are left."""


class NeedsOtherInputs(NeedsReview):
    """The same, where no attempt on these inputs can help. The page offers to change them."""


@dataclass(frozen=True)
class Work:
    """One piece of a role's work. `work["prd"]` is the artifact of that kind, if it is watched."""

    watched: dict[str, Any]
    folder: Path
    operation_id: str
    attempt: int = 1
    reasons: list[str] = field(default_factory=list)  # Why the last version came back.
    previous: Any = None  # That version.
    item: Any = None  # For a role that fans out: its item,
    earlier: list[Any] = field(default_factory=list)  # and, if in order, the pieces so far.
    artifact: Any = None  # For a check: what it judges.

    def __getitem__(self, kind: str) -> Any:
        if kind not in self.watched:
            raise FlowError(
                t("This role does not watch '{kind}'. Add that to its `watches`.", kind=kind)
            )
        return self.watched[kind]
