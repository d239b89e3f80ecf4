"""A tool's output on its way into the history: made storable, redacted and capped."""

from collections.abc import Callable

from crew import agents
from crew.config.settings import config, owners_language
from crew.db.tables import Call, Run
from crew.errors import CrewError
from crew.files import storable
from crew.secrets import redact
from crew.text import excerpt, t
from crew.tools.outputs import shorten, within_storage_limit
from tasks.steps import Commit, Fail, Outcome
from tasks.table import Step
from workflows import rounds
from workflows.explain import describe_call
from workflows.telegram import outbox


def give_result(
    step: Step, call: Call, status: str, text: str, write: Callable[[], object] | None = None
) -> Commit:
    whole = within_storage_limit(redact(storable(text))) or "(no output)"
    shown = shorten(whole, _limit_for(call), call.wire_id)
    # The step keeps only a line of it: all that is left if its claim has been lost.
    step.output = {"status": status, "summary": excerpt(whole, 120)}

    def commit() -> Outcome:
        if write:
            write()
        if call.tool == "progress_note":
            outbox.status(Run.load(call.run_id))
        rounds.close_call(call, status, shown, whole if shown != whole else None)
        if status == "unknown":  # The turn goes on, but the owner has to hear of it.
            with owners_language():
                words = t(
                    "{call} was stopped while it ran: outcome unknown.", call=describe_call(call)
                )
            outbox.tell(Run.load(call.run_id), words)
            return Fail(f"{call.tool} was cut off: outcome unknown.", handled=True)
        return None

    return commit


def _limit_for(call: Call) -> int:
    try:
        return agents.agent(Run.load(call.run_id).agent).settings.tool_output_chars
    except CrewError:  # The agent was removed while the call ran.
        return config().tool_output_chars
