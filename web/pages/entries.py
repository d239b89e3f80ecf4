"""One message as a chat shows it, with its files and the cards of its calls."""

from dataclasses import dataclass, field
from functools import cached_property

from crew import workspace
from crew.base.errors import NotFound
from crew.db.enums import ApprovalStatus, CallStatus, MessageRole
from crew.db.tables import Approval, Call, Message, Run
from crew.memory.tables import MemoryProposal
from crew.schedules.tables import Occurrence, Schedule, occurrence_of
from crew.text import t
from crew.workspace import attachments
from tasks.table import Step
from web.pages.cards import ApprovalCard
from web.pages.changes import ChangesCard
from workflows import branches, views
from workflows.memory.proposals import pending_from
from workflows.runs import approvals
from workflows.runs.children import child_of
from workflows.runs.explain import (
    call_subject,
    describe_call,
)
from workflows.runs.queries import denied_calls, first_message, last_message, step_of_call
from workflows.schedules.registry import acknowledgement, reminder_text
from workflows.schedules.views import made_by
from workflows.seams import Explanation, request_of
from workflows.turn.answers import ANSWERED_ABOVE
from workflows.views import live_output


@dataclass
class FileLink:
    agent: str
    name: str
    found: attachments.Attachment | None
    run: str | None  # Named if it worked in a folder other than its agent's.


@dataclass
class CallCard:
    call: Call
    approval: Approval | None
    child: Run | None
    asking: list[ApprovalCard] = field(default_factory=list)

    @property
    def task(self) -> str:
        return call_subject(self.call, 120) if self.child else ""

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
    changes: ChangesCard | None = None
    can_regenerate: bool = False

    @cached_property
    def starts_turn(self) -> bool:
        first = first_message(self.message.run_id) if self.look == "user" else None
        return bool(first and first.id == self.message.id) and branches.can_ask_again(
            Run.load(self.message.run_id)
        )

    @cached_property
    def versions(self) -> list[int]:
        return branches.versions_of(self.message)

    @property
    def version(self) -> int:
        return self.versions.index(self.message.conversation_id)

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


def entry_of(message: Message) -> Entry:
    if message.is_plain:
        return Entry(message, message.text, [], [])
    files = _files_of(message)
    text = workspace.without_file_lines(message.text, only={file.name for file in files})
    cards = [_card(call, _child_started_by(call)) for call in Call.of_message(message.id)]
    return Entry(message, "" if text == ANSWERED_ABOVE else text, files, cards)


def _files_of(message: Message) -> list[FileLink]:
    if not (names := workspace.files_named_in(message.text)):
        return []
    run = Run.load(message.run_id)
    links = [_link(run, name, message.role == MessageRole.USER) for name in names]
    if message.role != MessageRole.USER:
        return links
    # Any other such line was typed, or is part of a report, and is shown as the text that it is.
    return [link for link in links if link.found and attachments.is_attached(link.name)]


def _link(run: Run, name: str, as_sent: bool) -> FileLink:
    try:
        found = (attachments.as_sent if as_sent else attachments.find)(run.agent, name, run.folder)
    except NotFound:
        found = None
    return FileLink(run.agent, name, found, run.ref if run.folder else None)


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
