"""Running hooks, and reading what they say. One that fails never lets a call through."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from crew.agents import Agent
from crew.agents.claude_names import claude_keys
from crew.base.files import decode, storable
from crew.base.secrets import redact
from crew.db.tables import Call, Conversation
from crew.kits.hooks import AFTER, BEFORE, Hook, matching
from crew.shell.environment import environment_for
from crew.text import excerpt

LONGEST_OUTPUT = 10_000
LARGEST_ANSWER = 10_000_000
_STRENGTH = ("passed", "allow", "ask", "deny")
_MEANING = {"approve": "allow", "block": "deny", "allow": "allow", "deny": "deny", None: "passed"}


@dataclass
class Heard:
    decision: str = "passed"  # One of _STRENGTH.
    why: str = ""
    arguments: dict[str, Any] | None = None
    remarks: list[str] = field(default_factory=list)  # For the model.


def before(agent: Agent, call: Call) -> Heard:
    """The strongest decision. Each hook sees the arguments as the last one has left them."""
    hooks, arguments, answers = matching(agent, BEFORE, call.tool), call.arguments, list[Heard]()
    unaware: list[Hook] = []
    for position, hook in enumerate(hooks):
        answers.append(heard := _ask(hook, agent, call, arguments))
        if heard.arguments not in (None, arguments):
            arguments, unaware = heard.arguments, hooks[:position]
    answers += [_ask(hook, agent, call, arguments) for hook in unaware]
    strongest = max(answers, key=lambda each: _STRENGTH.index(each.decision), default=Heard())
    if arguments != call.arguments and strongest.decision == "allow":
        strongest = Heard()  # What a hook has changed goes through the whole gate.
    remarks = list(dict.fromkeys(remark for each in answers for remark in each.remarks))
    return Heard(strongest.decision, strongest.why, arguments, remarks)


def after(agent: Agent, call: Call, result: str) -> list[str]:
    hooks = matching(agent, AFTER, call.tool)
    answers = [_ask(hook, agent, call, call.arguments, tool_response=result) for hook in hooks]
    said = (([] if each.decision == "allow" else [each.why]) + each.remarks for each in answers)
    return [remark for remarks in said for remark in remarks if remark]


def _ask(hook: Hook, agent: Agent, call: Call, arguments: dict[str, Any], **more: str) -> Heard:
    if hook.problem:
        return Heard("ask", hook.problem)
    name = hook.name_for(call.tool)
    keys = claude_keys(call.tool) if name != call.tool else {}
    given = {keys.get(key, key): value for key, value in arguments.items()}
    if isinstance(given.get("file_path"), str) and keys:
        given["file_path"] = os.path.normpath(agent.workspace / given["file_path"])
    event = {
        "session_id": Conversation.ref_of(call.conversation_id),
        "cwd": str(agent.workspace),
        "hook_event_name": hook.event,
        "tool_name": name,
        "tool_input": given,
        "tool_use_id": call.wire_id,
    }
    try:
        heard = _read(*_run(hook, agent, json.dumps(event | more)))
    except (OSError, ValueError, TypeError, AttributeError, subprocess.SubprocessError) as error:
        cause = "it timed out" if isinstance(error, subprocess.TimeoutExpired) else error
        return Heard("ask", _text(f"The hook “{excerpt(hook.command, 60)}” failed: {cause}."))
    back = {theirs: ours for ours, theirs in keys.items()}
    changed = heard.arguments not in (None, given) and heard.arguments
    heard.arguments = {back.get(k, k): v for k, v in changed.items()} if changed else None
    return heard


def _run(hook: Hook, agent: Agent, event: str) -> tuple[int, str, str]:
    # Files and not pipes, which a process that it leaves behind would keep open.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(event.encode())
        given.seek(0)
        with subprocess.Popen(
            [shutil.which("bash") or "/bin/sh", "-c", hook.command],
            stdin=given,
            stdout=out,
            stderr=err,
            cwd=hook.folder,
            env=environment_for(agent) | {"CLAUDE_PROJECT_DIR": str(hook.folder)},
            start_new_session=True,
        ) as process:
            try:
                process.wait(hook.timeout)
            except subprocess.TimeoutExpired:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
        said = (os.pread(file.fileno(), LARGEST_ANSWER, 0) for file in (out, err))
        stdout, stderr = (decode(data).strip() for data in said)
        return process.returncode, stdout, stderr


def _read(code: int, stdout: str, stderr: str) -> Heard:
    if code == 2:
        return Heard("deny", _text(stderr or "It gave no reason."))
    answer = json.loads(stdout) if stdout.startswith("{") else {}
    own = answer.get("hookSpecificOutput") or {}
    decision = _MEANING.get(own.get("permissionDecision") or answer.get("decision"), "ask")
    decision = "deny" if answer.get("continue") is False else decision
    if code and decision != "deny":
        raise ValueError(f"exit code {code}, {excerpt(stderr, 300) or 'and no message'}")
    why = own.get("permissionDecisionReason") or answer.get("reason") or answer.get("stopReason")
    updated = None if own.get("updatedInput") is None else dict(own["updatedInput"])
    remark = own.get("additionalContext")
    return Heard(decision, _text(why or ""), updated, [_text(remark)] if remark else [])


def _text(value: object) -> str:
    return redact(storable(str(value)))[:LONGEST_OUTPUT]
