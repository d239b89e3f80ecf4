"""What differs from run to run: its kind, and its program. Both are stored by name.

The kind says for whom a run works, and the program what drives it. They are apart because any
program can run as any kind: a flow can be the owner's, a child, a job or a schedule's.
"""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import ClassVar, Protocol

from crew.db.enums import MessageRole
from crew.db.tables import Call, Conversation, Run
from crew.models.messages import Reply, Schema
from tasks.steps import Commit
from workflows.seams.steps import Explanation


class AtLimit(Enum):
    HALT = auto()
    ASK = auto()  # It asks the owner for more, and halts only if that is refused.
    LEAVE_TO_PARENT = auto()  # If the money that ran out was not its own. Otherwise it halts.


class RunKind(ABC):
    """Its methods that change anything are called inside a commit."""

    name: ClassVar[str]
    at_limit: ClassVar[AtLimit] = AtLimit.HALT
    # How long its requests wait for the owner, who is then also reminded halfway.
    request_seconds: ClassVar[float | None] = None
    outlives_parent: ClassVar[bool] = False  # Only cancelling its parent stops it.
    briefing: ClassVar[str] = ""  # For its system prompt.
    has_memory: ClassVar[bool] = True

    @abstractmethod
    def announce_ending(self, run: Run) -> None:
        """Tells whoever waits for it. A run that is reopened ends again."""

    def reports_to(self, run: Run) -> int | None:
        """The conversation whose channel hears it when it needs the owner."""
        return run.conversation_id

    def post_on_page(self, run: Run, text: str) -> None:
        """Crew's words about it, where the owner will come upon them."""
        Conversation.load(run.conversation_id).announce(run.add_message(MessageRole.NOTICE, text))

    def on_begin(self, run: Run) -> None:
        """It has been given its conversation."""
        return

    def note_stopped_job(self, run: Run, job: Run) -> bool:
        """A job that it started has failed or halted. Returns whether that is news."""
        return True

    def may_start_jobs(self, run: Run) -> bool:
        """Whether a later turn in its conversation would be heard."""
        return False

    def obstacle_to_reopening(self, run: Run) -> str | None:
        return None

    def on_reopen(self, run: Run) -> None:
        return None

    def answer_schema(self, run: Run, has_tools: bool) -> Schema | None:
        return None

    def judge_answer(self, run: Run, reply: Reply) -> Commit | None:
        """What to do once a reply with no calls is stored, if not to end with it."""
        return None


class Program(Protocol):
    """Drives a run in place of the model. It queues its own steps, and reads no messages."""

    name: str

    def resume(self, run: Run, usd: float | None = None, confirm: bool = False) -> None:
        """Goes on after a halt or a failure."""

    def on_cancel(self, run: Run) -> None: ...

    def explain_halt(self, run: Run) -> Explanation | None: ...

    def retry_command(self, run: Run) -> str: ...

    def report(self, run: Run) -> str:
        """How it ended, for the model that started it."""

    def title_of_decision(self, call: Call) -> str:
        """For the card of a yes or no that one of its steps asks for."""
