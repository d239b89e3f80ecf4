"""What a conversation shows: its messages, the cards of their calls, and how its turns stand."""

from dataclasses import dataclass, field
from functools import cache, cached_property

from crew import workspace
from crew.base.bus import bus
from crew.base.errors import NotFound
from crew.db.tables import (
    Approval,
    Call,
    Conversation,
    Inbox,
    MemoryProposal,
    Message,
    Occurrence,
    Run,
    Schedule,
)
from crew.tools.commands import Command
from crew.workspace import attachments
from tasks import control
from tasks.table import Step
from web.pages.cards import ApprovalCard
from workflows import approvals, runs, views
from workflows.explain import (
    Explanation,
    call_subject,
    explain_ending,
    explain_run,
    explain_step,
    telling_steps,
)
from workflows.schedules.registry import acknowledgement, reminder_text

MESSAGES_SHOWN = 40
LIVE_CHARS = 2000


@dataclass
class FileLink:
    agent: str
    name: str
    found: attachments.Attachment | None


@dataclass
class CallCard:
    call: Call
    approval: Approval | None
    child: Run | None
    asking: list[ApprovalCard] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return call_subject(self.call, 120)

    @property
    def arguments(self) -> list[tuple[str, str]]:
        return views.arguments_of(self.call.arguments)

    @property
    def status(self) -> str:
        if self.child:
            return views.status_of(self.child)
        if self.approval and self.approval.status in ("pending", "expired", "answered"):
            return self.approval.status
        return self.call.status

    @cached_property
    def live_output(self) -> str:
        return live_output(self.call)

    @cached_property
    def reminder(self) -> Schedule | None:
        """One that was made without asking, and so can be undone."""
        if self.call.tool != "schedule_create" or self.call.approved:
            return None
        return Schedule.first("call_id = ?", self.call.id)

    @property
    def latest_note(self) -> str | None:
        if self.child is None or self.child.ended:
            return None
        note = Message.first("run_id = ? AND role = 'note' ORDER BY id DESC", self.child.id)
        return note.text if note else None


@dataclass
class Standing:
    """A sentence on a turn, with the buttons that would move it."""

    run: Run
    step: Step | None
    explanation: Explanation


@dataclass
class Entry:
    message: Message
    text: str
    files: list[FileLink]
    cards: list[CallCard]
    ending: Standing | None = None

    @property
    def look(self) -> str:
        is_crews = self.message.role == "user" and self.message.text.startswith("[Crew] ")
        looks = {"notice": "note", "aside": "posted"}
        return "note" if is_crews else looks.get(self.message.role, self.message.role)

    @cached_property
    def proposals(self) -> list[MemoryProposal]:
        """Those of its turn that still wait, shown once, under the answer."""
        if self.look != "assistant" or self.cards:
            return []
        return MemoryProposal.where("status = 'pending' AND run_id = ?", self.message.run_id)

    @cached_property
    def reminder(self) -> Occurrence | None:
        is_reminder = self.look == "posted" and reminder_text(self.message.run_id)
        return Occurrence.first("run_id = ?", self.message.run_id) if is_reminder else None

    @property
    def acknowledgement(self) -> str | None:
        return acknowledgement(self.reminder) if self.reminder else None


class Thread:
    def __init__(self, conversation: Conversation, before: int) -> None:
        self._conversation = conversation
        self._children = cache(_children_by_call)
        self.is_latest = not before
        newest = "conversation_id = ? AND id < ? ORDER BY id DESC LIMIT ?"
        rows = Message.where(newest, conversation.id, before or 2**62, MESSAGES_SHOWN + 1)
        messages = rows[:MESSAGES_SHOWN][::-1]
        self.earlier = messages[0].id if len(rows) > MESSAGES_SHOWN else None
        self.busy = runs.holder_of(conversation.id)
        self.entries = [self._entry(message) for message in messages]
        last_of_run = {e.message.run_id: e for e in self.entries if e.look != "posted"}
        for run_id, entry in last_of_run.items():
            if self.is_latest or entry is not self.entries[-1]:
                entry.ending = _ending(Run.load(run_id))

    @property
    def unread(self) -> list[Inbox]:
        open_runs = "SELECT id FROM run WHERE conversation_id = ? AND ended_at IS NULL"
        waiting = f"text IS NOT NULL AND run_id IN ({open_runs}) ORDER BY id"
        return Inbox.where(waiting, self._conversation.id)

    @property
    def progress(self) -> Standing | None:
        steps = telling_steps(self.busy) if self.busy else []
        return (
            Standing(self.busy, steps[0], explain_step(steps[0])) if self.busy and steps else None
        )

    @property
    def sleepers(self) -> list[Standing]:
        aside = "status = 'running' AND conversation_id = ? AND holds_conversation = 0"
        asleep = Run.where(aside, self._conversation.id)
        return [
            Standing(run, step, explain_step(step))
            for run in asleep
            for step in control.unfinished_steps(run.id)[:1]
        ]

    @property
    def jobs(self) -> list[Standing]:
        """Its background jobs, whose cards may be far up by now."""
        at_work = Run.background_jobs_of(self._conversation.id)
        return [Standing(job, None, explain_run(job)) for job in at_work]

    @property
    def question(self) -> Approval | None:
        """The question that the message box answers, if just one is open."""
        asked = approvals.asked_under(self.busy) if self.busy else []
        questions = [
            each
            for each in asked
            if each.cause == "question" and not Run.load(each.run_id).background
        ]
        return questions[0] if len(questions) == 1 else None

    def draft_of(self, step: Step) -> str:
        return bus.text_of(step.ref)

    def _entry(self, message: Message) -> Entry:
        if message.is_plain:
            return Entry(message, message.text, [], [])
        text = workspace.without_file_lines(message.text)
        names = workspace.files_named_in(message.text)
        calls = Call.of_message(message.id)
        cards = (_card(call, self._child_of(call)) for call in calls)
        return Entry(
            message,
            text,
            [_link(Run.load(message.run_id).agent, name) for name in names],
            list(cards),
        )

    def _child_of(self, call: Call) -> Run | None:
        child_id = self._children(call.run_id).get(call.id) if call.starts_child else None
        return Run.load(child_id) if child_id else None


def live_output(call: Call) -> str:
    is_running = call.tool == "shell_run" and call.result is None
    return Command(call.key).tail(LIVE_CHARS) if is_running else ""


def _link(agent_id: str, name: str) -> FileLink:
    try:
        return FileLink(agent_id, name, attachments.find(agent_id, name))
    except NotFound:
        return FileLink(agent_id, name, None)


def _card(call: Call, child: Run | None) -> CallCard:
    approval = Approval.first("call_id = ? ORDER BY id DESC", call.id)
    card = CallCard(call, approval, child)
    if approval and approval.status == "pending":
        card.asking = [ApprovalCard(approval)]
    elif call.tool == "tool_script" and call.status == "open":
        at_work = (each for each in Run.load(call.run_id).children() if not each.background)
        card.asking = [ApprovalCard(a) for each in at_work for a in approvals.asked_under(each)]
    elif card.child and not card.child.ended:
        card.asking = [ApprovalCard(found) for found in approvals.asked_under(card.child)]
    return card


def _children_by_call(run_id: int) -> dict[int, int]:
    steps = Step.where("run_id = ? AND kind = 'delegate'", run_id)
    return {step.input["call"]: step.state["child"] for step in steps if "child" in step.state}


def _ending(run: Run) -> Standing | None:
    if not run.ended or run.status == "done":
        return None
    return Standing(run, runs.failed_step(run), explain_ending(run))
