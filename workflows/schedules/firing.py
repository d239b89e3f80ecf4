"""An occurrence: recording it, starting its turn and setting the next time are one commit."""

from functools import partial

from crew import schedules
from crew.base import clock
from crew.base.errors import Conflict, CrewError, NotFound
from crew.config.settings import local_time, owners_language
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import savepoint, transaction
from crew.db.enums import RunStatus
from crew.db.tables import Run
from crew.schedules.tables import Firing, Occurrence, Schedule
from crew.text import duration, t
from tasks import control
from tasks.inspection import MANY_ATTEMPTS
from tasks.steps import Commit, Wait
from tasks.table import Cause, Lane, Step
from workflows.runs import lifecycle
from workflows.runs.explain import explain_step
from workflows.schedules import following, registry, results, starting
from workflows.schedules.timers import LATE_SECONDS, PULLED_FROM
from workflows.schedules.uptime import uptime
from workflows.seams import Explanation, kind_of_step, step

CATCH_UP_SECONDS = 300


def _explain(step: Step) -> Explanation:
    schedule, due = Schedule.load(step.input["schedule"]), step.due_at or 0
    state = t(
        "The schedule “{name}” is next due at {time}, in {left}.",
        name=schedules.title_of(schedule),
        time=local_time(due),
        left=duration(due - clock.now()),
    )
    return Explanation(state, f"`crew schedule run {schedule.ref}` runs it now.")


@step(Lane.QUICK, explain=_explain, is_timer=True)
def schedule_fire(step: Step) -> Commit:
    # An edit or a clock's correction a moment ago cancels this step, and so its commit.
    following.follow(Schedule.value("agent", step.input["schedule"]))
    up_since = uptime().follow_clock()

    def commit() -> Wait | None:
        schedule, now = Schedule.load(step.input["schedule"]), clock.now()
        spec, due = schedules.spec_of(schedule), schedule.next_at or now
        if due > now:
            return Wait(due)
        # However long it has waited behind others, it is late only if Crew was not there for it.
        was_held = "was_held" in step.state
        is_late = was_held or up_since - due > LATE_SECONDS
        if is_late and spec.missed == "skip" and not (was_held and spec.is_once):
            record(schedule, due, outcome=Firing.MISSED)
            now = (now if was_held else up_since) - LATE_SECONDS  # One due since then still runs.
        elif is_late and _is_catching_up(_last_run(schedule)) and _may_wait(step):
            return Wait(now + 1)
        else:
            _occur(schedule, due, is_late)
        next_at = schedules.time_after(spec, due, now)
        schedule.change(last_at=due, next_at=next_at, step_id=step.id if next_at else None)
        if next_at is None:
            return None
        before = step.state.get(PULLED_FROM, 0)
        step.state = {PULLED_FROM: before} if before > next_at else {}
        step.change(attempts=0)  # Or the restarts of a year would make it look stuck.
        return Wait(next_at)

    return commit


# Its text is kept, since an old reminder can still be snoozed.
@step(Lane.QUICK, reads_inbox=lambda _: False, keeps_payload=True)
def remind(step: Step) -> Commit:
    """The whole turn of a `message:` schedule."""
    return lambda: lifecycle.end(Run.load(step.run_id), RunStatus.DONE, reply=step.input["text"])


def act(name: str, action: str) -> Schedule:
    """What the owner can do to a schedule, from the page, a channel or the terminal."""
    schedule = schedules.find(name)
    match action:
        case "pause" | "resume":
            registry.pause(schedule.ref, paused=action == "pause")
        case "run":
            _run_now(schedule.ref)
        case "delete":
            registry.delete(schedule.id)
        case _:
            raise NotFound(t("A schedule takes pause, resume, run or delete."))
    return Schedule.load(schedule.id)


def _run_now(name: str) -> Occurrence:
    with transaction():
        previous = _last_run(schedule := schedules.find(name))
        if schedule.is_triggered:
            raise Conflict(t("A trigger runs only with an event. Send it one, or retry its run."))
        if previous and (steps := _unfinished_work(previous)):
            busy = t("Its last run is still at work. Wait for that, or cancel it.")
            raise Conflict(f"{busy} {Run.ref_of(steps[0].run_id)}: {explain_step(steps[0]).state}")
        return _occur(schedule, clock.now(), is_late=False)


def _occur(schedule: Schedule, due: float, is_late: bool) -> Occurrence:
    add = partial(record, schedule, due, late=is_late)
    previous = _last_run(schedule)
    if previous and (steps := _unfinished_work(previous)):
        _hurry_or_report(schedule, previous, steps)
        return add(outcome=Firing.SKIPPED)
    if previous:  # Or a job that keeps failing would fill the queue's list.
        for run in results.runs_of_occurrence(previous.conversation_id):
            for each in (run, *run.children()):
                lifecycle.dismiss_failures(each, keep_unsettled=True)
    try:
        with savepoint():
            return add(outcome=Firing.RAN, run_id=starting.start(schedule, due, is_late).id)
    except CrewError as error:
        return add(outcome=Firing.FAILED, run_id=starting.failed_run(schedule, str(error)).id)


def record(schedule: Schedule, due: float, **columns: object) -> Occurrence:
    while _occurrence_at(schedule.id, due):  # A clock that was corrected has come here again.
        due += 0.001
    return Occurrence.add(schedule_id=schedule.id, due_at=due, **columns)


@compiled.first
def _occurrence_at(schedule_id: int, due: float) -> Query[Occurrence]:
    own = Occurrence.schedule_id == schedule_id
    return Occurrence.select().where(own, Occurrence.due_at == due)


def _last_run(schedule: Schedule) -> Run | None:
    last = _last_that_ran(schedule.id)
    return Run.load(last.run_id) if last else None


@compiled.first
def _last_that_ran(schedule_id: int) -> Query[Occurrence]:
    ran = Occurrence.schedule_id == schedule_id, Occurrence.run_id.is_null(False)
    return Occurrence.select().where(*ran).order_by(Occurrence.id.desc())


def _unfinished_work(first: Run) -> list[Step]:
    """Its background jobs count, or a schedule could pile them up."""
    runs = results.runs_of_occurrence(first.conversation_id)
    steps = (step for run in runs for step in control.unfinished_in(run.id))
    return [step for step in steps if kind_of_step(step) is not results.schedule_result]


def _hurry_or_report(schedule: Schedule, previous: Run, steps: list[Step]) -> None:
    for each in steps:
        if each.is_blocked:  # Credit may have been added. The owner has been told already.
            control.end_wait(each.id)
    if held_up := [
        s for s in _retrying(previous) if s.attempts >= MANY_ATTEMPTS and "told" not in s.state
    ]:
        with owners_language():
            results.tell_of_failure(schedule, previous, held_up[0].error or "")


def _retrying(run: Run) -> list[Step]:
    steps = control.unfinished_in(run.id)
    return [step for step in steps if step.cause == Cause.RETRY and not step.is_blocked]


def _is_catching_up(run: Run | None) -> bool:
    """A run that the downtime cut short is finishing now, which is no reason to skip the next."""
    return bool(run and not run.ended and (control.active_step_in(run.id) or _retrying(run)))


def _may_wait(step: Step) -> bool:
    step.state["waited"] = step.state.get("waited", 0) + 1
    return bool(step.state["waited"] <= CATCH_UP_SECONDS)
