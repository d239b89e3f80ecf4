"""Running a step: claim, work, commit.

A step function does its work with no transaction open, then returns its commit: a function that
writes the result and starts the next steps. The commit runs only if the claim is still ours, and
runs again if the database refuses it, so it must read afresh any row that it changes.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from crew.base import clock
from crew.base.errors import CrewError, StorageUnavailable
from crew.base.files import storable
from crew.base.secrets import redact
from crew.base.watching import one_look
from crew.config.settings import owners_language
from crew.db.connection import transaction
from crew.text import t
from tasks import control
from tasks.broker import huey, storage
from tasks.recovery import CUTS_BEFORE_FAILING
from tasks.table import EVENTS_KEPT, Cause, Lane, Step, StepStatus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wait:
    """Park the step, holding no worker, until its signal or its time comes."""

    until: float | None = None
    key: str | None = None


@dataclass(frozen=True)
class Retry:
    at: float
    why: str


@dataclass(frozen=True)
class Blocked:
    """Park the step on a fault that only the owner can mend. The queue lists it as stuck."""

    why: str
    key: str


@dataclass(frozen=True)
class Fail:
    why: str
    handled: bool = False  # The commit has dealt with it, so the failure hook is not called.


Outcome = Wait | Retry | Blocked | Fail | None  # None is done.
Commit = Callable[[], Outcome]
StepFunction = Callable[[Step], Commit]
FailureHook = Callable[[Step, str], None]


@dataclass(frozen=True, eq=False)
class Task:
    """A kind of step. Its function's name is the kind that is stored, so that name is final."""

    function: StepFunction
    lane: Lane

    def __str__(self) -> str:
        return self.function.__name__


# The attempts at work in this process, with the monotonic time when each began.
at_work: dict[threading.Thread, tuple[Step, float]] = {}
uncommitted: dict[int, str] = {}  # By step: why the database refuses its result.


def register(tasks: Iterable[Task], on_failure: FailureHook) -> None:
    """Makes these the Huey tasks. `on_failure` joins the commit that fails any of them."""
    huey.forget_tasks()
    for task in (*tasks, Task(unknown_kind, Lane.QUICK)):
        huey.task(name=str(task), lane=task.lane)(_attempting(task, on_failure))


def _attempting(task: Task, on_failure: FailureHook) -> Callable[[Step], None]:
    # Why a step fails or waits is kept as a sentence, which the owner reads.
    return owners_language()(lambda claimed: _attempt(task, on_failure, claimed))


def add_step(kind: Task | str, wait: Wait | None = None, **columns: Any) -> Step:
    """Adds a step to the queue, as part of the open transaction."""
    if (line := columns.get("line")) and control.first_in_line(line):
        wait = Wait()
    new = Step(kind=str(kind), **_placed(wait), **columns)
    task = huey.task_for(new)
    new.lane = task.lane
    huey.enqueue(task)
    return new


def _placed(wait: Wait | None) -> dict[str, Any]:
    if wait is None or (wait.key and control.take_signal(wait.key)):
        return {"status": StepStatus.QUEUED, "due_at": clock.now()}
    return {"status": StepStatus.WAITING, "due_at": wait.until, "awaits": wait.key}


def _attempt(task: Task, on_failure: FailureHook, claimed: Step) -> None:
    worker, began = threading.current_thread(), time.monotonic()
    at_work[worker] = claimed, began
    try:
        if claimed.cuts >= CUTS_BEFORE_FAILING:
            raise CrewError(
                t(
                    "The server died {cuts} times while this step ran, even with no other work "
                    "beside it, so Crew stopped trying. Look for a tool that crashes or uses up "
                    "memory.",
                    cuts=claimed.cuts,
                )
            )
        with one_look():
            commit = task.function(claimed)
    except BaseException as error:
        commit = partial(Fail, _describe(claimed, error))
    finally:
        at_work.pop(worker, None)

    claimed.worked += time.monotonic() - began
    # A commit that raises fails the step. If the failure hook raises too, it fails without it.
    for skip_hook in (False, True):
        try:
            return _commit(claimed, task.lane, commit, on_failure)
        except Exception as error:
            commit = partial(Fail, _describe(claimed, error), handled=skip_hook)
    return _commit(claimed, task.lane, commit, on_failure)


def _commit(claimed: Step, lane: Lane, commit: Commit, on_failure: FailureHook) -> None:
    """Keeps the result for as long as the database refuses it. The work is never redone."""
    while True:
        try:
            with (
                transaction(5),
                storage.handing_over(claimed),
            ):
                for write in claimed.always:
                    write()
                row = Step.load(claimed.id)
                if claimed.still_holds(row):
                    _settle(row, claimed, lane, outcome := commit())
                    if isinstance(outcome, Fail) and not outcome.handled:
                        on_failure(row, outcome.why)
                else:
                    late = {**row.output, "late": claimed.output}
                    row.change(output=late, events=row.with_event("late"))
            uncommitted.pop(claimed.id, None)
            return
        except StorageUnavailable as error:
            uncommitted[claimed.id] = str(error)
            log.warning("Step %s keeps its result and will commit again. %s", claimed.ref, error)
            time.sleep(1)


def _settle(row: Step, claimed: Step, lane: Lane, outcome: Outcome) -> None:
    now = clock.now()
    changes: dict[str, Any]
    match outcome:
        case Wait():
            changes = _placed(outcome) | {"cause": Cause.WAIT}
        case Retry(at, why):
            changes = _placed(Wait(at)) | _after_fault(row, why)
        case Blocked(why, key):
            changes = _placed(Wait(key=key)) | _after_fault(row, why) | {"needs_attention": True}
        case Fail(why):
            changes = {"status": StepStatus.FAILED, "error": why, "ended_at": now}
            changes["needs_attention"] = True
        case None:
            changes = {"status": StepStatus.DONE, "error": None, "ended_at": now}
    kept = {"state": claimed.state, "output": claimed.output, "worked": claimed.worked}
    spans = [*row.spans, [row.claimed_at, now]][-EVENTS_KEPT:]
    row.change(lane=lane, cuts=0, spans=spans, **kept, **changes)
    if row.line:
        control.let_next_in_line_go(row)


def _after_fault(row: Step, why: str) -> dict[str, Any]:
    return {"cause": Cause.RETRY, "error": why, "events": row.with_event("retry", why)}


def _describe(claimed: Step, error: BaseException) -> str:
    if isinstance(error, CrewError):
        return storable(redact(str(error)))
    log.error("Step %s (%s) raised an error", claimed.ref, claimed.kind, exc_info=error)
    return storable(
        redact(
            t(
                "Unexpected {kind}: {error}. The log has the details.",
                kind=type(error).__name__,
                error=error,
            )
        )
    )


def unknown_kind(claimed: Step) -> Commit:
    raise CrewError(
        t("This release of Crew has no step of the kind '{kind}'. Upgrade Crew.", kind=claimed.kind)
    )
