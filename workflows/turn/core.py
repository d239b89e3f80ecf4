"""The core's own steps, tools and kind of run, plugged in as any feature's are."""

from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Conversation, Run
from crew.text import t
from crew.tools.builtin import files
from crew.tools.builtin.outputs import tool_output_read
from workflows.channels import outbox
from workflows.channels.events import Said, Stopped
from workflows.model import setbacks
from workflows.model.memos import forget_idle_turns
from workflows.model.summaries import summarise
from workflows.runs.clock_changes import follow_clock
from workflows.runs.queries import last_message
from workflows.seams import Feature, RunKind
from workflows.turn import sleeping, tools
from workflows.turn.calls import tool_call
from workflows.turn.decisions import approval_wait, denial
from workflows.turn.loop import model_call


class Turn(RunKind):
    """A run that the owner has asked for, or that tells the owner something."""

    name = "turn"

    def announce_ending(self, run: Run) -> None:
        """An answer has been sent already, since a steered turn gives more than one."""
        is_heard = run.started_at and not Conversation.load(run.conversation_id).delegated
        if is_heard and run.status != RunStatus.DONE:
            outbox.send(Stopped(run.id, run.ended_at), outbox.listeners(run))

    def may_start_jobs(self, run: Run) -> bool:
        return not Conversation.load(run.conversation_id).delegated


class AnnouncedTurn(Turn):
    """A program has asked for it, and its answer is also to reach the owner's channels."""

    name = "announced"

    def announce_ending(self, run: Run) -> None:
        answer = last_message(run.id, MessageRole.ASSISTANT)
        if run.unattended or outbox.here(run):  # They hear of it as of any turn.
            super().announce_ending(run)
        elif run.status != RunStatus.DONE:
            outbox.send(Stopped(run.id, run.ended_at), outbox.to_owner(run))
        elif answer:
            outbox.send(Said(run.id, answer), outbox.to_owner(run))


def _tick() -> None:
    follow_clock()
    setbacks.go_on_if_mended()
    forget_idle_turns()


CORE = Feature(
    tools=[
        files.workspace_list,
        files.workspace_read,
        files.workspace_search,
        files.workspace_write,
        files.workspace_edit,
        tools.ask_user,
        tools.progress_note,
        tools.sleep,
        tool_output_read,
    ],
    words={"continue_job": lambda job: t("Ask to go on with {job}", job=job)},
    steps=[model_call, tool_call, approval_wait, denial, sleeping.sleep, summarise],
    run_kinds=[Turn(), AnnouncedTurn()],
    equip=lambda equipment: equipment.hold_companion(tool_output_read, under_contract=True),
    tick=_tick,
)
