"""The tools by which an agent keeps its own schedules."""

from functools import partial
from typing import Any

from crew import agents, schedules
from crew.base.errors import BadInput, CrewError, ToolError
from crew.base.secrets import redact
from crew.config.schema import ScheduleSpec
from crew.config.settings import local_time, owners_language
from crew.db.tables import Call, Conversation, Run
from crew.marks.store import distrusted_in
from crew.schedules.tables import Origin, Schedule
from crew.text import excerpt, t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from workflows.channels import outbox
from workflows.schedules import registry
from workflows.schedules.events import ReminderSet, describe_reminder
from workflows.scripts.library_tools import require_sound
from workflows.turn.requests import InCommit


def _lasting(*_: object) -> Reach:
    return Reach(Way.LASTING)


def _review_schedule(run: Run, arguments: dict[str, Any]) -> str | None:
    try:
        require_sound(arguments.get("script") or "")
        return why_it_asks(run, schedules.new_spec(arguments))
    except CrewError as error:
        raise ToolError(str(error)) from None


def why_it_asks(run: Run, spec: ScheduleSpec, is_guarded: bool = False) -> str | None:
    if spec.message and not (is_guarded or run.unattended or run.parent_id or distrusted_in(run)):
        return None  # A reminder that the owner has just asked for.
    times = ", ".join(map(local_time, schedules.coming_times(spec)))
    words = t("{meaning}. Next: {times}.", meaning=schedules.in_words(spec), times=times)
    words = words if times else f"{schedules.in_words(spec)}."
    return (
        f"{words} {t('It will run unattended, and its tools will not ask.')}"
        if not spec.message
        else words
    )


@tool(
    repeatable=True,
    asks=False,
    review=_review_schedule,
    reach=_lasting,
    words=lambda message, prompt, script: (
        t("Set a reminder: {message}", message=message)
        if message
        else t("Schedule: {what}", what=prompt or script)
    ),
)
def schedule_create(
    prompt: str = "",
    message: str = "",
    cron: str = "",
    every: str = "",
    at: str = "",
    id: str = "",
    rrule: str = "",
    script: str = "",
) -> InCommit:
    """Set a reminder (`message`) or a job (`prompt` or `script`), by `at`, `every` or `cron`.

    Args:
        prompt: A job for you each time. It will not see this chat.
        message: A reminder, sent as it is.
        cron: Such as 0 7 * * MON-FRI.
        every: Such as 30m, 2h or 1d.
        at: Local time, such as 2027-01-05 09:00, or in 2d.
        rrule: Repeats from `at`: FREQ=WEEKLY;INTERVAL=2;COUNT=9, or with UNTIL or BYSETPOS.
        script: As for tool_script; its prints are sent. No cost, so good to watch for changes.
    """
    return InCommit(partial(create, schedules.new_spec(locals())))


def create(spec: ScheduleSpec, run: Run, call: Call) -> str:
    here = Conversation.load(run.root.conversation_id)
    origin = None if here.delegated else here.id
    made = registry.create(run.agent, spec, Origin.CHAT, conversation_id=origin, call_id=call.id)
    if not call.approved:
        with owners_language():
            outbox.send(ReminderSet(run.id, describe_reminder(made), made), outbox.here(run))
    if spec.is_triggered:
        return f"Set up as {made.ref}. {schedules.in_words(spec)}, it runs."
    # So that the model can see whether it has written the rule that it meant.
    rule = f" {schedules.in_words(spec)}." if spec.rrule or spec.cron else ""
    return f"Scheduled as {made.ref}. It is first due at {local_time(made.next_at or 0)}.{rule}"


def _changed(agent_id: str, arguments: dict[str, Any]) -> tuple[Schedule, ScheduleSpec]:
    schedule = schedules.find(arguments["id"], agent_id)
    changes = {name: arguments.get(name) or "" for name in ("prompt", "message", *schedules.TIMING)}
    if any(changes.values()):
        registry.not_from_file(schedule.id)
    elif arguments.get("paused") is None:
        raise BadInput(t("Give what is to change: its text, its time, or paused."))
    return schedule, schedules.changed_spec(schedules.spec_of(schedule), changes)


def _review_update(run: Run, arguments: dict[str, Any]) -> str | None:
    try:
        schedule, spec = _changed(run.agent, arguments)
    except CrewError as error:
        raise ToolError(str(error)) from None
    is_guarded = schedule.origin == Origin.FILE or not schedule.spec.get("message")
    if not (why := why_it_asks(run, spec, is_guarded)):
        return None
    before = schedules.spec_of(schedule)
    name, paused = excerpt(redact(before.task), 120), arguments.get("paused")
    pauses, resumes = t("It pauses “{name}”.", name=name), t("It continues “{name}”.", name=name)
    said = [] if paused is None else [pauses if paused else resumes]
    if is_changed := spec.model_dump() != before.model_dump():
        said.append(t("It changes “{name}”.", name=name))
    return " ".join([*said, why] if is_changed or not paused else said)


@tool(
    repeatable=True,
    asks=False,
    rare=True,
    review=_review_update,
    reach=_lasting,
    words=lambda id: t("Change the schedule {id}", id=id),
)
def schedule_update(
    id: str,
    prompt: str = "",
    message: str = "",
    cron: str = "",
    every: str = "",
    at: str = "",
    rrule: str = "",
    paused: bool | None = None,
) -> InCommit:
    """Change, move, pause or resume one of your schedules or reminders. Give only what changes.

    Args:
        id: Such as j3, or its name.
        at: A time of day alone keeps its days, and a date alone keeps its hour.
        rrule: An RFC 5545 rule, or none to have it come only once.
    """
    return InCommit(partial(_update, locals()))


def _update(arguments: dict[str, Any], run: Run, call: Call) -> str:
    schedule, spec = _changed(run.agent, arguments)
    was = _line_for(schedule, run.agent)
    if spec.model_dump() != schedules.spec_of(schedule).model_dump():
        registry.edit(schedule.id, spec)
    if arguments["paused"] is not None:
        registry.pause(schedule.ref, arguments["paused"])
    return f"It was {was}\nIt is now {_line_for(Schedule.load(schedule.id), run.agent)}"


@tool(read_only=True, rare=True, words=lambda: t("List the schedules"))
def schedule_list(context: ToolContext) -> str:
    """List your schedules and reminders. The master sees every agent's."""
    own = context.agent.id
    listed = schedules.current(None if own == agents.MASTER else own)
    return "\n".join(_line_for(each, own) for each in listed) or "You have no schedules."


def _line_for(schedule: Schedule, reader: str) -> str:
    spec, due = schedules.spec_of(schedule), schedules.next_in_words(schedule)
    when = f"{schedules.in_words(spec)}, {due if schedule.paused else f'next {due}'}"
    if schedule.agent == reader:
        return f"{schedule.ref} {spec.id or ''}: {when}: {excerpt(spec.task, 200)}"
    if agents.may_be_private(schedule.agent):
        return f"{schedule.ref} (of {schedule.agent}, which is private): {when}"
    return (
        f"{schedule.ref} {spec.id or ''} (of {schedule.agent}): {when}: {excerpt(spec.task, 200)}"
    )


@tool(
    repeatable=True,
    rare=True,
    check=lambda context, id: schedules.find(id, context.agent.id),
    words=lambda id: t("Delete the schedule {id}", id=id),
)
def schedule_delete(context: ToolContext, id: str) -> InCommit:
    """Delete one of your schedules."""
    schedule = schedules.find(id, context.agent.id)
    return InCommit(lambda *_: f"Deleted {registry.delete(schedule.id).ref}.")
