"""Dropping the bulk of old steps. Messages, calls, approvals and spend stay as they are."""

from typing import Any

from crew.base import clock
from crew.config.settings import config
from crew.db.connection import rows, transaction
from crew.db.tables import Output, Run, Snapshot, TelegramUpdate
from tasks.table import UNFINISHED, Step

BATCH = 20  # Runs in one commit, so that turns are not held up.
KEPT_CHARS = 100  # Ids and names are shorter, and the pages go on using those.
_OPEN = f"({UNFINISHED} OR (status = 'failed' AND needs_attention))"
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
            # Left to itself, SQLite would walk every run that has been pruned before.
            first = f"SELECT id FROM run INDEXED BY run_to_prune WHERE {_DUE} LIMIT ?"
            due = Run.where(f"id IN ({first})", before, BATCH)
            for run in due:
                _prune(run)
        count += len(due)
        if len(due) < BATCH:
            break
    while _prune_updates(before):
        pass
    return count


def _prune(run: Run) -> None:
    # A reminder can still be snoozed, and a failed delivery retried.
    for step in Step.where("run_id = ? AND kind != 'remind' AND status != 'failed'", run.id):
        payloads = {name: _shortened(getattr(step, name)) for name in ("input", "state", "output")}
        step.change(events=[], spans=[], **payloads)
    Snapshot.remove("id IN (SELECT id FROM step WHERE run_id = ?)", run.id)
    its_calls = "SELECT id FROM call WHERE message_id IN (SELECT id FROM message WHERE run_id = ?)"
    Output.remove(f"id IN ({its_calls})", run.id)
    run.change(pruned=True)


def _prune_updates(before: float) -> bool:
    """Telegram's raw messages. Their rows stay, by which a repeated update is known."""
    open_since = f"SELECT min(created_at) FROM step WHERE kind GLOB 'telegram_*' AND {_OPEN}"
    with transaction():
        [(oldest_open,)] = rows(open_since)
        until = min(before, oldest_open - 86400) if oldest_open else before
        old = TelegramUpdate.where("body != '{}' AND created_at < ? LIMIT 500", until)
        for update in old:
            update.change(body={})
    return bool(old)


def _shortened(payload: dict[str, Any]) -> dict[str, Any]:
    def short(value: Any) -> Any:
        if isinstance(value, str):
            return value[:KEPT_CHARS]
        return type(value)() if len(str(value)) > KEPT_CHARS else value

    return {key: short(value) for key, value in payload.items()}
