"""The @step decorator: claim, work, commit.

A step function does its work with no transaction open, then returns its commit: a function that
writes the result and starts the next steps. The commit runs only if the claim is still ours, and
runs again if the database refuses it, so it must read afresh any row that it changes.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from crew.base import clock
from crew.base.errors import CrewError, StorageUnavailable
from crew.base.files import storable
from crew.base.secrets import redact
from crew.base.watching import one_look
from crew.db.connection import transaction
from tasks import control
from tasks.broker import huey, storage
from tasks.recovery import CUTS_BEFORE_FAILING
from tasks.table import EVENTS_KEPT, QUICK, Step

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wait:
    """Park the step, holding no worker, until it is woken or the time comes."""

    until: float | None = None


@dataclass(frozen=True)
class Retry:
    at: float
    why: str


@dataclass(frozen=True)
class Fail:
    why: str
    handled: bool = False  # The commit has dealt with it, so the failure hook is not called.


Outcome = Wait | Retry | Fail | None  # None is done.
Commit = Callable[[], Outcome]
StepFunction = Callable[[Step], Commit]
FailureHook = Callable[[Step, str], None]

_failure_hooks: list[FailureHook] = []

# The attempts at work in this process, with the monotonic time when each began.
at_work: dict[threading.Thread, tuple[Step, float]] = {}
uncommitted: dict[int, str] = {}  # By step: why the database refuses its result.


def step(lane: str) -> Callable[[StepFunction], StepFunction]:
    """Registers a function as a Huey task. Its name is the kind that is stored, so it is final."""

    def register(function: StepFunction) -> StepFunction:
        def attempt(claimed: Step) -> None:
            _attempt(function, lane, claimed)

        huey.task(name=function.__name__, lane=lane)(attempt)
        return function

    return register


def on_failure(hook: FailureHook) -> FailureHook:
    """Registers what else happens in the commit that fails a step."""
    _failure_hooks.append(hook)
    return hook


def add_step(kind: str, wait: Wait | None = None, **columns: Any) -> Step:
    """Adds a step to the queue, as part of the open transaction."""
    if (line := columns.get("line")) and control.first_in_line(line):
        wait = Wait()
    if wait:
        new = Step(kind=kind, status="waiting", due_at=wait.until, **columns)
    else:
        new = Step(kind=kind, status="queued", due_at=clock.now(), **columns)
    task = huey.task_for(new)
    new.lane = task.lane
    huey.enqueue(task)
    return new


def _attempt(function: StepFunction, lane: str, claimed: Step) -> None:
    worker, began = threading.current_thread(), time.monotonic()
    at_work[worker] = claimed, began
    try:
        if claimed.cuts >= CUTS_BEFORE_FAILING:
            raise CrewError(
                f"The server died {claimed.cuts} times while this step ran, even with no other "
                "work beside it, so Crew stopped trying. Look for a tool that crashes or uses up "
                "memory."
            )
        with one_look():
            commit = function(claimed)
    except BaseException as error:
        commit = partial(Fail, _describe(claimed, error))
    finally:
        at_work.pop(worker, None)

    claimed.worked += time.monotonic() - began
    # A commit that raises fails the step. If the failure hook raises too, it fails without it.
    for skip_hook in (False, True):
        try:
            return _commit(claimed, lane, commit)
        except Exception as error:
            claimed.may_sync_later = False
            commit = partial(Fail, _describe(claimed, error), handled=skip_hook)
    return _commit(claimed, lane, commit)


def _commit(claimed: Step, lane: str, commit: Commit) -> None:
    """Keeps the result for as long as the database refuses it. The work is never redone."""
    while True:
        try:
            with (
                transaction(5, is_synced=not claimed.may_sync_later),
                storage.handing_over(claimed),
            ):
                for write in claimed.always:
                    write()
                row = Step.load(claimed.id)
                if claimed.still_holds(row):
                    _settle(row, claimed, lane, commit())
                else:
                    late = {**row.output, "late": claimed.output}
                    row.change(output=late, events=row.with_event("late"))
            uncommitted.pop(claimed.id, None)
            return
        except StorageUnavailable as error:
            uncommitted[claimed.id] = str(error)
            log.warning("Step %s keeps its result and will commit again. %s", claimed.ref, error)
            time.sleep(1)


def _settle(row: Step, claimed: Step, lane: str, outcome: Outcome) -> None:
    changes: dict[str, Any]
    match outcome:
        case Wait(until):
            changes = {"status": "waiting", "cause": "wait", "due_at": until}
        case Retry(at, why):
            changes = {"status": "waiting", "cause": "retry", "due_at": at, "error": why}
            changes["events"] = row.with_event("retry", why)
        case Fail(why):
            changes = {"status": "failed", "error": why, "ended_at": clock.now()}
            changes["needs_attention"] = True
        case None:
            changes = {"status": "done", "error": None, "ended_at": clock.now()}
    kept = {"state": claimed.state, "output": claimed.output, "worked": claimed.worked}
    spans = [*row.spans, [row.claimed_at, clock.now()]][-EVENTS_KEPT:]
    row.change(lane=lane, cuts=0, spans=spans, **kept, **changes)
    control.let_next_in_line_go(row)
    if isinstance(outcome, Fail) and not outcome.handled:
        for hook in _failure_hooks:
            hook(row, outcome.why)


def _describe(claimed: Step, error: BaseException) -> str:
    if isinstance(error, CrewError):
        return storable(redact(str(error)))
    log.error("Step %s (%s) raised an error", claimed.ref, claimed.kind, exc_info=error)
    return storable(redact(f"Unexpected {type(error).__name__}: {error}. The log has the details."))


@step(QUICK)
def unknown_kind(claimed: Step) -> Commit:
    raise CrewError(f"This release of Crew has no step of the kind '{claimed.kind}'. Upgrade Crew.")
