"""What Crew itself has to tell the owner while a turn goes on. The model never gets it."""

from crew.config.settings import owners_language
from crew.db.tables import Run
from crew.text import t
from tasks.inspection import MANY_ATTEMPTS
from tasks.steps import Fail, Retry
from tasks.table import Step
from workflows.telegram import outbox


def add_notice(run: Run, text: str) -> None:
    run.add_message("notice", text)
    outbox.tell(run, text)


def tell_of_delay(step: Step, outcome: Retry | Fail) -> Retry | Fail:
    """The commit of a failed attempt. It speaks up once, when the retries have become many."""
    if isinstance(outcome, Retry) and step.attempts == MANY_ATTEMPTS:
        with owners_language():
            text = t("This is held up, and Crew keeps trying. {error}", error=outcome.why)
        add_notice(Run.load(step.run_id), text)
    return outcome
