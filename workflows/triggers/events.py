"""A trigger's events: each is stored once, and starts an occurrence when its turn comes."""

import json

from crew import agents, schedules
from crew.base import clock
from crew.base.errors import CrewError, TooMany
from crew.base.files import storable
from crew.base.secrets import redact
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import savepoint, transaction
from crew.db.tables import Conversation, Run
from crew.flows import library as flows
from crew.marks import store as marks
from crew.schedules.tables import IS_TRIGGERED, Firing, Schedule, TriggerEvent, WatchedFile
from crew.scripts import library as scripts
from crew.text import t
from tasks import control
from tasks.steps import Commit, Wait
from tasks.table import Lane, Step
from workflows.runs.queries import unfinished_runs
from workflows.schedules import firing, starting
from workflows.schedules.results import Scheduled
from workflows.schedules.starting import Event
from workflows.schedules.views import queued_count
from workflows.seams import queue_step, step

MOST_QUEUED = 1000


@compiled.rows
def triggered() -> Query[Schedule]:
    return Schedule.select().where(~Schedule.deleted, IS_TRIGGERED).order_by(Schedule.id)


@compiled.first
def known_as(schedule_id: int, key: str) -> Query[TriggerEvent]:
    own = TriggerEvent.schedule_id == schedule_id
    return TriggerEvent.select().where(own, TriggerEvent.key == key)


def room_in(schedule: Schedule) -> int:
    return max(MOST_QUEUED - queued_count(schedule.id), 0)


def add(schedule: Schedule, key: str, event: Event, sources: marks.Sources) -> None:
    """Inside a commit. A key that is known adds nothing."""
    if known_as(schedule.id, key):
        return
    if not room_in(schedule):
        raise TooMany(
            t("{n} events already wait for this job. Send it again later.", n=f"{MOST_QUEUED:,}")
        )
    content = json.loads(storable(json.dumps(event, ensure_ascii=False)))
    TriggerEvent.add(schedule_id=schedule.id, key=key, content=content, sources=sources)
    start_next(schedule.id)


def start_next(schedule_id: int) -> None:
    """As many as may be at work together. They stay in the queue while the job is broken."""
    while _is_next(Schedule.load(schedule_id)):
        with transaction():
            if not (event := _is_next(schedule := Schedule.load(schedule_id))):
                return
            if fault := _fault_in(schedule):
                report(schedule, fault)
                return
            try:
                with savepoint():
                    run = starting.start(schedule, event.created_at, False, event.content)
            except CrewError as error:  # Such as a file that has gone since.
                run = starting.failed_run(schedule, str(error))
            marks.add_to_conversation(run.conversation_id, event.sources)
            firing.record(schedule, event.created_at, outcome=Firing.RAN, run_id=run.id)
            schedule.change(last_at=clock.now(), problem=None)
            event.change(is_queued=False, content={})


def _fault_in(schedule: Schedule) -> str | None:
    spec = schedules.spec_of(schedule)
    try:
        agents.agent(schedule.agent)
        if spec.script_name:
            scripts.load(spec.script_name)
        if spec.flow:
            flows.load(spec.flow)
    except CrewError as error:
        return str(error)
    return None


def report(schedule: Schedule, why: str | None, is_lasting: bool = True) -> None:
    """The Jobs page shows it. Of one that lasts until it is mended, the owner is also told."""
    why = why and storable(redact(why))
    if Schedule.value("problem", schedule.id) != why:
        with transaction():
            Schedule.load(schedule.id).change(problem=why)
            if why and is_lasting:
                failed = starting.failed_run(schedule, why)
                firing.record(schedule, clock.now(), outcome=Firing.FAILED, run_id=failed.id)


def _is_next(schedule: Schedule) -> TriggerEvent | None:
    if schedule.paused or schedule.deleted or not (event := _oldest_queued(schedule.id)):
        return None
    own = Conversation.id == Run.conversation_id, Conversation.series == schedule.ref
    at_work = unfinished_runs(Run.kind == Scheduled.name).join(Conversation, on=own[0] & own[1])
    return event if at_work.count() < schedules.spec_of(schedule).at_once else None


@compiled.first
def _oldest_queued(schedule_id: int) -> Query[TriggerEvent]:
    own = TriggerEvent.schedule_id == schedule_id, TriggerEvent.is_queued == 1
    return TriggerEvent.select().where(*own).order_by(TriggerEvent.id)


def on_end(run: Run) -> None:
    if run.kind == Scheduled.name:
        schedule = Schedule.behind(Conversation.load(run.conversation_id))
        if schedule.is_triggered and not schedule.problem and _oldest_queued(schedule.id):
            queue_step(next_event, run, schedule=schedule.id)


@step(Lane.QUICK, follows_run=True)
def next_event(step: Step) -> Commit:
    def commit() -> Wait | None:
        others = (each for each in control.unfinished_steps(step.run_id or 0) if each != step)
        if any(each.kind == "schedule_result" for each in others):  # The next run is told that.
            return Wait(clock.now() + 0.02)
        start_next(step.input["schedule"])
        return None

    return commit


def prune_before(moment: float) -> None:
    gone = Schedule.select(Schedule.id).where(Schedule.deleted, Schedule.shelf.is_null())
    is_spent = (TriggerEvent.is_queued == 0) & (TriggerEvent.created_at < moment)
    with transaction():
        TriggerEvent.delete().where(is_spent | TriggerEvent.schedule_id.in_(gone)).execute()
        is_forgotten = (WatchedFile.gone_at < moment) | WatchedFile.schedule_id.in_(gone)
        WatchedFile.delete().where(is_forgotten).execute()
