"""Tools that act on the turn itself: asking the owner, telling the owner, and sleeping."""

from typing import Annotated

from pydantic import Field

from crew.base import clock
from crew.base.errors import ToolError
from crew.base.files import storable
from crew.config.settings import config, local_time
from crew.db.enums import MessageRole
from crew.db.tables import Call, Run
from crew.text import t, timing
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from workflows.channels import outbox
from workflows.turn.requests import AskOwner, InCommit

LONGEST_SLEEP = 366 * 86400
Text = Annotated[str, Field(min_length=1, max_length=200_000)]


@tool(read_only=True, words=lambda question: t("Ask you: {question}", question=question))
def ask_user(question: Text, options: tuple[str, ...] = (), default: str = "") -> AskOwner:
    """Ask the owner a question and wait for the answer.

    Args:
        options: Answers to suggest.
        default: What to assume if none comes in time.
    """
    return AskOwner()


@tool(read_only=True, words=lambda text: t("Tell you: {text}", text=text))
def progress_note(
    context: ToolContext, text: Annotated[str, Field(min_length=1, max_length=2000)]
) -> Result:
    """Show the owner one line on how long work is going."""

    def note() -> None:
        context.run.add_message(MessageRole.NOTE, storable(text))
        outbox.tell_of_progress(context.run)

    return Result("Shown to the owner.", write=note)


@tool(
    read_only=True,
    words=lambda until, seconds: (
        t("Sleep until {until}", until=until)
        if until
        else t("Sleep for {seconds} s", seconds=seconds)
    ),
)
def sleep(seconds: Annotated[float, Field(ge=0)] | None = None, until: str = "") -> InCommit:
    """Pause this turn, for seconds or weeks. The owner can chat meanwhile.

    Args:
        until: A local time such as 2027-01-05 09:00, in place of seconds.
    """
    now = clock.now()
    if (seconds is None) == (not until):
        raise ToolError("Give either seconds or until.")
    try:
        wake_at = timing.moment_in(until, config().zone, now) if until else now + (seconds or 0)
    except ValueError as error:
        raise ToolError(f"until: {error}.") from None
    if not now <= wake_at <= now + LONGEST_SLEEP:
        raise ToolError(f"It is {local_time(now)} now. Give a time within the coming year.")

    def set_alarm(run: Run, call: Call) -> str:
        run.change(wake_at=wake_at)
        return f"Sleeping until {local_time(wake_at)}. A message will wake you."

    return InCommit(set_alarm)
