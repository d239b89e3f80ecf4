"""What a conversation shows: its messages, the cards of their calls, and how its turns stand."""

from dataclasses import dataclass, field
from functools import cached_property

from crew import workspace
from crew.base.bus import bus
from crew.base.errors import NotFound
from crew.db.enums import ApprovalStatus, CallStatus, MessageRole, RunStatus
from crew.db.tables import Approval, Call, Conversation, Inbox, Message, Run
from crew.memory.tables import MemoryProposal
from crew.schedules.tables import Occurrence, Schedule, occurrence_of
from crew.text import status_word, t
from crew.workspace import attachments
from tasks import control
from tasks.table import Step
from web.pages.cards import ApprovalCard
from workflows import views
from workflows.jobs import background
from workflows.memory.proposals import pending_from
from workflows.runs import approvals
from workflows.runs.children import child_of
from workflows.runs.explain import (
    acting_step,
    call_subject,
    describe_call,
    explain_ending,
    explain_run,
    explain_step,
    telling_steps,
)
from workflows.runs.queries import denied_calls, failed_step, holder_of, last_message, step_of_call
from workflows.schedules.registry import acknowledgement, reminder_text
from workflows.schedules.views import made_by
from workflows.seams import Explanation, kind_of, request_of
from workflows.turn.answers import ANSWERED_ABOVE
from workflows.views import chats, live_output
from workflows.views.chats import NEWEST

MESSAGES_SHOWN = 40
MOST_KEPT_IN_VIEW = 400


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
            return views.shown_status(self.child)
        if self.approval and self.approval.status in (
            ApprovalStatus.PENDING,
            ApprovalStatus.EXPIRED,
            ApprovalStatus.ANSWERED,
        ):
            return self.approval.status
        return self.call.status

    @property
    def not_run(self) -> str:
        """What its badge leaves unsaid."""
        if (
            self.approval
            and self.status == ApprovalStatus.EXPIRED
            and not self.approval.is_question
        ):
            return t("Not run: no one decided on it in time.")
        denied = denied_calls(self.child.conversation_id, self.child.id) if self.child else []
        names = ", ".join(map(describe_call, denied[:5]))
        return t("Not run, for lack of your approval: {calls}", calls=names) if names else ""

    @cached_property
    def live_output(self) -> str:
        return live_output(self.call)

    @cached_property
    def reminder(self) -> Schedule | None:
        """One that was made without asking, and so can be undone."""
        if self.call.tool != "schedule_create" or self.call.approved:
            return None
        return made_by(self.call.id)

    @property
    def latest_note(self) -> str | None:
        if self.child is None or self.child.ended:
            return None
        note = last_message(self.child.id, MessageRole.NOTE)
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
        is_crews = self.message.role == MessageRole.USER and self.message.text.startswith("[Crew] ")
        looks = {MessageRole.NOTICE: "note", MessageRole.ASIDE: "posted"}
        return "note" if is_crews else looks.get(self.message.role, self.message.role)

    @cached_property
    def proposals(self) -> list[MemoryProposal]:
        """Those of its turn that still wait, shown once, under the answer."""
        if self.look != "assistant" or self.cards:
            return []
        return pending_from(self.message.run_id)

    @cached_property
    def reminder(self) -> Occurrence | None:
        is_reminder = self.look == "posted" and reminder_text(self.message.run_id)
        return occurrence_of(self.message.run_id) if is_reminder else None

    @property
    def acknowledgement(self) -> str | None:
        return acknowledgement(self.reminder) if self.reminder else None


class Thread:
    def __init__(self, conversation: Conversation, before: int, keeping: int = 0) -> None:
        """The latest messages before one, and back to the one that it is to keep in view."""
        self._conversation = conversation
        self.is_latest = not before
        most = MOST_KEPT_IN_VIEW if keeping else MESSAGES_SHOWN
        rows = chats.messages_before(conversation.id, before or NEWEST, most + 1)
        shown = max(sum(row.id >= keeping for row in rows[:most]) if keeping else 0, MESSAGES_SHOWN)
        messages = rows[:shown][::-1]
        self.first = messages[0].id if messages else 0
        self.earlier = self.first if rows[shown:] else None
        self.busy = holder_of(conversation.id)
        self.entries = [self._entry(message) for message in messages]
        last_of_run = {e.message.run_id: e for e in self.entries if e.look != "posted"}
        for run_id, entry in last_of_run.items():
            if self.is_latest or entry is not self.entries[-1]:
                entry.ending = _ending(Run.load(run_id))

    @property
    def unread(self) -> list[Inbox]:
        return chats.unread_in(self._conversation.id)

    @property
    def progress(self) -> Standing | None:
        steps = telling_steps(self.busy) if self.busy else []
        return (
            Standing(self.busy, steps[0], explain_step(steps[0])) if self.busy and steps else None
        )

    @property
    def sleepers(self) -> list[Standing]:
        asleep = chats.sleepers_in(self._conversation.id)
        return [
            Standing(run, step, explain_step(step))
            for run in asleep
            for step in control.unfinished_steps(run.id)[:1]
        ]

    @property
    def jobs(self) -> list[Standing]:
        """Its background jobs, whose cards may be far up by now."""
        jobs = (*background.stopped(), *background.at_work())
        roots = ((job, job.root) for job in jobs)
        own = (
            job for job, root in roots if kind_of(root).reports_to(root) == self._conversation.id
        )
        return [self._briefly(Standing(job, acting_step(job), explain_run(job))) for job in own]

    def _briefly(self, job: Standing) -> Standing:
        """Why it is stuck is not said twice in a row."""
        error = job.step.error if job.step and job.step.is_blocked else None
        if error and self.entries and error in self.entries[-1].text:
            job.explanation = Explanation(status_word("stuck"), "", job.explanation.actions)
        return job

    @property
    def question(self) -> Approval | None:
        """The question that the message box answers, if just one is open."""
        asked = approvals.asked_under(self.busy) if self.busy else []
        questions = [
            each for each in asked if each.is_question and not Run.load(each.run_id).background
        ]
        return questions[0] if len(questions) == 1 else None

    @property
    def other_requests(self) -> list[ApprovalCard]:
        """Those of calls that Crew made itself, such as to copy a child's file."""
        placed = {a.approval.id for e in self.entries for card in e.cards for a in card.asking}
        asked = approvals.asked_by(self.busy) if self.busy and self.is_latest else []
        return [ApprovalCard(each) for each in asked if each.id not in placed]

    @property
    def question_stamp(self) -> str:
        return approvals.stamp_of(Call.load(self.question.call_id)) if self.question else ""

    def draft_of(self, step: Step) -> str:
        return bus.text_of(step.ref)

    def _entry(self, message: Message) -> Entry:
        if message.is_plain:
            return Entry(message, message.text, [], [])
        files = _files_of(message)
        text = workspace.without_file_lines(message.text, only={file.name for file in files})
        cards = [_card(call, _child_started_by(call)) for call in Call.of_message(message.id)]
        return Entry(message, "" if text == ANSWERED_ABOVE else text, files, cards)


def _files_of(message: Message) -> list[FileLink]:
    if not (names := workspace.files_named_in(message.text)):
        return []
    agent_id = Run.load(message.run_id).agent
    links = [_link(agent_id, name, message.role == MessageRole.USER) for name in names]
    if message.role != MessageRole.USER:
        return links
    # Any other such line was typed, or is part of a report, and is shown as the text that it is.
    return [link for link in links if link.found and attachments.is_attached(link.name)]


def _link(agent_id: str, name: str, as_sent: bool) -> FileLink:
    try:
        found = (attachments.as_sent if as_sent else attachments.find)(agent_id, name)
    except NotFound:
        found = None
    return FileLink(agent_id, name, found)


def _card(call: Call, child: Run | None) -> CallCard:
    approval = Approval.of_call(call.id)
    card = CallCard(call, approval, child)
    if approval and approval.is_pending:
        card.asking = [ApprovalCard(approval)]
    elif call.tool == "tool_script" and call.status == CallStatus.OPEN:
        at_work = (each for each in Run.load(call.run_id).children() if not each.background)
        card.asking = [ApprovalCard(a) for each in at_work for a in approvals.asked_under(each)]
    elif card.child and not card.child.ended:
        card.asking = [ApprovalCard(found) for found in approvals.asked_under(card.child)]
    return card


def _child_started_by(call: Call) -> Run | None:
    request = request_of(call.tool)
    step = step_of_call(call, request.step_kind) if request and request.starts_run else None
    return child_of(step) if step else None


def _ending(run: Run) -> Standing | None:
    if not run.ended or run.status == RunStatus.DONE:
        return None
    return Standing(run, failed_step(run), explain_ending(run))
