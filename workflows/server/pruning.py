"""Dropping the bulk of old steps. Messages, calls, approvals and spend stay as they are."""

from typing import Any

from peewee import fn

from crew.base import clock
from crew.config.settings import config
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import transaction
from crew.db.enums import RunStatus
from crew.db.tables import Call, Message, Output, Run
from tasks import inspection
from tasks.table import Step, StepStatus
from workflows.runs.queries import TREE_ID
from workflows.seams import engine, kind_of_step
from workflows.views.runs import steps_after

BATCH = 20  # Runs in one commit, so that turns are not held up.
KEPT_CHARS = 100  # Ids and names are shorter, and the pages go on using those.


def prune() -> int:
    """Returns how many runs it has pruned."""
    if (days := config().prune_after_days) is None:
        return 0
    count, before = 0, clock.now() - days * 86400
    while True:
        with transaction():
            due = _due(before)
            for run in due:
                _prune(run)
        count += len(due)
        if len(due) < BATCH:
            break
    for prune_more in filter(None, (feature.prune_before for feature in engine().features)):
        prune_more(before)
    return count


@compiled.rows
def _due(before: float) -> Query[Run]:
    """A halted or failed run can still be continued, and any open step may read all of its tree."""
    over, kin, root = [RunStatus.DONE, RunStatus.CANCELLED], Run.alias(), Run.alias()
    with_open_steps = Step.select(fn.coalesce(kin.root_id, kin.id)).join(
        kin, on=kin.id == Step.run_id
    )
    return (
        Run.select()
        .where(Run.pruned == 0, Run.status.in_(over), Run.ended_at < before)
        .where(TREE_ID.not_in(with_open_steps.where(inspection.LISTED)))
        .where(fn.EXISTS(root.select(root.id).where(root.id == TREE_ID, root.status.in_(over))))
        .limit(BATCH)
    )


def _prune(run: Run) -> None:
    for step in steps_after(run.id, 0, -1):
        # A failed delivery can still be retried.
        if step.status != StepStatus.FAILED and not kind_of_step(step).keeps_payload:
            payloads = {
                name: _shortened(getattr(step, name)) for name in ("input", "state", "output")
            }
            step.change(events=[], spans=[], **payloads)
    _drop_outputs(run.id)
    for prune_more in filter(None, (feature.prune_run for feature in engine().features)):
        prune_more(run)
    run.change(pruned=True)


@compiled.tuples
def _drop_outputs(run_id: int) -> Any:
    messages = Message.select(Message.id).where(Message.run_id == run_id)
    return Output.delete().where(
        Output.id.in_(Call.select(Call.id).where(Call.message_id.in_(messages)))
    )


def _shortened(payload: dict[str, Any]) -> dict[str, Any]:
    def short(value: Any) -> Any:
        if isinstance(value, str):
            return value[:KEPT_CHARS]
        return type(value)() if len(str(value)) > KEPT_CHARS else value

    return {key: short(value) for key, value in payload.items()}
