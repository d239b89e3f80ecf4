"""Run kinds, signals, channels, fields in a tool's result, and a CHECK on every closed set."""

import json
import re
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from crew.db.migrations.operations import add_checks, rebuild, run_script
from crew.text.timing import moment_in

_RUN_KINDS = """
ALTER TABLE run ADD COLUMN kind TEXT NOT NULL DEFAULT 'turn';
ALTER TABLE run ADD COLUMN program TEXT;
ALTER TABLE run ADD COLUMN reopened_at REAL;
ALTER TABLE run ADD COLUMN dismissed INTEGER NOT NULL DEFAULT 0;
UPDATE run SET program = 'flow' WHERE id IN (SELECT id FROM flow);
UPDATE run SET kind = CASE
    WHEN background THEN 'job'
    WHEN contract != 'null' THEN 'role'
    WHEN parent_id THEN 'child'
    WHEN (SELECT schedule_id FROM conversation WHERE id = conversation_id) THEN 'scheduled'
    ELSE 'turn' END;
ALTER TABLE run DROP COLUMN background;
CREATE INDEX run_by_kind ON run (kind, status) WHERE kind = 'job';
CREATE INDEX run_by_root ON run (root_id) WHERE root_id IS NOT NULL;
DROP INDEX run_to_prune;
CREATE INDEX run_to_prune ON run (pruned, status, ended_at) WHERE pruned = 0;
"""
_CHANNELS = """
ALTER TABLE conversation ADD COLUMN channel TEXT;
ALTER TABLE conversation ADD COLUMN address TEXT;
ALTER TABLE conversation ADD COLUMN series TEXT;
UPDATE conversation SET series = 'j' || schedule_id, address = chat_id,
    channel = CASE WHEN chat_id THEN 'telegram' END;
DROP INDEX conversation_by_schedule;
DROP INDEX conversation_by_chat;
ALTER TABLE conversation DROP COLUMN schedule_id;
ALTER TABLE conversation DROP COLUMN chat_id;
CREATE INDEX conversation_unseen ON conversation (active_at) WHERE unseen_id IS NOT NULL;
CREATE INDEX conversation_by_series ON conversation (series) WHERE series IS NOT NULL;
CREATE INDEX conversation_by_address ON conversation (channel, address) WHERE channel IS NOT NULL;

ALTER TABLE approval ADD COLUMN sent_to TEXT NOT NULL DEFAULT '[]';
UPDATE approval SET sent_to = coalesce((
    SELECT json_array(json_array('telegram', CAST(json_extract(input, '$.chat') AS TEXT)))
    FROM step WHERE run_id = approval.run_id AND kind = 'deliver'
    AND json_extract(input, '$.approval') = approval.id), '[]')
WHERE status = 'pending';
"""
_CALLS = """
ALTER TABLE call ADD COLUMN step_kind TEXT NOT NULL DEFAULT 'tool_call';
ALTER TABLE call ADD COLUMN data TEXT NOT NULL DEFAULT '{}';
ALTER TABLE call ADD COLUMN files TEXT NOT NULL DEFAULT '[]';
ALTER TABLE call ADD COLUMN source TEXT;
ALTER TABLE call ADD COLUMN shown TEXT;
UPDATE call SET step_kind = 'delegate' WHERE tool IN ('delegate', 'flow_run');
UPDATE call SET step_kind = 'hook_before', screening = NULL WHERE screening = 'due';
UPDATE call SET data = json_object('is_cut', json('true'))
WHERE id IN (SELECT id FROM output) OR result GLOB '*[[]Cut: * characters in all. Read on with *';
"""
# What each parked step waits for used to be implied by its kind and its state.
_SIGNALS = """
CREATE TABLE signal (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    run_id INTEGER NOT NULL REFERENCES run
);
CREATE INDEX signal_by_key ON signal (key);
CREATE INDEX signal_by_run ON signal (run_id);
ALTER TABLE step ADD COLUMN awaits TEXT;
UPDATE step SET awaits = CASE
    WHEN (SELECT status FROM run WHERE id = run_id) = 'queued' THEN 'turn:' || run_id
    WHEN kind = 'approval_wait' THEN 'decision:' || json_extract(input, '$.call')
    WHEN json_extract(state, '$.child') THEN 'child:' || json_extract(state, '$.child')
    WHEN json_extract(state, '$.command_started_at') THEN 'command:' || (
        SELECT key FROM call WHERE id = json_extract(input, '$.call'))
    WHEN kind = 'model_call' AND due_at IS NULL THEN 'summary:' || id
    ELSE (SELECT 'result:' || max(id) FROM call WHERE caller_id = step.id AND result IS NULL) END
WHERE status = 'waiting' AND line IS NULL AND cause IS NOT 'retry';
CREATE INDEX step_by_signal ON step (awaits, status) WHERE awaits IS NOT NULL;
"""
_MODELS = """
ALTER TABLE context_marks ADD COLUMN omitted TEXT NOT NULL DEFAULT '{}';
ALTER TABLE context_marks ADD COLUMN refused_after INTEGER;
ALTER TABLE context_marks ADD COLUMN memory TEXT NOT NULL DEFAULT '{}';
ALTER TABLE spend ADD COLUMN cached_tokens INTEGER NOT NULL DEFAULT 0;
DROP INDEX spend_by_day;
CREATE INDEX spend_by_day
ON spend (day, agent, route, cost, prompt_tokens, completion_tokens, cached_tokens);
"""
# Deleting a row makes SQLite look for those that refer to it, through a whole table if it must.
# The inbox's second column keeps it from preferring that to the partial index that a round uses.
_SCHEDULES = """
ALTER TABLE schedule ADD COLUMN held_at REAL;
ALTER TABLE schedule ADD COLUMN shelf TEXT;
CREATE INDEX schedule_by_agent ON schedule (agent);
CREATE INDEX schedule_by_step ON schedule (step_id);
CREATE INDEX schedule_by_conversation ON schedule (conversation_id);
DROP INDEX occurrence_with_run;
CREATE INDEX occurrence_by_schedule ON occurrence (schedule_id);
CREATE INDEX run_by_parent_step ON run (parent_step_id) WHERE parent_step_id IS NOT NULL;
CREATE INDEX inbox_by_run ON inbox (run_id, created_at);
CREATE INDEX approval_by_run ON approval (run_id);
CREATE INDEX canvas_version_by_run ON canvas_version (run_id);
DELETE FROM search WHERE source IN (SELECT 'c' || id FROM conversation WHERE series IS NOT NULL);
"""

_CHECKS = {
    "run": {"status": "queued running done halted failed cancelled"},
    "step": {
        "lane": "slow quick alone",
        "status": "queued running waiting done failed cancelled",
        "cause": "wait retry crash stop overdue",
    },
    "message": {"role": "user assistant posted note notice partial aside"},
    "call": {
        "effect": "none repeatable once",
        "screening": "allow passed",
        "status": "ready open ok error refused denied cancelled unknown",
    },
    "approval": {
        "cause": "tool pattern review limit question decision",
        "status": "pending approved always answered denied expired cancelled",
    },
    "schedule": {"origin": "file owner chat"},
    "occurrence": {"outcome": "ran skipped missed failed", "acknowledged": "done snoozed"},
    "artifact": {"status": "making checking passed rejected review halted failed"},
    "memory_proposal": {
        "kind": "consolidate wiki fact page",
        "status": "pending accepted rejected superseded unchanged",
    },
    "canvas": {"kind": "markdown code html svg mermaid"},
}


def format_2(database: sqlite3.Connection) -> None:
    for script in (_RUN_KINDS, _CHANNELS, _CALLS, _SIGNALS, _MODELS, _SCHEDULES):
        run_script(database, script)
    _give_fields_to_untaken_results(database)
    _hold_paused_times(database)
    rebuild(database, "place", lambda columns: f"id INTEGER PRIMARY KEY, {columns}")
    # A foreign key from either of these would need an index, which every round would have to write.
    rebuild(database, "spend", _spend_columns)
    rebuild(database, "call", lambda columns: columns.replace(" REFERENCES run", ""))
    for table, allowed in _CHECKS.items():
        add_checks(database, table, **allowed)


def _spend_columns(columns: str) -> str:
    return columns.replace("NOT NULL REFERENCES", "REFERENCES").replace(" REFERENCES step", "")


def _hold_paused_times(database: sqlite3.Connection) -> None:
    """A time in agent.yaml is as typed, so "9am" counts from when its timer was last set."""
    paused = """
        SELECT id, origin, json_extract(spec, '$.at') AS at, zone, coalesce((
            SELECT max(step.created_at) FROM step WHERE kind = 'schedule_fire'
            AND json_extract(input, '$.schedule') = schedule.id), created_at)
        FROM schedule WHERE paused AND NOT deleted AND last_at IS NULL AND at IS NOT NULL"""
    for schedule_id, origin, at, zone, set_at in database.execute(paused).fetchall():
        with suppress(ValueError):  # A time with two readings, which `crew check` names.
            due = moment_in(at, _zone_called(zone), set_at)
            if due > set_at or origin != "file":
                database.execute("UPDATE schedule SET held_at = ? WHERE id = ?", [due, schedule_id])


def _zone_called(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError):  # The machine's own had a rule, and no name.
        return datetime.now().astimezone().tzinfo or UTC


def _give_fields_to_untaken_results(database: sqlite3.Connection) -> None:
    """A script or a flow that has yet to read its call's result will look at the fields."""
    # While a hook looks at a result, the hook's step holds it.
    untaken = """
        SELECT call.id, tool, call.status, data, remarks, coalesce(output.text, result, (
            SELECT json_extract(input, '$.result') FROM step WHERE run_id = call.run_id
            AND kind = 'hook_after' AND json_extract(input, '$.call') = call.id))
        FROM call JOIN step ON step.id = caller_id LEFT JOIN output ON output.id = call.id
        WHERE step.ended_at IS NULL"""
    for call_id, tool, status, data, remarks, text in database.execute(untaken).fetchall():
        if text is not None:
            fields = json.loads(data) | _fields_in(tool, status, text.removesuffix(remarks))
            database.execute("UPDATE call SET data = ? WHERE id = ?", [json.dumps(fields), call_id])


def _fields_in(tool: str, status: str, text: str) -> dict[str, object]:
    ending = re.search(r"\[(?:exit code (-?\d+)|timed out .*)\]\Z", text)
    if tool == "shell_run" and ending:
        code = int(ending[1]) if ending[1] else None
        return {"exit_code": code, "trailer": ending[0]}
    if text in ("(no output)", "The file is empty.", "The folder is empty."):
        return {"is_empty": True}
    if status in ("error", "refused", "denied"):
        said = text.removeprefix("Error, nothing was run. ").removeprefix("Error: ")
        return {"error": said.partition(" Nothing was run.")[0]}
    return {}
