"""A flow as the core sees it: what drives the run, and how the owner moves it."""

from crew.base import clock
from crew.db.enums import RunStatus
from crew.db.tables import Call, Run
from crew.flows.tables import Flow
from crew.text import t
from workflows.flows import publishing, resuming, starting
from workflows.flows.board import Board
from workflows.flows.progress import HUMAN_REVIEW, needs_other_inputs
from workflows.runs import limits
from workflows.runs.explain import explain_ending
from workflows.seams import Explanation


class FlowProgram:
    name = starting.PROGRAM

    def resume(self, run: Run, usd: float | None = None, confirm: bool = False) -> None:
        resuming.resume(run.ref, usd, confirm=confirm)

    def on_cancel(self, run: Run) -> None:
        """One that waits for review stays stopped from then on."""
        if run.status in (RunStatus.RUNNING, RunStatus.HALTED):
            Board(run.id).record("cancelled")
        if run.status == RunStatus.HALTED:
            run.change(status=RunStatus.CANCELLED, reason="owner", ended_at=clock.now())

    def explain_halt(self, run: Run) -> Explanation | None:
        if run.reason == HUMAN_REVIEW:
            move = (
                f"`crew flow resume {run.ref}` grants another attempt, `--artifact FILE` puts in "
                f"your own version, and `crew cancel {run.ref}` stops it."
            )
            if needs_other_inputs(Board(run.id)):
                move = f"Run it with other inputs. `crew cancel {run.ref}` stops this one."
            return Explanation(t("It needs your review. {why}", why=run.detail), move)
        if run.detail == "daily_cost_cap_usd" or limits.run_cap_is_spent(run):
            return None
        words = t("Halted because one of its roles reached a limit ({limit}).", limit=run.detail)
        return Explanation(words)

    def retry_command(self, run: Run) -> str:
        return f"crew flow resume {run.ref}"

    def report(self, run: Run) -> str:
        ending = run.reply or f"{explain_ending(run).state} The owner can act on the Flows page."
        name = Flow.load(run.id).name
        return f"The flow {name}, run {run.ref}, has the status {run.status}.\n{ending}"

    def title_of_decision(self, call: Call) -> str:
        return t("May this be published?") if call.tool == publishing.TOOL else t("May this go on?")
