"""What a script has done, for a model that never saw its calls."""

import json
from collections import Counter

from crew.db.tables import Call, Snapshot
from crew.text import excerpt


def already_ran(calls: list[Call]) -> list[str]:
    ran = [call for call in calls if call.status in ("ok", "error")]
    reads = Counter(call.tool for call in ran if not call.writes and not call.starts_child)
    done = [f"- {name}, {count} time(s)" for name, count in reads.items()]
    for call in (call for call in ran if call.tool not in reads):
        arguments = excerpt(json.dumps(call.arguments, ensure_ascii=False), 100)
        done.append(f"- {call.tool} {arguments}: {call.status}")
    return ["These calls already ran:", *done] if done else ["No call had run."]


def abandon(call: Call) -> str:
    """Inside a commit. For a script that is stopped halfway: what to add to its result."""
    its_step = "SELECT id FROM step WHERE run_id = ? AND json_extract(input, '$.call') = ?"
    paused = call.tool == "tool_script" and Snapshot.first(
        f"id IN ({its_step})", call.run_id, call.id
    )
    if not paused:
        return ""
    Snapshot.remove("id = ?", paused.id)
    calls = Call.where("caller_id = ? ORDER BY id", paused.id)
    return "\n".join(["\nThe script had begun before that.", *already_ran(calls)])
