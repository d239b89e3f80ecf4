"""An occurrence's result goes to the page and the channels, and into the model's context."""

from functools import partial

from crew import agents, schedules
from crew.config.settings import local_time, owners_language
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Conversation, Message, Run
from crew.marks import store as marks
from crew.schedules.tables import Occurrence, Schedule, occurrence_of
from crew.text import silence, t
from crew.text.silence import NO_REPLY
from tasks.steps import Commit
from tasks.table import Lane, Step, StepStatus
from workflows.channels import outbox
from workflows.channels.events import Said
from workflows.runs.explain import explain_ending
from workflows.runs.queries import steps_of
from workflows.schedules import registry, scripted
from workflows.schedules.events import Reminded
from workflows.scripts.starting import step_of
from workflows.seams import RunKind, engine, queue_step, step


class Scheduled(RunKind):
    """An occurrence's run, or the turn that passes on the result of a job which that started."""

    name = "scheduled"
    briefing = f"If there is nothing to tell the owner, answer only {NO_REPLY}."

    def announce_ending(self, run: Run) -> None:
        is_silent = _is_silent(run)
        if is_silent or not (registry.reminder_text(run.id) or _is_printed(run)):
            _hide_marker(run)
        queue_step(schedule_result, run, is_silent=is_silent)

    def reports_to(self, run: Run) -> int | None:
        return Schedule.behind(Conversation.load(run.conversation_id)).conversation_id

    def post_on_page(self, run: Run, text: str) -> None:
        _post_on_page(Schedule.behind(Conversation.load(run.conversation_id)), run, text)

    def on_begin(self, run: Run) -> None:
        """The turns that pass on results share one cap, however many jobs there were."""
        first, *later = runs_of_occurrence(run.conversation_id)
        if run.id != first.id and run.cost_cap is not None and not run.model_calls:
            run.change(cost_cap=max(run.cost_cap - sum(each.cost for each in later), 0))
        run.change(approval_ttl=first.approval_ttl)

    def note_stopped_job(self, run: Run, job: Run) -> bool:
        schedule = Schedule.behind(Conversation.load(run.conversation_id))
        is_news = not schedule.failing or bool(job.reopened_at)
        schedule.change(failing=True)
        return is_news

    def may_start_jobs(self, run: Run) -> bool:
        """Only the first may, so that all of an occurrence's jobs are within its caps."""
        return bool(occurrence_of(run.id))


def _is_printed(run: Run) -> bool:
    """Whether its reply is a script's data."""
    return not run.model_calls and bool(_script_of(run))


def _script_of(run: Run) -> Step | None:
    return next(iter(steps_of(run.id, str(scripted.schedule_script))), None) or step_of(run)


def _is_silent(run: Run) -> bool:
    if _is_printed(run):
        return run.reply == "" or silence.is_last_line(run.reply or "")
    return silence.is_silent(run.reply or "") and not registry.reminder_text(run.id)


def _hide_marker(run: Run) -> None:
    with owners_language():
        nothing = t("Nothing to tell.")
    for message in _answers_of(run.id):
        if (text := silence.without_marker(message.text)) != message.text:
            message.change(text=text or nothing)
    if run.reply:
        run.change(reply=silence.without_marker(run.reply) or nothing)


@compiled.rows
def _answers_of(run_id: int) -> Query[Message]:
    return Message.select().where(Message.run_id == run_id, Message.role == MessageRole.ASSISTANT)


@compiled.rows
def runs_of_occurrence(conversation_id: int) -> Query[Run]:
    """Its own run, and the turns that have passed on its background jobs' results."""
    return Run.select().where(Run.conversation_id == conversation_id).order_by(Run.id)


def _have_jobs_worked(run: Run) -> bool:
    jobs = (job for job in runs_of_occurrence(run.conversation_id)[0].children() if job.background)
    return all(job.ended and not job.has_stopped for job in jobs)


@step(Lane.QUICK, follows_run=True)
def schedule_result(step: Step) -> Commit:
    return partial(_report, step)


def _report(step: Step) -> None:
    run = Run.load(step.run_id)
    schedule = Schedule.behind(Conversation.load(run.conversation_id))
    occurrence = occurrence_of(run.id)
    if run.has_stopped:
        _post_what_it_printed(schedule, run)
        tell_of_failure(schedule, run, explain_ending(run).state)
    if run.status != RunStatus.DONE:
        return
    title, said = schedules.title_of(schedule), run.reply or ""
    if schedule.failing and _have_jobs_worked(run):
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
    elif not step.input.get("is_silent", _is_silent(run)):
        schedule.change(last_result=said)
        is_plain = _is_printed(run)
        heading = title if is_plain else f"**{title}**"
        _post(schedule, run, f"{heading}{late}\n\n{said}", is_plain=is_plain)


def _post_what_it_printed(schedule: Schedule, run: Run) -> None:
    """A script that has stored what it saw will not say it again."""
    if not ((script := _script_of(run)) and (printed := script.output.get("printed"))):
        return
    if script.status == StepStatus.DONE or script.state.get("has_stored") or not schedule.failing:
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
    """To the channel on which it was asked for. Otherwise to the page, and to the owner on each."""
    for name, address in outbox.of_conversation(schedule.conversation_id):
        message = _add_post(engine().channels[name].conversation_at(address), run, text, is_plain)
        event = Reminded(run.id, message, reminder) if reminder else Said(run.id, message)
        outbox.send(event, [(name, address)])
    _post_on_page(schedule, run, text, is_plain)


def _post_on_page(schedule: Schedule, run: Run, text: str, is_plain: bool = True) -> None:
    if schedule.conversation_id is None and not outbox.of_conversation(None):
        own = Conversation.add(agent=schedule.agent, title=schedules.title_of(schedule))
        schedule.change(conversation_id=own.id)
    if (asked_in := Conversation.find(schedule.conversation_id)) and not asked_in.channel:
        _add_post(asked_in, run, text, is_plain)


def _add_post(conversation: Conversation, run: Run, text: str, is_plain: bool) -> Message:
    is_aside = agents.is_private(run) and conversation.agent != run.agent
    role = MessageRole.ASIDE if is_aside else MessageRole.POSTED
    if not is_aside:
        marks.pass_on(run, conversation.id)
    message = run.add_message(role, text, conversation_id=conversation.id, is_plain=is_plain)
    conversation.announce(message)
    return message
