"""A script as a step. It parks at each call, and the call's commit stores its snapshot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from crew import agents, gate
from crew.agents import Agent
from crew.base import clock
from crew.base.errors import ToolError
from crew.base.secrets import redact
from crew.config.mcp_names import PREFIX
from crew.db.tables import Call, Conversation, Run, Schedule, ScriptStore, Snapshot
from crew.mcp import tools as mcp
from crew.tools.outputs import EMPTY, whole_result
from crew.tools.registry import held_tool, held_tools
from crew.tools.scripts import NEVER_IN_SCRIPTS, only_reads
from tasks.steps import Commit, Outcome, Retry
from tasks.table import Step
from workflows import nested
from workflows.explain import describe_call
from workflows.script_calls import already_ran

if TYPE_CHECKING:
    from crew.scripts.interpreter import Paused

MOST_CALLS = 200
LONGEST_RESULT = 1_000_000


@dataclass(frozen=True)
class Ending:
    printed: str
    fault: str | None
    calls: list[Call]

    @property
    def unknown(self) -> list[str]:
        """Said even if the script caught the error."""
        cut = (call for call in self.calls if call.status == "unknown")
        return [f"{describe_call(call)} was cut off: outcome unknown." for call in cut]

    @property
    def report(self) -> str:
        if not self.fault:
            return "\n".join([self.printed.rstrip() or "(It printed nothing.)", *self.unknown])
        lines = [
            f"Error: The script stopped. {self.fault}",
            *self.unknown,
            *already_ran(self.calls),
        ]
        return "\n".join([*lines, *(["It had printed:", self.printed] if self.printed else [])])


def carry_on(step: Step, code: str, on_end: Callable[[Ending], Commit]) -> Commit:
    from crew.scripts.interpreter import Interpreter, Interrupted, ScriptFault

    run, last = Run.load(step.run_id), nested.last_call(step) if step.state.get("calls") else None
    if last and last.result is None:
        return partial(nested.wait_for, last)
    agent, scope = agents.agent_in(run), _scope_of(run)
    before = row.kept if (row := ScriptStore.first("scope = ?", scope)) else {}
    script = Interpreter(step.state.get("printed", ""), before, lambda: not step.abandoned.is_set())
    paused = fault = None
    try:
        if last is None:
            if PREFIX in code:
                mcp.await_servers(agent)
            paused = script.start(code, list(held_tools(agent)))
        elif last.status == "denied":
            raise ScriptFault(
                f"{describe_call(last)} needs the owner, and a script never waits. "
                "It was not run. Make that call directly."
            )
        else:
            paused = script.resume(bytes(Snapshot.load(step.id).data), _answer_from(last))
        if paused and step.state.get("calls", 0) >= MOST_CALLS:
            raise ScriptFault(f"It passed its limit of {MOST_CALLS} calls.")
    except ScriptFault as error:
        if isinstance(error, Interrupted) and step.attempts < 3:  # Ctrl-C reaches it too.
            return partial(Retry, clock.now() + 1, str(error))
        paused, fault = None, str(error)
    if paused:
        following = _call(step, run, agent, paused)
    else:
        calls = Call.where("caller_id = ? ORDER BY id", step.id)
        following = on_end(Ending(redact(script.printed), fault, calls))
    if script.kept != before:
        step.state["has_stored"] = True
    step.state["printed"] = script.printed if paused else ""

    def commit() -> Outcome:
        if script.kept != before:
            store = ScriptStore.first("scope = ?", scope) or ScriptStore.add(scope=scope)
            store.change(kept=script.kept)
        Snapshot.remove("id = ?", step.id)
        if paused:
            Snapshot.add(id=step.id, data=paused.snapshot)
        return following()

    return commit


def _call(step: Step, run: Run, agent: Agent, paused: "Paused") -> Commit:
    arguments: dict[str, Any] = paused.arguments
    verdict: gate.Verdict
    try:
        tool, mode = held_tool(agent, paused.tool), agent.settings.script_calls
        arguments = tool.convert(arguments)
        if tool.name == "ask_user":
            verdict = gate.Ask(tool)
        elif tool.name in NEVER_IN_SCRIPTS or mode == "none":
            verdict = gate.Refuse(f"A script cannot call {tool.name}.")
        elif mode == "gated" or only_reads(tool):
            verdict = gate.judge(run, agent, tool.name, arguments)
        else:
            verdict = gate.Refuse(
                f"{tool.name} is not read-only, and this agent's scripts may only read "
                "(script_calls). Make that call directly."
            )
    except ToolError as refusal:
        verdict = gate.Refuse(str(refusal))
    return partial(nested.make_call, step, paused.tool, arguments, verdict, is_scripts=True)


def _answer_from(call: Call) -> str | Exception:
    text = whole_result(call).removesuffix(call.remarks)
    if call.status != "ok":
        return RuntimeError(
            text[:LONGEST_RESULT].removeprefix("Error, nothing was run. ").removeprefix("Error: ")
        )
    if len(text) > LONGEST_RESULT:
        return f"{text[:LONGEST_RESULT]}\n[Cut at the limit of {LONGEST_RESULT:,} characters]"
    return "" if text in EMPTY else text


def _scope_of(run: Run) -> str:
    conversation = Conversation.load(run.conversation_id)
    return Schedule.ref_of(conversation.schedule_id) or conversation.ref
