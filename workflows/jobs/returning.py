"""A child's files come back as writes of its parent's: one at a time, each through the gate."""

from functools import partial
from typing import Any

from crew import agents
from crew.base.errors import CrewError, ToolError
from crew.base.secrets import redact
from crew.db.enums import CallStatus
from crew.db.tables import Call, Run
from crew.tools.builtin.files import workspace_write
from crew.workspace import resolve
from crew.workspace.handover import MOST_FILES, Handed, plan_return
from tasks.steps import Commit
from tasks.table import Step
from workflows.runs import previews
from workflows.seams import equipment_of
from workflows.turn import nested

_KEY = "returned"  # In the step's state: what became of each file so far.


def next_write(
    step: Step, child: Run, paths: list[str], handed: list[Any], may_wait: bool = True
) -> Commit | None:
    """None once every file has been dealt with."""
    outcomes = step.state.setdefault(_KEY, {})
    for path in paths[:MOST_FILES]:
        if path in outcomes:
            continue
        last = nested.last_call(step.id) if step.state.get("returning") == path else None
        if last and last.result is None:
            return partial(nested.wait_for, last)
        try:
            if write := _write_for(step, child, path, handed, last, may_wait):
                step.state["returning"] = path
                return write
        except (ToolError, CrewError, OSError) as error:
            outcomes[path] = f"Its file {path} was not copied: {error}"
    return None


def report(step: Step, paths: list[str]) -> list[str]:
    limit = [f"Only the first {MOST_FILES} files were copied."] if len(paths) > MOST_FILES else []
    return [*step.state.get(_KEY, {}).values(), *limit]


def start_afresh(state: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in state.items() if key not in (_KEY, "returning")}


def _write_for(
    step: Step, child: Run, path: str, handed: list[Any], last: Call | None, may_wait: bool
) -> Commit | None:
    run = Run.load(step.run_id)
    if last and last.status == CallStatus.OK:
        name, copy = last.arguments["path"], None
    else:
        parent = agents.agent_in(run)
        name, copy = plan_return(child, parent, path, [Handed(*file) for file in handed])
    if copy is None:
        step.state[_KEY][path] = f"Its file {path} is now {name} in your workspace."
        return None
    # It is tried again only if another file has taken its place meanwhile.
    if last and (last.status == CallStatus.DENIED or step.state["planned"] == name):
        raise ToolError(f"{last.data.get('error') or last.result} Your {name} is unchanged.")
    step.state["planned"] = name
    data = copy.content_for(resolve(parent, f"./{name}"))
    text = previews.as_text(data)
    about = f"[{copy.name} from {child.agent}: {len(data):,} bytes that are not shown]"
    arguments = {"path": name, "content": about if text is None else redact(text)}
    verdict = equipment_of(parent).judge(run, workspace_write.name, arguments)
    return partial(nested.make_call, step, workspace_write.name, arguments, verdict, may_wait, copy)
