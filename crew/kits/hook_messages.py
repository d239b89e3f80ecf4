"""What a hook is told and what it answers, in Claude Code's JSON."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from crew.agents import Agent
from crew.agents.claude_names import claude_keys, claude_names
from crew.base.files import storable
from crew.base.secrets import redact
from crew.db.tables import Call, Conversation
from crew.kits.hook_conditions import SEARCH, absolute
from crew.kits.hooks import Hook
from crew.text import excerpt, t

LONGEST_OUTPUT = 10_000
STRENGTH = ("passed", "allow", "ask", "deny")
_MEANING = {"approve": "allow", "block": "deny", "allow": "allow", "deny": "deny", None: "passed"}
_KEYS = {"continue", "stopReason", "suppressOutput", "systemMessage", "terminalSequence"}
_KEYS |= {"decision", "reason", "hookSpecificOutput"}
_OWN_KEYS = {"hookEventName", "permissionDecision", "permissionDecisionReason"}
_OWN_KEYS |= {"updatedInput", "additionalContext"}
_DECIDES = re.compile(r"""["'](?:permissionDecision|decision|continue)["']\s*:""")


@dataclass
class Heard:
    decision: str = "passed"  # One of STRENGTH.
    why: str = ""
    arguments: dict[str, Any] | None = None
    remarks: list[str] = field(default_factory=list)  # For the model.


def _keys_for(hook: Hook, tool: str) -> dict[str, str]:
    """The names under which this hook knows the tool's arguments, where they are not Crew's."""
    return claude_keys(tool) if hook.name_for(tool) != tool else {}


def event_for(
    hook: Hook, agent: Agent, call: Call, arguments: dict[str, Any], result: str | None
) -> dict[str, Any]:
    keys = _keys_for(hook, call.tool)
    given = {keys.get(key, key): value for key, value in arguments.items()}
    if isinstance(given.get("file_path"), str) and keys:
        given["file_path"] = absolute(given["file_path"], agent.workspace)
    if call.tool == SEARCH and hook.guards_searched_files:
        given["file_path"] = absolute(str(arguments.get("path") or ""), agent.workspace)
    event = {
        "session_id": Conversation.ref_of(call.conversation_id),
        "cwd": str(agent.workspace),
        "hook_event_name": hook.event,
        "tool_name": hook.name_for(call.tool),
        "tool_input": given,
        "tool_use_id": call.wire_id,
    }
    if result is not None:
        event["tool_response"] = _response(hook, agent, call, result)
    return event


def arguments_from(
    hook: Hook, tool: str, shown: dict[str, Any], updated: dict[str, Any]
) -> dict[str, Any]:
    """A hook's `updatedInput`, under Crew's names."""
    if tool == SEARCH and "file_path" in updated:  # It was shown the path under both names.
        updated = dict(updated)
        if (path := updated.pop("file_path")) != shown.get("file_path") or "path" not in updated:
            updated["path"] = path
    back = {theirs: ours for ours, theirs in _keys_for(hook, tool).items()}
    return {back.get(key, key): value for key, value in updated.items()}


def _response(hook: Hook, agent: Agent, call: Call, result: str) -> dict[str, Any]:
    response: dict[str, Any] = {"success": True, "result": result}
    path = absolute(str(call.arguments.get("path") or ""), agent.workspace)
    match ["Read"] if hook.name_for(call.tool) == "Read" else claude_names(call.tool):
        case ["Bash"]:
            output = result.removesuffix((call.data or {}).get("trailer", "")).removesuffix("\n")
            response |= {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        case ["Read"]:
            response |= {"type": "text", "file": {"filePath": path, "content": result}}
        case ["Write" | "Edit", *_]:
            response |= {"filePath": path}
    return response


def read_answer(event: dict[str, Any], code: int, stdout: str, stderr: str) -> Heard:
    """Raises ValueError unless the hook refuses, or all that it says is understood."""
    if code == 2:
        return Heard("deny", as_text(stderr or "It gave no reason."))
    answer = json.loads(stdout) if stdout.startswith("{") else {}
    own = answer.get("hookSpecificOutput") or {}
    said = (own.get("permissionDecision"), answer.get("decision"))
    decision = max((_MEANING.get(each, "ask") for each in said), key=STRENGTH.index)
    decision = "deny" if answer.get("continue") is False else decision
    if decision != "deny":
        if code:
            raise ValueError(
                t(
                    "exit code {code}, {stderr}",
                    code=code,
                    stderr=excerpt(stderr, 300) or t("and no message"),
                )
            )
        if not answer and _DECIDES.search(stdout):
            raise ValueError(t("it printed text before its JSON. Send that text to stderr"))
        # Many hooks print what they were given.
        if stray := sorted((answer.keys() - _KEYS - event.keys()) | (own.keys() - _OWN_KEYS)):
            raise ValueError(
                t(
                    "Crew does not read '{stray}' at that place in its answer. A decision is "
                    '{{"hookSpecificOutput": {{"permissionDecision": "deny"}}}}',
                    stray=stray[0],
                )
            )
    why = own.get("permissionDecisionReason") or answer.get("reason") or answer.get("stopReason")
    updated = None if own.get("updatedInput") is None else dict(own["updatedInput"])
    remark = own.get("additionalContext")
    return Heard(decision, as_text(why or ""), updated, [as_text(remark)] if remark else [])


def as_text(value: object) -> str:
    return redact(storable(str(value)))[:LONGEST_OUTPUT]
