"""Making, pausing and deleting schedules, and keeping those from agent.yaml in step with it."""

from collections.abc import Callable
from enum import StrEnum, auto
from functools import partial
from typing import Any

from crew import agents, schedules
from crew.base import clock
from crew.base.errors import BadInput, Conflict, CrewError
from crew.config.schema import ScheduleSpec
from crew.config.settings import config
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import transaction
from crew.schedules.tables import Acknowledgement, Occurrence, Origin, Schedule
from crew.text import t, timing
from tasks import control
from tasks.steps import Wait, add_step
from tasks.table import Step
from workflows.runs.queries import steps_of

MOST_SCHEDULES = 200
SNOOZE_MINUTES = 10


class ScheduleStep(StrEnum):
    """The steps of firing.py, which comes after this file."""

    SCHEDULE_FIRE = auto()
    REMIND = auto()


def create(agent_id: str, spec: ScheduleSpec, origin: Origin, **columns: Any) -> Schedule:
    with transaction():
        if origin != Origin.FILE:
            _check_room(agent_id, spec)
        about = {"spec": spec.model_dump(), "zone": str(config().zone), "origin": origin}
        schedule = Schedule.add(agent=agent_id, **about, **columns)
        # Once accepted, it runs even if its time just passed.
        if spec.at and origin != Origin.FILE:
            set_timer(schedule, timing.moment_in(spec.at, config().zone, clock.now()))
        else:
            _start_afresh(schedule)
        return schedule


def edit(schedule_id: int, spec: ScheduleSpec) -> None:
    with transaction():
        schedule = _not_from_file(schedule_id)
        _check_room(schedule.agent, spec, replacing=schedule.id)
        _rewrite(schedule, spec)


def _check_room(agent_id: str, spec: ScheduleSpec, replacing: int | None = None) -> None:
    live = [s for s in schedules.current(agent_id) if (s.next_at or s.paused) and s.id != replacing]
    if spec.id and any(s.spec.get("id") == spec.id for s in live):
        raise Conflict(t("There is already a schedule called {id}.", id=spec.id))
    if len(live) >= MOST_SCHEDULES:
        raise BadInput(f"An agent has at most {MOST_SCHEDULES} schedules. Delete one first.")


def set_timer(schedule: Schedule, due: float | None) -> None:
    timer = Step.find(schedule.step_id)
    if timer and not timer.ended_at:
        control.cancel(timer)
    timer = (
        add_step(ScheduleStep.SCHEDULE_FIRE, Wait(due), input={"schedule": schedule.id})
        if due
        else None
    )
    schedule.change(next_at=due, step_id=timer.id if timer else None)


def pause(name: str, paused: bool = True) -> Schedule:
    """What falls due during a pause is not made up for."""
    with transaction():
        schedule = schedules.find(name)
        if schedule.paused != paused:
            schedule.change(paused=paused)
            is_spent = schedule.spec.get("at") and schedule.last_at
            if paused or not is_spent:
                _start_afresh(schedule)
        return schedule


def delete(schedule_id: int) -> Schedule:
    with transaction():
        _remove(schedule := _not_from_file(schedule_id))
        return schedule


def _not_from_file(schedule_id: int) -> Schedule:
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


def follow_files() -> None:
    """Brings the rows in line with every agent.yaml. It writes only if something has changed."""
    if _changes():
        with transaction():
            for change in _changes():
                change()


@compiled.rows
def _live_or_from_files() -> Query[Schedule]:
    is_followed = (Schedule.origin == Origin.FILE) | Schedule.next_at.is_null(False)
    return Schedule.select().where(~Schedule.deleted, is_followed)


def _changes() -> list[Callable[[], object]]:
    rows = _live_or_from_files()
    from_files = {(row.agent, row.spec["id"]): row for row in rows if row.origin == Origin.FILE}
    changes: list[Callable[[], object]] = []
    for agent_id in agents.agent_ids():
        try:
            specs = agents.agent(agent_id).settings.all_schedules
        except CrewError:  # Its file cannot be read, which says nothing about its schedules.
            from_files = {key: row for key, row in from_files.items() if key[0] != agent_id}
            continue
        for spec in specs:
            if (row := from_files.pop((agent_id, spec.id), None)) is None:
                changes.append(partial(create, agent_id, spec, Origin.FILE))
            elif schedules.spec_of(row).model_dump() != spec.model_dump():
                changes.append(partial(_rewrite, row, spec))
    changes += [partial(_remove, row) for row in from_files.values()]
    zone = str(config().zone)
    return changes or [partial(_move_to, row, zone) for row in rows if row.zone != zone]


def _rewrite(schedule: Schedule, spec: ScheduleSpec) -> None:
    retimed = any(schedule.spec.get(key) != getattr(spec, key) for key in ("cron", "every", "at"))
    schedule.change(spec=spec.model_dump())
    if retimed:
        schedule.change(last_at=None if spec.at else schedule.last_at)
        _start_afresh(schedule)


def _move_to(schedule: Schedule, zone: str) -> None:
    schedule.change(zone=zone)
    is_overdue = schedule.next_at and schedule.next_at <= clock.now()  # It still gets its late run.
    if not is_overdue and (
        schedule.spec.get("cron") or (schedule.origin == Origin.FILE and schedule.next_at)
    ):
        _start_afresh(schedule)


def _start_afresh(schedule: Schedule) -> None:
    # From its last run, if the clock has been set back to before that.
    now = max(clock.now(), schedule.last_at or 0)
    set_timer(
        schedule,
        None if schedule.paused else schedules.first_time(schedules.spec_of(schedule), now),
    )


def _remove(schedule: Schedule) -> None:
    schedule.change(deleted=True)
    set_timer(schedule, None)
