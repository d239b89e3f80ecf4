"""The tools by which an agent proposes a saved script, and runs one."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from crew.base.errors import CrewError, ToolError
from crew.base.files import read_text, write_file
from crew.db.tables import Call, ContextMarks, Run
from crew.scripts import library
from crew.text import t
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from crew.tools.results import Result
from tasks.steps import Commit, Outcome
from tasks.table import Step
from workflows.jobs import background as jobs
from workflows.jobs.delegation import Child, StartsChild, left_to_work
from workflows.jobs.tools import require_room_to_delegate
from workflows.scripts.starting import start_script
from workflows.seams import engine, kind_of
from workflows.turn.calls import give_result


def require_sound(source: str) -> None:
    """Before the owner is asked to read it."""
    if faults := list(library.faults_in(source, engine().all_tools()))[:5]:
        raise ToolError("\n".join(f"Line {each}" for each in faults))


def _review_saving(run: Run, arguments: dict[str, Any]) -> str:
    require_sound(arguments["source"])
    return t("Read it first. Once it is saved, you, a schedule or any agent can run it.")


def _describe_saving(context: ToolContext, name: str, source: str) -> dict[str, str]:
    try:
        present = read_text(library.path_for(name))
    except CrewError as error:
        raise ToolError(str(error)) from None
    shown = {t("Script"): name, t("Source"): source}
    return shown | ({t("It replaces"): present} if present not in ("", source) else {})


@tool(
    repeatable=True,
    rare=True,
    review=_review_saving,
    describe=_describe_saving,
    reach=lambda *_: Reach(Way.LASTING),
    words=lambda name: t("Save the script {name}", name=name),
)
def script_save(
    context: ToolContext, name: str, source: Annotated[str, Field(min_length=1)]
) -> Result:
    """Save a workflow or automation as a script, once the owner has read it. It needs no model.

    It is Python as for tool_script, may call any of your tools, and can wait for months:
    sleep(seconds); wait_for(name, timeout=seconds) gives the JSON that the owner sends with
    /signal NAME, or raises TimeoutError; ask(question, options=) gives the owner's answer.
    notify(text) tells the owner at once, and what it prints is sent at its end.
    gather([later.NAME(key=value), ...]) makes calls side by side. The dicts inputs and event hold
    what started it. quote(text) is for a shell command. Open with a comment that says what it does.
    """
    write_file(library.path_for(name), source.encode())

    def load_tools() -> None:
        ContextMarks.of(context.run.conversation_id).load_tools(["script_run", "trigger_create"])

    said = f"Saved {name}. script_run starts it, and trigger_create has it started for you."
    return Result(said, write=load_tools)


@dataclass(frozen=True)
class StartScript(StartsChild):
    name: str
    inputs: dict[str, Any]
    background: bool

    def carry_out(self, step: Step, call: Call, context: ToolContext) -> Commit:
        def commit() -> Outcome:
            is_one_too_many = self.background and jobs.has_too_many(context.run)
            if refusal := self.refusal(context.run) or (is_one_too_many and jobs.TOO_MANY):
                return give_result(step, call, Result.error(refusal))()
            about: dict[str, Any] = {"agent_id": context.agent.id, "parent_step": step}
            child = start_script(self.name, self.inputs, kind=Child.name, **about)
            child.change(folder=context.run.folder)
            wait = self.wait_for(step, child)
            if not self.background:
                return wait
            patience = child.approval_ttl
            jobs.send_off(child)
            child.change(approval_ttl=patience)
            return left_to_work(step, call, child)()

        return commit


# Read-only as a call, like delegate: the script's own calls pass the gate.
@tool(
    read_only=True,
    rare=True,
    words=lambda name: t("Run the script {name}", name=name) if name else t("List the scripts"),
)
def script_run(
    context: ToolContext,
    name: str = "",
    inputs: dict[str, Any] | None = None,
    background: bool = False,
) -> StartScript | str:
    """Run one of the owner's saved scripts, and get what it prints. With no name, list them.

    Args:
        background: For one that waits. Its result comes later, as a message.
    """
    if not name:
        return "\n".join(map(_line_for, library.paths())) or "There are none."
    library.load(name)
    require_room_to_delegate(context.run)
    if background and not kind_of(context.run).may_start_jobs(context.run):
        raise ToolError("A background job cannot be started from here. Leave out background.")
    return StartScript(name, inputs or {}, background)


def _line_for(name: str) -> str:
    try:
        return f"{name}: {library.load(name).description}"
    except CrewError as error:
        return f"{name}: {error}"
