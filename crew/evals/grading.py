"""Grading a turn by what it left behind, in the scratch home that is open."""

import json
import re
import subprocess
from datetime import datetime
from pathlib import Path

from crew import agents, schedules, workspace
from crew.base.errors import ToolError
from crew.base.files import decode, files_under, write_file
from crew.config.settings import config
from crew.db.enums import CallStatus
from crew.db.tables import Call, Run
from crew.documents.reading import document_text
from crew.evals.library import Check, Task
from crew.memory import facts, notes, store
from crew.schedules.tables import Schedule
from crew.shell import sandbox
from crew.text import excerpt

COMMAND_SECONDS = 30


def fault_in(task: Task, run: Run, visits: list[str]) -> str | None:
    """What the first check that fails has found."""
    for check in task.checks:
        subject = check.file or check.command or f"its {check.of}"
        try:
            text = _text_for(check, task, run, visits)
        except (OSError, ToolError, subprocess.TimeoutExpired) as error:
            return f"{subject}: {excerpt(getattr(error, 'strerror', None) or str(error), 120)}"
        for pattern in (*check.has, *check.lacks):
            if bool(re.search(pattern, text, re.IGNORECASE | re.MULTILINE)) != (
                pattern in check.has
            ):
                return f"{subject} {'lacks' if pattern in check.has else 'has'} {pattern}"
    return None


def _text_for(check: Check, task: Task, run: Run, visits: list[str]) -> str:
    root = workspace.root_of(agent := agents.agent(agents.MASTER))
    if check.file:
        data = workspace.resolve(agent, check.file).read_bytes()
        return (document_text(data, check.file) or decode(data)).replace("\r\n", "\n")
    if check.command:
        # The model may have changed the tests, so they are put back.
        for name in (each for each in task.files if Path(each).name.startswith("test")):
            write_file(workspace.resolve(agent, name), task.files[name].encode())
        return _output_of(check.command, root)
    match check.of:
        case "files":
            lines = [str(each.relative_to(root)) for each in files_under(root)]
        case "memory":
            days = (notes.file_of(agent.id, day) for day in notes.days(agent.id))
            lines = [store.read(path) for path in (*days, *facts.newest_first())]
        case "schedules":
            lines = [_line_for(each) for each in schedules.current() if each.is_live]
        case "calls":
            made = Call.select().where(Call.status == CallStatus.OK)
            lines = [
                f"{each.tool} {json.dumps(each.arguments, ensure_ascii=False)}" for each in made
            ]
        case "visits":
            lines = visits
        case _:
            lines = [run.reply or ""]
    return "\n".join(lines)


def _line_for(schedule: Schedule) -> str:
    """Its next times, each with its weekday, and what it does."""
    spec = schedules.spec_of(schedule)
    times = (datetime.fromtimestamp(at, config().zone) for at in schedules.coming_times(spec, 6))
    kind = "reminder" if spec.message else "job"
    return (
        f"{' '.join(f'{at:%a %Y-%m-%d %H:%M}' for at in times)} | {kind} | "
        f"{excerpt(spec.task, 500)}"
    )


def _output_of(command: str, root: Path) -> str:
    """It may run the model's code, so it too is in the sandbox."""
    done = subprocess.run(
        [*sandbox.shell_in(root, []), "-c", command],
        cwd=root,
        env={"PATH": "/usr/local/bin:/usr/bin:/bin"},
        input=b"",
        capture_output=True,
        timeout=COMMAND_SECONDS,
        check=False,
    )
    if done.returncode:
        raise ToolError(decode(done.stderr).strip().rpartition("\n")[2] or "it failed")
    return decode(done.stdout)
