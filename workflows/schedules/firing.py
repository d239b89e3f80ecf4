"""An occurrence: recording it, starting its turn and setting the next time are one commit."""

from functools import partial

from crew import agents, schedules
from crew.base import clock
from crew.base.errors import Conflict, CrewError, NotFound
from crew.base.files import storable
from crew.base.secrets import redact
from crew.config.settings import local_time, owners_language
from crew.db.connection import savepoint, transaction
from crew.db.tables import Conversation, Occurrence, Run, Schedule
from crew.flows import library
from crew.text import duration, t
from tasks import control
from tasks.inspection import MANY_ATTEMPTS
from tasks.steps import Commit, Wait, step
from tasks.table import QUICK, UNFINISHED, Step
from workflows import runs
from workflows.flows import starting as flows
from workflows.inbound import start_turn
from workflows.memory import upkeep
from workflows.queueing import queue_step
from workflows.schedules import registry, results, scripted

LATE_SECONDS = 5
CATCH_UP_SECONDS = 300
PREVIOUS_RESULT_CHARS = 4000


@step(QUICK)
def schedule_fire(step: Step) -> Commit:
    registry.follow_files()  # An edit made a moment ago cancels this step, and so its commit.

    def commit() -> Wait | None:
        schedule, now = Schedule.load(step.input["schedule"]), clock.now()
        spec, due = schedules.spec_of(schedule), schedule.next_at or now
        is_late = now - due > LATE_SECONDS
        if is_late and spec.missed == "skip":
            Occurrence.add(schedule_id=schedule.id, due_at=due, outcome="missed")
            now -= LATE_SECONDS  # One that has only just come due still runs.
        elif is_late and _is_catching_up(_last_run(schedule)) and _may_wait(step):
            return Wait(now + 1)
        else:
            _occur(schedule, due, is_late)
        schedule.change(last_at=due, step_id=None)
        registry.set_timer(schedule, schedules.time_after(spec, due, now))
        return None

    return commit


@step(QUICK)
def remind(step: Step) -> Commit:
    """The whole turn of a `message:` schedule."""
    return lambda: runs.end(Run.load(step.run_id), "done", reply=step.input["text"])


def act(name: str, action: str) -> Schedule:
    """What the owner can do to a schedule, from any door."""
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
        occurrence = _occur(schedules.find(name), clock.now(), is_late=False)
        if occurrence.outcome == "skipped":
            raise Conflict(t("Its last run is still at work. Wait for that, or cancel it."))
        return occurrence


def _occur(schedule: Schedule, due: float, is_late: bool) -> Occurrence:
    record = partial(Occurrence.add, schedule_id=schedule.id, due_at=due, late=is_late)
    previous = _last_run(schedule)
    if previous and not previous.ended:
        if held_up := [each for each in _retrying(previous) if each.attempts >= MANY_ATTEMPTS]:
            with owners_language():
                results.tell_of_failure(schedule, previous, held_up[0].error or "")
        return record(outcome="skipped")
    if previous:  # Or a job that keeps failing would fill the queue's list.
        runs.dismiss_failures(previous, keep_unsettled=True)
    try:
        with savepoint():
            return record(outcome="ran", run_id=_start(schedule, due, is_late).id)
    except CrewError as error:
        return record(outcome="failed", run_id=_failed_run(schedule, str(error)).id)


def _last_run(schedule: Schedule) -> Run | None:
    last = Occurrence.first("schedule_id = ? AND run_id IS NOT NULL ORDER BY id DESC", schedule.id)
    return Run.load(last.run_id) if last else None


def _retrying(run: Run) -> list[Step]:
    return Step.where(f"{UNFINISHED} AND cause = 'retry' AND scope = ?", run.id)


def _is_catching_up(run: Run | None) -> bool:
    """A run that the downtime cut short is finishing now, which is no reason to skip the next."""
    return bool(run and not run.ended and (control.has_work(run.id) or _retrying(run)))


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
        autonomous=False,
        approval_ttl=0,
        max_steps=0,
    )
    runs.end(run, "failed", "error", storable(redact(why)))
    return run


def _own_conversation(schedule: Schedule) -> Conversation:
    title = schedules.title_of(schedule)
    return Conversation.add(
        agent=schedule.agent, title=title, delegated=True, autonomous=True, schedule_id=schedule.id
    )


def _start(schedule: Schedule, due: float, is_late: bool) -> Run:
    spec, title = schedules.spec_of(schedule), schedules.title_of(schedule)
    conversation = _own_conversation(schedule)
    if spec.flow:
        agent = agents.agent(schedule.agent)
        output = spec.output and spec.output.replace("{date}", local_time(due).split()[0])
        given = spec.inputs, output, flows.owners_paths(agent)
        ordered = flows.order(library.load(spec.flow), agent, *given)
        run = flows.start_flow(ordered, conversation=conversation)
    elif spec.script:
        then = spec.then_prompt and f"{spec.then_prompt}\n\n{_briefing(schedule, due, is_late)}"
        script = partial(scripted.first_step, spec.script, then)
        run = start_turn(title, conversation_ref=conversation.ref, by_owner=False, prepare=script)
    elif spec.memory:
        run = upkeep.start(schedule.agent, spec.memory, conversation=conversation)
    else:
        reminder = partial(queue_step, "remind", text=spec.message) if spec.message else None
        text = spec.message or f"{spec.prompt}\n\n{_briefing(schedule, due, is_late)}"
        run = start_turn(text, conversation_ref=conversation.ref, by_owner=False, prepare=reminder)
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
        f"If there is nothing to tell, answer only {results.NO_REPLY}."
        + (f"\nThe last result that you sent was:\n{last}" if last else "")
    )
