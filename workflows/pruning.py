"""Dropping the bulk of old steps. Messages, calls, approvals and spend stay as they are."""

from typing import Any

from crew import clock
from crew.config.settings import config
from crew.db.connection import transaction
from crew.db.tables import Output, Run, Snapshot
from tasks.table import UNFINISHED, Step

BATCH = 20  # Runs in one commit, so that turns are not held up.
KEPT_CHARS = 100  # Ids and names are shorter, and the pages go on using those.
# A halted or failed run can still be continued. While any step of a tree is unfinished, it may
# read the others.
_DUE = f"""NOT pruned AND status IN ('done', 'cancelled') AND ended_at < ?
    AND coalesce(root_id, id) NOT IN (
        SELECT coalesce(kin.root_id, kin.id) FROM step JOIN run AS kin ON kin.id = step.run_id
        WHERE step.{UNFINISHED} OR (step.status = 'failed' AND needs_attention))
    AND (SELECT status FROM run AS root WHERE root.id = coalesce(run.root_id, run.id))
        IN ('done', 'cancelled')"""


def prune() -> int:
    """Returns how many runs it has pruned."""
    if (days := config().prune_after_days) is None:
        return 0
    count, before = 0, clock.now() - days * 86400
    while True:
        with transaction():
            due = Run.where(f"{_DUE} LIMIT ?", before, BATCH)
            for run in due:
                _prune(run)
        count += len(due)
        if len(due) < BATCH:
            return count


def _prune(run: Run) -> None:
    # A reminder's text stays, since it can still be snoozed.
    for step in Step.where("run_id = ? AND kind != 'remind'", run.id):
        payloads = {name: _shortened(getattr(step, name)) for name in ("input", "state", "output")}
        step.change(events=[], spans=[], **payloads)
    Snapshot.remove("id IN (SELECT id FROM step WHERE run_id = ?)", run.id)
    its_calls = "SELECT id FROM call WHERE message_id IN (SELECT id FROM message WHERE run_id = ?)"
    Output.remove(f"id IN ({its_calls})", run.id)
    run.change(pruned=True)


def _shortened(payload: dict[str, Any]) -> dict[str, Any]:
    def short(value: Any) -> Any:
        if isinstance(value, str):
            return value[:KEPT_CHARS]
        return type(value)() if len(str(value)) > KEPT_CHARS else value

    return {key: short(value) for key, value in payload.items()}
