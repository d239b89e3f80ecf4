"""A turn that sleeps gives up its conversation, and comes back through the inbox."""

from crew.base import clock
from crew.config.settings import local_time, owners_language
from crew.db.tables import Inbox, Run
from crew.text import duration, since, t
from tasks.steps import Commit, Wait
from tasks.table import Lane, Step
from workflows.channels import outbox
from workflows.runs import inbox, lifecycle
from workflows.seams import Action, Explanation, queue_step, step
from workflows.turn import answers

TOLD_AFTER_SECONDS = 60


def fall_asleep(run: Run) -> None:
    # Words that the owner has already added should not wait for weeks.
    due = clock.now() if inbox.unread(run.id) else run.wake_at
    queue_step(sleep, run, Wait(due), until=run.wake_at)
    answers.deliver(run, answers.said_before(run))  # It may not speak again for weeks.
    if due and due > clock.now() + TOLD_AFTER_SECONDS and not run.unattended and not run.parent_id:
        with owners_language():
            outbox.tell(run, t("Asleep until {time}. /wake ends that early.", time=local_time(due)))
    run.change(wake_at=None)
    lifecycle.give_up_conversation(run)


def _explain(step: Step) -> Explanation:
    due = step.due_at or 0
    state = t(
        "Asleep for {since} so far, until {time}, in {left}.",
        since=since(step.created_at),
        time=local_time(due),
        left=duration(due - clock.now()),
    )
    return Explanation(state, f"`crew retry {step.ref}` wakes it now.", (Action.WAKE,))


@step(Lane.QUICK, explain=_explain, wakes_early=True)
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
        run.change(unattended=run.unattended or not is_early)
        lifecycle.ask_model_again(run)

    return commit
