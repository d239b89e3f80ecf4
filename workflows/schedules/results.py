"""An occurrence's result goes to the page and Telegram, and into their conversations' context."""

from functools import partial

from crew import agents, schedules
from crew.config.settings import local_time, owners_language
from crew.db.tables import Conversation, Occurrence, Run, Schedule
from crew.text import t
from tasks.steps import Commit, step
from tasks.table import QUICK, Step
from workflows.explain import explain_ending
from workflows.schedules import registry
from workflows.telegram import outbox

NO_REPLY = "NO_REPLY"


@step(QUICK)
def schedule_result(step: Step) -> Commit:
    return partial(_report, step)


def _report(step: Step) -> None:
    run = Run.load(step.run_id)
    schedule = Schedule.load(Conversation.load(run.conversation_id).schedule_id)
    occurrence = Occurrence.first("run_id = ?", run.id)
    with owners_language():
        if run.status in ("failed", "halted"):
            _post_what_it_printed(schedule, run)
            tell_of_failure(schedule, run, explain_ending(run).state)
        if run.status != "done":
            return
        title, said = schedules.title_of(schedule), run.reply or ""
        if schedule.failing:
            schedule.change(failing=False)
            _post(schedule, run, t("The job “{name}” works again.", name=title))
        late = (
            f" ({t('late: due {time}', time=local_time(occurrence.due_at))})"
            if occurrence and occurrence.late
            else ""
        )
        if occurrence and registry.reminder_text(run.id):
            _post(schedule, run, said + late, reminder=occurrence)
        elif schedule.spec.get("memory"):
            return  # Its proposal, if it made one, has a card of its own.
        elif said.rpartition("\n")[2].strip("`*_. \"'") != NO_REPLY:
            schedule.change(last_result=said)
            is_plain = bool(schedule.spec.get("script")) and not run.model_calls
            heading = title if is_plain else f"**{title}**"
            _post(schedule, run, f"{heading}{late}\n\n{said}", is_plain=is_plain)


def _post_what_it_printed(schedule: Schedule, run: Run) -> None:
    """A script that has stored what it saw will not say it again."""
    script = Step.first("run_id = ? AND kind = 'schedule_script'", run.id)
    if not (script and (printed := script.output.get("printed"))):
        return
    if script.status == "done" or script.state.get("has_stored") or not schedule.failing:
        _post(schedule, run, f"{schedules.title_of(schedule)}\n\n{printed}")


def tell_of_failure(schedule: Schedule, run: Run, why: str) -> None:
    """Once, and not again until the job has worked."""
    if schedule.failing:
        return
    schedule.change(failing=True)
    name = schedules.title_of(schedule)
    words = t(
        "The job “{name}” is failing. You will hear of it next when it works. {why}",
        name=name,
        why=why,
    )
    _post(schedule, run, words)


def _post(
    schedule: Schedule,
    run: Run,
    text: str,
    reminder: Occurrence | None = None,
    is_plain: bool = True,
) -> None:
    chat = outbox.chat_for_schedule(schedule)
    if chat and chat.conversation_id is None:
        fresh = Conversation.add(agent=agents.MASTER, title="Telegram", chat_id=chat.id)
        chat.change(conversation_id=fresh.id)
    if not chat and schedule.conversation_id is None:
        own = Conversation.add(agent=schedule.agent, title=schedules.title_of(schedule))
        schedule.change(conversation_id=own.id)
    targets = [chat.conversation_id] if chat else []
    if schedule.conversation_id and not Conversation.load(schedule.conversation_id).chat_id:
        targets.append(schedule.conversation_id)
    for conversation in map(Conversation.load, targets):
        role = "aside" if agents.is_private(run) and conversation.agent != run.agent else "posted"
        message = run.add_message(role, text, conversation_id=conversation.id, is_plain=is_plain)
        conversation.announce(message)
        if chat and conversation.chat_id:
            outbox.post(chat, message, reminder)
