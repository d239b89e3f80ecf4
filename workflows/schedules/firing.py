"""An occurrence: recording it, starting its turn and setting the next time are one commit."""

from functools import partial

from crew import agents, schedules
from crew.base import clock
from crew.base.errors import Conflict, CrewError, NotFound
from crew.base.files import storable
from crew.base.secrets import redact
from crew.config.settings import local_time, owners_language
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import savepoint, transaction
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Run
from crew.flows import library
from crew.schedules.tables import Firing, Occurrence, Schedule
from crew.text import duration, t
from tasks import control
from tasks.inspection import MANY_ATTEMPTS
from tasks.steps import Commit, Wait
from tasks.table import Cause, Lane, Step
from workflows.flows import starting as flows
from workflows.memory import upkeep
from workflows.runs import lifecycle
from workflows.runs.explain import explain_step
from workflows.runs.starting import start_turn
from workflows.schedules import registry, results, scripted
from workflows.seams import Explanation, kind_of_step, queue_step, step

LATE_SECONDS = 5
CATCH_UP_SECONDS = 300
PREVIOUS_RESULT_CHARS = 4000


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
    registry.follow_files()  # An edit made a moment ago cancels this step, and so its commit.

    def commit() -> Wait | None:
        schedule, now = Schedule.load(step.input["schedule"]), clock.now()
        spec, due = schedules.spec_of(schedule), schedule.next_at or now
        is_late = now - due > LATE_SECONDS
        if is_late and spec.missed == "skip":
            Occurrence.add(schedule_id=schedule.id, due_at=due, outcome=Firing.MISSED)
            now -= LATE_SECONDS  # One that has only just come due still runs.
        elif is_late and _is_catching_up(_last_run(schedule)) and _may_wait(step):
            return Wait(now + 1)
        else:
            _occur(schedule, due, is_late)
        schedule.change(last_at=due, step_id=None)
        registry.set_timer(schedule, schedules.time_after(spec, due, now))
        return None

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
            raise NotFound("A schedule takes pause, resume, run or delete.")
    return Schedule.load(schedule.id)


def _run_now(name: str) -> Occurrence:
    with transaction():
        previous = _last_run(schedule := schedules.find(name))
        if previous and (steps := _unfinished_work(previous)):
            busy = t("Its last run is still at work. Wait for that, or cancel it.")
            raise Conflict(f"{busy} {Run.ref_of(steps[0].run_id)}: {explain_step(steps[0]).state}")
        return _occur(schedule, clock.now(), is_late=False)


def _occur(schedule: Schedule, due: float, is_late: bool) -> Occurrence:
    record = partial(Occurrence.add, schedule_id=schedule.id, due_at=due, late=is_late)
    previous = _last_run(schedule)
    if previous and (steps := _unfinished_work(previous)):
        _hurry_or_report(schedule, previous, steps)
        return record(outcome=Firing.SKIPPED)
    if previous:  # Or a job that keeps failing would fill the queue's list.
        for run in results.runs_of_occurrence(previous.conversation_id):
            for each in (run, *run.children()):
                lifecycle.dismiss_failures(each, keep_unsettled=True)
    try:
        with savepoint():
            return record(outcome=Firing.RAN, run_id=_start(schedule, due, is_late).id)
    except CrewError as error:
        return record(outcome=Firing.FAILED, run_id=_failed_run(schedule, str(error)).id)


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


def _failed_run(schedule: Schedule, why: str) -> Run:
    """For an occurrence that cannot start, so that it is shown and told like any failure."""
    conversation = _own_conversation(schedule)
    run = Run.add(
        conversation_id=conversation.id,
        agent=schedule.agent,
        title=conversation.title,
        kind=results.Scheduled.name,
        autonomous=False,
        approval_ttl=0,
        max_steps=0,
    )
    lifecycle.end(run, RunStatus.FAILED, "error", storable(redact(why)))
    return run


def _own_conversation(schedule: Schedule) -> Conversation:
    title = schedules.title_of(schedule)
    return Conversation.add(
        agent=schedule.agent, title=title, delegated=True, autonomous=True, series=schedule.ref
    )


def _start(schedule: Schedule, due: float, is_late: bool) -> Run:
    spec, title = schedules.spec_of(schedule), schedules.title_of(schedule)
    conversation, kind = _own_conversation(schedule), results.Scheduled.name
    if spec.flow:
        agent = agents.agent(schedule.agent)
        output = spec.output and spec.output.replace("{date}", local_time(due).split()[0])
        given = spec.inputs, output, flows.owners_paths(agent)
        ordered = flows.order(library.load(spec.flow), agent, *given)
        run = flows.start_flow(ordered, conversation=conversation, kind=kind)
    elif spec.script:
        then = spec.then_prompt and f"{spec.then_prompt}\n\n{_briefing(schedule, due, is_late)}"
        script = partial(scripted.first_step, spec.script, then)
        run = start_turn(
            title, conversation_ref=conversation.ref, by_owner=False, kind=kind, prepare=script
        )
    elif spec.memory:
        run = upkeep.start(schedule.agent, spec.memory, conversation=conversation, run_kind=kind)
    else:
        reminder = partial(queue_step, remind, text=spec.message) if spec.message else None
        text = spec.message or f"{spec.prompt}\n\n{_briefing(schedule, due, is_late)}"
        run = start_turn(
            text, conversation_ref=conversation.ref, by_owner=False, kind=kind, prepare=reminder
        )
    conversation.change(title=title)
    run.change(title=title, approval_ttl=spec.approval_ttl_seconds or run.approval_ttl)
    return run


def _briefing(schedule: Schedule, due: float, is_late: bool) -> str:
    late = (
        f" It is {duration(clock.now() - due)} late, because Crew was not running."
        if is_late
        else ""
    )
    last = (schedule.last_result or "")[:PREVIOUS_RESULT_CHARS]
    return (
        f"[Crew] This is a scheduled job, due at {local_time(due)}.{late} No one is watching. "
        "Your answer is sent to the owner. "
        f"If there is nothing to tell, answer only {scripted.NO_REPLY}."
        + (f"\nThe last result that you sent was:\n{last}" if last else "")
    )
