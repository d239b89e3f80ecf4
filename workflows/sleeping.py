"""A turn that sleeps gives up its conversation, and comes back through the inbox."""

from crew.base import clock
from crew.config.settings import local_time, owners_language
from crew.db.tables import Inbox, Run
from crew.text import t
from tasks.steps import Commit, Wait, step
from tasks.table import QUICK, Step
from workflows import inbox, runs
from workflows.queueing import queue_model_call, queue_step
from workflows.telegram import outbox

TOLD_AFTER_SECONDS = 60


def fall_asleep(run: Run) -> None:
    # Words that the owner has already added should not wait for weeks.
    due = clock.now() if inbox.has_unread(run) else run.wake_at
    queue_step("sleep", run, Wait(due), until=run.wake_at)
    if due and due > clock.now() + TOLD_AFTER_SECONDS and not run.unattended and not run.parent_id:
        with owners_language():
            outbox.tell(run, t("Asleep until {time}. /wake ends that early.", time=local_time(due)))
    run.change(wake_at=None)
    runs.give_up_conversation(run)


@step(QUICK)
def sleep(step: Step) -> Commit:
    """Parked from the start, and woken by its time or by the owner."""

    def commit() -> None:
        run = Run.load(step.run_id)
        is_early = clock.now() < step.input["until"]
        how = "The owner woke you early" if is_early else "Your sleep is over"
        began = local_time(step.created_at)
        Inbox.add(
            run_id=run.id, text=f"[Crew] {how}. It began at {began}, for “{run.title}”. Go on."
        )
        run.change(status="queued", unattended=run.unattended or not is_early)
        queue_model_call(run, Wait())
        if not runs.holder_of(run.conversation_id):
            runs.begin(run)

    return commit
