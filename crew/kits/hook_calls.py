"""Running hooks. One that fails never lets a call through."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from crew import workspace
from crew.agents import Agent
from crew.agents.claude_names import claude_names
from crew.base.files import decode
from crew.config.settings import owners_language
from crew.db.tables import Call
from crew.kits.hook_conditions import SEARCH, absolute
from crew.kits.hook_messages import STRENGTH, Heard, arguments_from, as_text, event_for, read_answer
from crew.kits.hook_settings import matching
from crew.kits.hooks import AFTER, BEFORE, Hook
from crew.kits.shell_rules import Fit
from crew.shell.environment import environment_for
from crew.text import excerpt, t
from crew.workspace.searching import files_searched

LARGEST_ANSWER = 10_000_000
MOST_FILES_LISTED, MOST_FILES_SHOWN = 5000, 100
_FAILURES = (OSError, ValueError, TypeError, AttributeError, RecursionError)


def before(agent: Agent, call: Call, given: dict[str, Any]) -> Heard:
    """The strongest decision. Each hook sees the arguments as the last one has left them."""
    hooks, arguments, answers = matching(agent, BEFORE, call.tool), given, list[Heard]()
    unaware: list[Hook] = []
    for position, hook in enumerate(hooks):
        answers.append(heard := _ask(hook, agent, call, arguments))
        if heard.arguments is not None and heard.arguments != arguments:
            arguments, unaware = heard.arguments, hooks[:position]
    answers += [_ask(hook, agent, call, arguments) for hook in unaware]
    may_allow = arguments == given  # What a hook has changed goes through the whole gate.
    if real := _path_behind_link(agent, call.tool, arguments):
        behind = [_ask(hook, agent, call, arguments | {"path": real}) for hook in hooks]
        may_allow &= any(each.decision == "allow" for each in behind)
        answers += behind
    if call.tool == SEARCH and all(each.decision != "deny" for each in answers):
        guards = [hook for hook in hooks if hook.guards_searched_files and not hook.problem]
        answers += _objections_to_files(guards, agent, call, arguments) if guards else []
    strongest = max(answers, key=lambda each: STRENGTH.index(each.decision), default=Heard())
    if strongest.decision == "allow" and not may_allow:
        strongest = Heard()
    remarks = list(dict.fromkeys(remark for each in answers for remark in each.remarks))
    return Heard(strongest.decision, strongest.why, arguments, remarks)


def after(agent: Agent, call: Call, given: dict[str, Any], result: str) -> list[str]:
    hooks = matching(agent, AFTER, call.tool)
    answers = [_ask(hook, agent, call, given, result) for hook in hooks]
    said = (([] if each.decision == "allow" else [each.why]) + each.remarks for each in answers)
    return [remark for remarks in said for remark in remarks if remark]


def _path_behind_link(agent: Agent, tool: str, arguments: dict[str, Any]) -> str | None:
    """The file that the tool would really touch, if that is not the one named."""
    if not claude_names(tool) or not isinstance(path := arguments.get("path"), str):
        return None
    real = str(workspace.resolve(agent, path).relative_to(workspace.root_of(agent)))
    return real if absolute(real, agent.workspace) != absolute(path, agent.workspace) else None


def _objections_to_files(
    guards: list[Hook], agent: Agent, call: Call, arguments: dict[str, Any]
) -> Iterator[Heard]:
    """A script that judges by `file_path` cannot tell from a folder what a search will read."""
    start, root = workspace.resolve(agent, arguments.get("path") or "."), workspace.root_of(agent)
    files = list(islice(files_searched(agent, start), MOST_FILES_LISTED + 1)) * start.is_dir()
    names = (each for name, real in files for each in (name, real.relative_to(root)))
    reads = [arguments | {"path": path} for path in dict.fromkeys(f"./{name}" for name in names)]
    fitting = (
        (hook, read)
        for hook in guards
        for read in reads
        if hook.condition.fit(call.tool, read, agent.workspace)
    )
    due = list(islice(fitting, MOST_FILES_SHOWN + 1))
    if len(files) > MOST_FILES_LISTED or len(due) > MOST_FILES_SHOWN:
        with owners_language():
            why = t(
                "This search reads too many files to show each to a Read hook. "
                "Search a smaller folder, or narrow the hook with an if."
            )
        yield Heard("ask", why)
        return
    for hook, read in due:
        if (heard := _ask(hook, agent, call, read)).decision in ("ask", "deny"):
            yield Heard(heard.decision, as_text(f"{read['path']}: {heard.why}"))
        if heard.decision == "deny":
            return


def _ask(
    hook: Hook, agent: Agent, call: Call, arguments: dict[str, Any], result: str | None = None
) -> Heard:
    if not (fit := hook.condition.fit(call.tool, arguments, agent.workspace)):
        return Heard()
    if hook.problem:
        return Heard("ask", as_text(hook.problem))
    event = event_for(hook, agent, call, arguments, result)
    try:
        heard = read_answer(event, *_run(hook, agent, json.dumps(event)))
    except (*_FAILURES, subprocess.SubprocessError) as error:
        cause = t("it timed out") if isinstance(error, subprocess.TimeoutExpired) else error
        name = excerpt(" ".join((hook.command, *(hook.args or ()))), 60)
        return Heard(
            hook.on_failure,
            as_text(t("The hook “{name}” failed: {cause}.", name=name, cause=cause)),
        )
    if heard.decision == "allow" and not (hook.may_allow and fit == Fit.WHOLLY):
        heard.decision, heard.why = "passed", ""
    if heard.arguments == event["tool_input"]:
        heard.arguments = None
    elif heard.arguments is not None:
        heard.arguments = arguments_from(hook, call.tool, event["tool_input"], heard.arguments)
    return heard


def _argv(hook: Hook) -> list[str]:
    if hook.args is None:
        return [shutil.which("bash") or "/bin/sh", "-c", hook.command]
    words = (hook.command, *hook.args)
    return [word.replace("${CLAUDE_PROJECT_DIR}", str(hook.folder)) for word in words]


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
            _argv(hook),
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
