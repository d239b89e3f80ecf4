"""A tool's output on its way into the history: made storable, redacted and capped."""

from collections.abc import Callable

from crew import agents
from crew.base.errors import CrewError
from crew.base.files import storable
from crew.base.secrets import redact
from crew.config.settings import config, owners_language
from crew.db.tables import Call, Output, Run
from crew.kits import hooks
from crew.text import excerpt, t
from crew.tools.outputs import NO_OUTPUT, shorten, within_storage_limit
from tasks.steps import Commit, Fail, Outcome
from tasks.table import Step
from workflows import rounds
from workflows.explain import describe_call
from workflows.queueing import queue_step
from workflows.telegram import outbox


def give_result(
    step: Step, call: Call, status: str, text: str, write: Callable[[], object] | None = None
) -> Commit:
    whole = within_storage_limit(redact(storable(text))) or NO_OUTPUT
    limit, has_hooks = _settings_for(call)
    shown = shorten(whole, limit, call.wire_id)
    # The step keeps only a line of it: all that is left if its claim has been lost.
    step.output = {"status": status, "summary": excerpt(whole, 120)}

    def commit() -> Outcome:
        if write:
            write()
        if call.tool == "progress_note":
            outbox.status(Run.load(call.run_id))
        if shown != whole:
            Output.add(id=call.id, text=whole)
        if status == "ok" and has_hooks:  # The result is safe in that step before any hook runs.
            queue_step("hook_after", Run.load(call.run_id), call=call.id, result=shown)
        else:
            rounds.close_call(call, status, shown)
        if status == "unknown":  # The turn goes on, but the owner has to hear of it.
            with owners_language():
                words = t(
                    "{call} was stopped while it ran: outcome unknown.", call=describe_call(call)
                )
            outbox.tell(Run.load(call.run_id), words)
            return Fail(f"{call.tool} was cut off: outcome unknown.", handled=True)
        return None

    return commit


def _settings_for(call: Call) -> tuple[int, bool]:
    try:
        agent = agents.agent(Run.value("agent", call.run_id))
    except CrewError:  # The agent was removed while the call ran.
        return config().tool_output_chars, False
    return agent.settings.tool_output_chars, bool(hooks.matching(agent, hooks.AFTER, call.tool))
