"""Undo and redo. The step stores its whole plan before it moves a file, so no kill can lose it."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from crew.base import clock
from crew.base.bus import bus
from crew.base.errors import Clash, Conflict, CrewError
from crew.changes.applying import apply
from crew.changes.planning import plan
from crew.changes.tables import Recording, RecordingStatus, UndoNote, notes_in
from crew.db.connection import transaction
from crew.db.tables import Conversation, Run
from crew.text import t
from tasks import control
from tasks.steps import Commit, Retry, Wait
from tasks.table import Lane, Step, StepStatus
from workflows.changes import recording
from workflows.changes.summary import (
    Summary,
    by_folder,
    covered,
    is_open_to,
    with_descendants,
)
from workflows.changes.wording import listed, shown
from workflows.channels import outbox
from workflows.channels.events import Notice
from workflows.channels.outbox import Destination
from workflows.runs.queries import first_message
from workflows.seams import queue_step, step

RECHECK_SECONDS = 0.2
RETRY_SECONDS = 30
MOST_KEPT = 200  # Names, in the step's output.
_UNDONE = (
    "[Crew] The owner has undone the changes to files that were made for “{title}”: {names}. "
    "Read them again before you rely on them, and do not redo that work unless you are asked to."
)
_REDONE = "[Crew] The owner has brought back the changes that were made for “{title}”: {names}."


@dataclass(frozen=True)
class Undone(Notice):
    """Or redone, if not `can_redo`."""

    can_redo: bool


def request(runs: Sequence[Run], redo: bool = False, tell: Sequence[Destination] = ()) -> Step:
    """Queues the undo of these runs and their children: of all of them, or of none."""
    with transaction():
        _require_ended(runs)
        for earlier in control.unfinished_of_kind(str(undo)):
            if earlier.error and {run.id for run in runs} & {*earlier.input["runs"]}:
                raise Conflict(earlier.error)
        summary = Summary(runs)
        if not (redo or summary.files) and summary.warnings:
            raise Conflict(" ".join(summary.warnings))
        return queue_step(undo, runs[0], runs=[run.id for run in runs], redo=redo, tell=tell)


def await_ending(step: Step, meanwhile: Callable[[], object] = bool) -> Step:
    while not (step := Step.load(step.id)).ended_at:
        if step.error and step.status == StepStatus.WAITING:
            raise CrewError(step.error)
        meanwhile()
        if bus.wait(bus.snapshot, 0.05).closed:
            raise CrewError(t("Crew is stopping. This goes on when it starts again."))
        time.sleep(0.005)
    return step


def outcome_of(step: Step) -> str:
    """Of one that has ended. Raises Conflict if it has changed nothing because it could not."""
    if step.status != StepStatus.DONE:
        raise CrewError(step.error or "")
    return _in_words(step)


@step(Lane.QUICK, follows_run=True, waits_for=lambda _: t("files to be put back"))
def undo(step: Step) -> Commit:
    runs, key = [Run.load(each) for each in step.input["runs"]], f"undo:{step.id}"
    if not recording.under_way_as(key) and _is_winding_up(runs):
        return lambda: Wait(clock.now() + RECHECK_SECONDS)
    with ExitStack() as locks:
        for root in sorted({each.root for each in Summary(runs).recordings}):
            locks.enter_context(recording.lock_of(root))
        if not recording.under_way_as(key):
            step.output = _plan(step, runs, key)
        plans = recording.under_way_as(key)
        try:
            left = [name for each in plans for name in _carry_out(each, len(plans))]
        except OSError as error:  # Some files may have moved, so it has to be finished.
            why = t(
                "The files could not all be put back: {why}. Crew keeps trying.", why=error.strerror
            )
            return partial(Retry, clock.now() + RETRY_SECONDS, why)
    if plans:
        names = [
            _name(planned.root, change.path, len(plans))
            for planned in plans
            for change in planned.changes()
            if change.before.digest or change.after.digest
        ]
        step.output = {"count": len(names), "files": list(map(shown, names[:MOST_KEPT]))}
        step.output |= {"left": left[:MOST_KEPT]}
    return partial(_finish, step, plans)


def _carry_out(planned: Recording, folders: int) -> list[str]:
    """Returns what it had to leave."""
    stayed = apply(planned.root, planned.changes())
    recording.catch_up(planned)
    named = ((shown(_name(planned.root, path, folders)), why) for path, why in stayed.items())
    return [f"{name} ({why})" if why else name for name, why in named]


def news(run: Run) -> list[str]:
    """Inside a commit. A branch hears only of the turns that its history has."""
    told = []
    for conversation_id, before in Conversation.stretches_of(run.conversation_id):
        for note in notes_in(conversation_id):
            start = first_message(note.run_id)
            if run.conversation_id not in note.told and start and start.id < before:
                note.change(told=[*note.told, run.conversation_id])
                told.append(note.text)
    return told


def _plan(step: Step, runs: list[Run], key: str) -> dict[str, Any]:
    """Stores the plans, or returns why there are none."""
    if busy := _at_work_among(runs):
        return {"busy": busy.ref}
    summary, is_redo = Summary(runs), step.input["redo"]
    sources = summary.undone if is_redo else summary.standing
    if not (summary.can_redo if is_redo else summary.can_undo):
        return {"was_undone": summary.is_undone}
    plans = {}
    for root, paths in by_folder(sources).items():
        backward = {p: [c.reversed() for c in each[::-1]] for p, each in covered(paths).items()}
        plans[root] = plan(root, covered(paths) if is_redo else backward)
        if plans[root].clashes and not root.exists():
            return {"gone": shown(str(root))}
    if clashes := [_name(r, p, len(plans)) for r, each in plans.items() for p in each.clashes]:
        return {"count": len(clashes), "clashes": list(map(shown, clashes[:MOST_KEPT]))}
    looks = {r: recording.look(r, [move.path for move in each.moves]) for r, each in plans.items()}

    def write() -> None:
        _tell_model(runs, is_redo)
        for root, each in plans.items():
            recording.store_plan(runs[0].id, root, key, looks[root], each.moves)
        for source in sources:
            source.change(status=RecordingStatus.KEPT if is_redo else RecordingStatus.UNDONE)

    recording.committed(write)
    return {}


def _finish(step: Step, plans: list[Recording]) -> None:
    for planned in plans:
        Recording.remove(planned.id)
    run_id = step.run_id or 0
    try:
        words = _in_words(step)
        event = Undone(run_id, words, not step.input["redo"]) if plans else Notice(run_id, words)
    except Conflict as refusal:
        event = Notice(run_id, str(refusal))
    outbox.send(event, step.input["tell"])


def _in_words(step: Step) -> str:
    output, is_redo = step.output, step.input["redo"]
    if "busy" in output:
        raise _still_at_work(output["busy"])
    if "gone" in output:
        raise Conflict(t("{folder} is gone. Move it back there first.", folder=output["gone"]))
    if "clashes" in output:
        raise Clash(
            t(
                "Nothing was changed, because you or a later run have changed the same things in: "
                "{names}. Undo that run first, or edit those files by hand.",
                names=listed(output["clashes"], total=output["count"]),
            )
        )
    if "files" not in output:
        if is_redo:
            return t("Nothing has been undone, so there is nothing to redo.")
        return (
            t("That is undone already.") if output["was_undone"] else t("There is nothing to undo.")
        )
    words = [t("Redone.") if is_redo else t("Undone.")]
    if names := listed(output["files"], total=output["count"]):
        words.append(t("Files: {names}.", names=names))
    if names := listed(output["left"]):
        words.append(
            t(
                "These changed meanwhile or cannot be written, and stay as they are: {names}.",
                names=names,
            )
        )
    return " ".join(
        [*words, *([] if is_redo else Summary(map(Run.load, step.input["runs"])).warnings)]
    )


def _tell_model(runs: list[Run], is_redo: bool) -> None:
    for run in runs:
        root = run.root
        summary = Summary([run], is_open_to(root.agent))
        files = summary.undone_files if is_redo else summary.standing_files
        if names := listed([each.name for each in files]):
            text = (_REDONE if is_redo else _UNDONE).format(title=run.title, names=names)
            UndoNote.add(run_id=root.id, conversation_id=root.conversation_id, text=text)


def _require_ended(runs: Sequence[Run]) -> None:
    if busy := _at_work_among(runs):
        raise _still_at_work(busy.ref)


def _at_work_among(runs: Sequence[Run]) -> Run | None:
    return next((each for run in runs for each in with_descendants(run) if not each.ended), None)


def _still_at_work(ref: str) -> Conflict:
    return Conflict(t("{run} is still at work. Wait for it to end, or cancel it.", run=ref))


def _is_winding_up(runs: list[Run]) -> bool:
    """A run that has ended may still have a command to stop, or a copy to merge."""
    ended = (each for run in runs for each in with_descendants(run) if each.ended)
    steps = (step for each in ended for step in control.unfinished_steps(each.id))
    return any(step.kind != str(undo) for step in steps)


def _name(root: Path, path: str, folders: int) -> str:
    return str(root / path) if folders > 1 else path
