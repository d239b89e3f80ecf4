"""Making, editing, pausing and deleting schedules, and dealing with a reminder that has come."""

from typing import Any

from crew import schedules
from crew.base import clock
from crew.base.errors import BadInput, ChangedMeanwhile, Conflict, ToolError, suggest
from crew.base.files import digest
from crew.base.home import home
from crew.base.secrets import redact, variable
from crew.config.schema import ScheduleSpec
from crew.config.settings import config
from crew.db.connection import transaction
from crew.schedules.tables import Acknowledgement, Occurrence, Origin, Schedule
from crew.scripts import library
from crew.text import excerpt, t, timing
from workflows.runs.queries import steps_of
from workflows.schedules import timers
from workflows.schedules.timers import ScheduleStep
from workflows.seams import engine

MOST_SCHEDULES = 200
SNOOZE_MINUTES = 10


def create(agent_id: str, spec: ScheduleSpec, origin: Origin, **columns: Any) -> Schedule:
    with transaction():
        if origin != Origin.FILE:
            _check_room(agent_id, spec)
            _require_what_it_names(spec)
        about = {"spec": spec.model_dump(), "zone": str(config().zone), "origin": origin}
        schedule = Schedule.add(agent=agent_id, **about, **columns)
        # Once accepted, it runs even if its time just passed.
        if spec.is_once and origin != Origin.FILE:
            timers.set_timer(schedule, timing.moment_in(spec.at or "", config().zone, clock.now()))
        else:
            timers.start_afresh(schedule)
        return schedule


def edit(schedule_id: int, spec: ScheduleSpec) -> None:
    with transaction():
        schedule = not_from_file(schedule_id)
        _check_room(schedule.agent, spec, replacing=schedule.id)
        rewrite(schedule, spec)


def version_of(schedule: Schedule) -> str:
    return digest(schedule.spec)[:16]


def require_version(schedule: Schedule, version: str) -> None:
    if version == version_of(schedule):
        return
    words = t(
        "Nothing was saved: this schedule has been changed since you opened it. It is now "
        "“{text}” ({time}). Copy what you typed, and reload the page.",
        text=excerpt(redact(schedules.spec_of(schedule).task), 200),
        time=schedules.time_in_words(schedule),
    )
    raise ChangedMeanwhile(words)


def rewrite(schedule: Schedule, spec: ScheduleSpec) -> None:
    retimed = any(schedule.spec.get(key) != getattr(spec, key) for key in schedules.TIMING)
    schedule.change(spec=spec.model_dump())
    if retimed:
        schedule.change(last_at=None if spec.is_once else schedule.last_at)
        timers.start_afresh(schedule)


def _require_what_it_names(spec: ScheduleSpec) -> None:
    """`crew check` does this for those in a file."""
    if spec.script_name:
        library.load(spec.script_name)
    if fault := next(library.faults_in(spec.script or "", engine().all_tools()), None):
        raise BadInput(t("script: line {fault}", fault=fault))
    if fault := trigger_fault(spec):
        raise BadInput(fault)


def trigger_fault(spec: ScheduleSpec) -> str | None:
    if spec.webhook and not variable(spec.webhook.secret_env):
        return t("Put {name} in {file}.", name=spec.webhook.secret_env, file=home.env)
    if spec.mail and (name := spec.mail.account) not in config().mail:
        return (
            f"{t('There is no account “{name}”.', name=name[:40])} {suggest(name, config().mail)}"
        )
    if spec.mail:
        from crew.office.mail.searching import EVERYWHERE, Query

        try:
            if Query.read(spec.mail.query).folder.lower() in EVERYWHERE:
                return t("mail: a trigger looks at one folder. Name it, or leave out in:.")
        except ToolError as error:
            return f"mail: {error}"
    return None


def _check_room(agent_id: str, spec: ScheduleSpec, replacing: int | None = None) -> None:
    live = [s for s in schedules.current(agent_id) if s.is_live and s.id != replacing]
    if spec.id and any(s.spec.get("id") == spec.id for s in live):
        raise Conflict(t("There is already a schedule called {id}.", id=spec.id))
    if len(live) >= MOST_SCHEDULES:
        raise BadInput(t("An agent has at most {n} schedules. Delete one first.", n=MOST_SCHEDULES))


def pause(name: str, paused: bool = True) -> Schedule:
    """What falls due during a pause is not made up for, unless it comes only once."""
    with transaction():
        schedule = schedules.find(name)
        if schedule.paused != paused:
            schedule.change(paused=paused)
            if not paused:
                timers.release(schedule)
            elif schedule.is_once:
                timers.hold(schedule)
            else:
                timers.set_timer(schedule, None)
        return schedule


def delete(schedule_id: int) -> Schedule:
    with transaction():
        remove(schedule := not_from_file(schedule_id))
        return schedule


def remove(schedule: Schedule) -> None:
    schedule.change(deleted=True, shelf=None)
    timers.set_timer(schedule, None)


def not_from_file(schedule_id: int) -> Schedule:
    schedule = Schedule.load(schedule_id)
    if schedule.origin == Origin.FILE:
        words = t(
            "This schedule is in the agent.yaml of {agent}. Remove it there, or pause it.",
            agent=schedule.agent,
        )
        raise BadInput(words)
    return schedule


def reminder_text(run_id: int | None) -> str | None:
    """From the run and not from its schedule, which may have been edited since."""
    return next((step.input["text"] for step in steps_of(run_id or 0, ScheduleStep.REMIND)), None)


def acknowledge(occurrence_ref: str, snooze: bool) -> str:
    """Done or Snooze on a reminder. The first one counts."""
    with transaction():
        occurrence = Occurrence.named(occurrence_ref)
        schedule = Schedule.load(occurrence.schedule_id)
        text = reminder_text(occurrence.run_id)
        if occurrence.acknowledged or text is None:
            raise Conflict(t("That reminder has been dealt with already."))
        occurrence.change(acknowledged=Acknowledgement.SNOOZED if snooze else Acknowledgement.DONE)
        if snooze:
            again = schedules.new_spec({"message": text, "at": f"in {SNOOZE_MINUTES}m"})
            create(schedule.agent, again, Origin.CHAT, conversation_id=schedule.conversation_id)
        return acknowledgement(occurrence)


def acknowledgement(occurrence: Occurrence) -> str:
    is_snoozed = occurrence.acknowledged == Acknowledgement.SNOOZED
    return t("Snoozed for {n} min", n=SNOOZE_MINUTES) if is_snoozed else t("Done")
