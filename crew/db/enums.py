"""The closed sets of the core's tables. Each has a CHECK, so a new member is a migration."""

from enum import StrEnum, auto


class RunStatus(StrEnum):
    """A running run is shown as waiting when none of its steps is at work."""

    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    HALTED = auto()
    FAILED = auto()
    CANCELLED = auto()


class MessageRole(StrEnum):
    USER = auto()
    ASSISTANT = auto()
    POSTED = auto()  # A result from elsewhere, such as a schedule's. The model gets it too.
    # The rest are for the owner alone.
    NOTE = auto()  # The agent's.
    NOTICE = auto()  # Crew's.
    PARTIAL = auto()  # The unfinished answer of a stopped turn.
    ASIDE = auto()  # A private agent's result, in another agent's conversation.


class CallStatus(StrEnum):
    READY = auto()  # For its place in the order.
    OPEN = auto()  # A step has it.
    OK = auto()
    ERROR = auto()
    REFUSED = auto()
    DENIED = auto()
    CANCELLED = auto()
    UNKNOWN = auto()


class Effect(StrEnum):
    NONE = auto()
    REPEATABLE = auto()
    ONCE = auto()


class Screening(StrEnum):
    """What came of the step that saw a call before the gate let it through."""

    ALLOW = auto()
    PASSED = auto()


class ApprovalCause(StrEnum):
    TOOL = auto()
    PATTERN = auto()
    REVIEW = auto()  # A rule has given its own reason.
    LIMIT = auto()
    QUESTION = auto()
    DECISION = auto()  # A yes or no for the step that asked. Nothing runs.


class ApprovalStatus(StrEnum):
    PENDING = auto()
    APPROVED = auto()
    ALWAYS = auto()
    ANSWERED = auto()
    DENIED = auto()
    EXPIRED = auto()
    CANCELLED = auto()
