"""Every table but the queue's own. formats/1.sql has the map."""

import secrets
from typing import Any

from peewee import BlobField, BooleanField, FloatField, IntegerField, TextField

from crew.base import clock
from crew.db.base import JSONField, Table

MOST_TOOLS_LOADED = 30
# Rows of the runs in one tree. It takes the id from which on to look, and the tree's.
IN_TREE = "run_id IN (SELECT id FROM run WHERE id >= ? AND coalesce(root_id, id) = ?)"


def _now() -> float:
    return clock.now()


class Conversation(Table):
    prefix = "c"
    agent = TextField()
    title = TextField()
    delegated = BooleanField(default=False)  # A child's or an occurrence's: not the owner's chat.
    schedule_id = IntegerField(null=True)
    autonomous = BooleanField(null=True)  # None follows the agent's setting.
    created_at = FloatField(default=_now)
    chat_id = IntegerField(null=True)  # The Telegram chat that hears its answers.
    active_at = FloatField(default=_now)
    archived_at = FloatField(null=True)  # Any later activity brings it back.
    unseen_id = IntegerField(null=True)  # The latest message that came while no one waited for it.

    @property
    def is_archived(self) -> bool:
        return (self.archived_at or 0) >= self.active_at

    def announce(self, message: "Message") -> None:
        """Brings it to the top of the page's list. Telegram has unread marks of its own."""
        is_on_page = not (self.delegated or self.chat_id)
        self.change(active_at=clock.now(), unseen_id=message.id if is_on_page else None)


class Run(Table):
    """One turn: a message, and everything done until it is answered."""

    prefix = "r"
    conversation_id = IntegerField()
    agent = TextField()
    title = TextField()
    parent_id = IntegerField(null=True)
    parent_step_id = IntegerField(null=True)
    root_id = IntegerField(null=True)
    # queued, running, then done, halted, failed or cancelled. "Waiting" is read from its steps.
    status = TextField(default="queued")
    holds_conversation = BooleanField(default=False)
    reason = TextField(null=True)
    detail = TextField(null=True)  # The error of a failed run, or the limit that halted one.
    reply = TextField(null=True)

    autonomous = BooleanField()
    approval_ttl = FloatField()
    max_steps = IntegerField()
    cost_cap = FloatField(null=True)

    unattended = BooleanField(default=False)  # The owner did not ask for it just now.
    background = BooleanField(default=False)  # A child whose parent does not wait for it.
    own_budget = FloatField(null=True)  # What it is granted at a time, apart from its ancestors.
    folder = TextField(null=True)  # Takes the place of its agent's workspace.
    wake_at = FloatField(null=True)  # It sleeps until then, once this round is over.
    private = BooleanField(default=False)
    pruned = BooleanField(default=False)
    contract = JSONField(null=True)  # The form that its answer must have, and its only tools.

    model_calls = IntegerField(default=0)
    cost = FloatField(default=0)  # Children included, as in unpriced_calls.
    unpriced_calls = IntegerField(default=0)
    last_call = TextField(null=True)
    repeats = IntegerField(default=0)
    blind = BooleanField(default=False)  # No route could take its images.
    route = TextField(null=True)  # The one that answered last, and is asked first.

    created_at = FloatField(default=_now)
    started_at = FloatField(null=True)
    ended_at = FloatField(null=True)

    @property
    def ended(self) -> bool:
        return self.ended_at is not None

    @property
    def tree_id(self) -> int:
        return self.root_id or self.id

    @property
    def root(self) -> "Run":
        return Run.load(self.root_id) if self.root_id else self

    @property
    def known_cost(self) -> float | None:
        return None if self.unpriced_calls and not self.cost else round(self.cost, 10)

    def lineage(self) -> list["Run"]:
        """This run, its parent, and so on up."""
        return [self, *Run.load(self.parent_id).lineage()] if self.parent_id else [self]

    def payers(self) -> list["Run"]:
        """The runs whose caps it spends from."""
        is_last = self.own_budget or not self.parent_id
        return [self] if is_last else [self, *Run.load(self.parent_id).payers()]

    @classmethod
    def background_jobs(cls) -> list["Run"]:
        return cls.where("status IN ('queued', 'running') AND background ORDER BY id")

    @classmethod
    def background_jobs_of(cls, conversation_id: int | None) -> list["Run"]:
        return [job for job in cls.background_jobs() if job.root.conversation_id == conversation_id]

    def children(self) -> list["Run"]:
        return Run.where("parent_id = ? ORDER BY id", self.id)

    def add_message(self, role: str, text: str, **columns: Any) -> "Message":
        """To its own conversation, unless `columns` names another."""
        place = {"conversation_id": self.conversation_id, "run_id": self.id}
        return Message.add(role=role, text=text, **place | columns)

    def add_call(self, message: "Message", **columns: Any) -> "Call":
        place = {"conversation_id": self.conversation_id, "run_id": self.id}
        return Call.add(message_id=message.id, **place, **columns)


class Inbox(Table):
    run_id = IntegerField()
    request_id = TextField(null=True)
    text = TextField(null=True)  # None once it has moved to the history.
    created_at = FloatField(default=_now)


class Message(Table):
    prefix = "m"
    conversation_id = IntegerField()
    run_id = IntegerField()
    # user or assistant. Only the owner sees the others: a note (the agent's), a notice (Crew's)
    # and the partial answer of a stopped turn. A schedule's result is posted, and both see it.
    # A private agent's result in another's conversation is an aside, for the owner alone.
    role = TextField()
    text = TextField()
    is_plain = BooleanField(default=False)  # No model wrote it, so it has no Markdown or FILE line.
    route = TextField(null=True)
    reasoning = JSONField(default=dict)
    created_at = FloatField(default=_now)


class Call(Table):
    """A tool call. Its result is a column, so the history cannot hold two."""

    conversation_id = IntegerField()
    run_id = IntegerField()
    message_id = IntegerField()
    caller_id = IntegerField(null=True)  # The step that made it, if the model did not.
    wire_id = TextField()  # The id that the model knows it by.
    key = TextField(default=lambda: secrets.token_hex(12))  # Unique across homes and backups.
    tool = TextField()
    arguments = JSONField(default=dict)
    extra = JSONField(default=dict)  # Provider fields that must go back with the call.
    effect = TextField(default="none")  # none, repeatable or once
    time_limit = FloatField(default=0)
    repeats = IntegerField(default=1)
    approved = BooleanField(default=False)
    screening = TextField(null=True)  # With hooks: due, and then allow or passed.
    remarks = TextField(default="")  # What hooks add to its result.
    # ready (for its place in the order) or open (a step has it),
    # then ok, error, refused, denied, cancelled or unknown.
    status = TextField(default="ready")
    result = TextField(null=True)

    @property
    def writes(self) -> bool:
        return self.effect != "none"

    @property
    def is_scripts(self) -> bool:
        return bool(self.caller_id and self.extra.get("script"))

    @property
    def starts_child(self) -> bool:
        return self.tool in ("delegate", "flow_run")

    @classmethod
    def of_message(cls, message_id: int) -> list["Call"]:
        return cls.where("message_id = ? AND caller_id IS NULL ORDER BY id", message_id)


class ContextMarks(Table):
    """How much of a conversation its model is sent. It has the conversation's id."""

    windows = JSONField(default=dict)  # By size: the trim, and what an overflow has shown to fit.
    tools = JSONField(default=list)  # Those that tool_search has loaded.

    @classmethod
    def of(cls, conversation_id: int) -> "ContextMarks":
        """Inside a commit."""
        return cls.first("id = ?", conversation_id) or cls.add(id=conversation_id)

    def load_tools(self, names: list[str]) -> None:
        """Those that are loaded keep their order, since a change of it would spoil the cache."""
        new = [name for name in names if name not in self.tools]
        others = [name for name in self.tools if name not in names]
        dropped = others[: max(len(self.tools) + len(new) - MOST_TOOLS_LOADED, 0)]
        self.change(tools=[name for name in self.tools + new if name not in dropped])


class Output(Table):
    text = TextField()


class Approval(Table):
    """A call that waits for the owner: for a decision or, from ask_user, for an answer."""

    prefix = "a"
    run_id = IntegerField()
    call_id = IntegerField()
    step_id = IntegerField()
    # tool, pattern, review (by the tool itself), limit, question or decision (a flow's)
    cause = TextField()
    why = TextField(null=True)
    pattern = TextField(null=True)
    # pending, then approved, always, answered, denied, expired or cancelled.
    status = TextField(default="pending")
    answer = TextField(null=True)  # The answer to a question, or the reason for a denial.
    created_at = FloatField(default=_now)
    expires_at = FloatField()
    decided_at = FloatField(null=True)


class StandingGrant(Table):
    prefix = "g"
    conversation_id = IntegerField()
    tool = TextField()
    created_at = FloatField(default=_now)


class Spend(Table):
    run_id = IntegerField()
    step_id = IntegerField()
    day = TextField()
    agent = TextField()
    route = TextField()
    prompt_tokens = IntegerField(null=True)
    completion_tokens = IntegerField(null=True)
    cost = FloatField(null=True)  # None is unknown, which is not free.
    created_at = FloatField(default=_now)


class Day(Table):
    date = TextField()
    cost = FloatField(default=0)
    extra_allowed = FloatField(default=0)


class Schedule(Table):
    prefix = "j"
    agent = TextField()
    origin = TextField()  # file, owner or chat
    spec = JSONField()
    zone = TextField()  # The one that next_at was worked out in.
    conversation_id = IntegerField(null=True)  # Where its results are posted.
    call_id = IntegerField(null=True)
    step_id = IntegerField(null=True)  # Its timer.
    next_at = FloatField(null=True)
    last_at = FloatField(null=True)
    last_result = TextField(null=True)
    paused = BooleanField(default=False)
    deleted = BooleanField(default=False)
    failing = BooleanField(default=False)
    created_at = FloatField(default=_now)


class Occurrence(Table):
    prefix = "o"
    schedule_id = IntegerField()
    due_at = FloatField()
    late = BooleanField(default=False)
    outcome = TextField()  # ran, skipped (the last was still at work), missed, or failed to start
    run_id = IntegerField(null=True)
    acknowledged = TextField(null=True)  # For a reminder: done or snoozed.


class Flow(Table):
    """What makes a run a flow. It has the run's id, and keeps the definition that it began with."""

    name = TextField()
    definition = JSONField()
    code = TextField()
    inputs = JSONField()
    operation_id = TextField()
    output = TextField(null=True)
    rejections = JSONField(default=dict)  # By role.
    publication = JSONField(null=True)

    @classmethod
    def of(cls, run: Run) -> "Flow | None":
        return cls.first("id = ?", run.id)


class Artifact(Table):
    flow_id = IntegerField()
    kind = TextField()
    version = IntegerField()
    basis = JSONField()  # The version of each kind that it is made from.
    status = TextField(default="making")  # workflows/flows/progress.py has the states.
    pieces = JSONField(default=dict)  # By position, until it is whole.
    data = JSONField(null=True)
    digest = TextField(null=True)
    by_owner = BooleanField(default=False)
    saved = BooleanField(default=False)
    checks_passed = IntegerField(default=0)
    reasons = JSONField(default=list)  # Why it was rejected or is held up.
    send_back = TextField(null=True)  # The kind that another attempt would revise.


class FlowEvent(Table):
    flow_id = IntegerField()
    sequence = IntegerField()
    type = TextField()
    role = TextField(null=True)
    text = TextField()
    created_at = FloatField(default=_now)


class MemoryProposal(Table):
    prefix = "p"
    agent = TextField()
    run_id = IntegerField()
    kind = TextField()  # consolidate or wiki, from the notes; fact or page, from a tool
    changes = JSONField()  # Each has a path in the home, and its text before and after.
    basis = JSONField(default=dict)  # How far each day's notes had been read.
    remark = TextField(default="")
    # pending, then accepted, rejected or superseded. One with nothing to change is unchanged.
    status = TextField(default="pending")
    created_at = FloatField(default=_now)
    decided_at = FloatField(null=True)


class Snapshot(Table):
    """It has the id of the script's step."""

    data = BlobField()


class ScriptStore(Table):
    scope = TextField()  # The id of a conversation or of a schedule.
    kept = JSONField(default=dict)


class Canvas(Table):
    prefix = "d"
    conversation_id = IntegerField()
    title = TextField()
    kind = TextField()
    extension = TextField()
    version = IntegerField(default=0)
    told = IntegerField(default=0)  # The newest version that the agent wrote or was told of.
    sent = IntegerField(default=0)  # The newest that Telegram has.
    changed_at = FloatField(default=_now)


class CanvasVersion(Table):
    canvas_id = IntegerField()
    number = IntegerField()
    run_id = IntegerField(null=True)  # None if the owner wrote it.
    created_at = FloatField(default=_now)
    content = TextField()


class ServerStart(Table):
    """So that a run can show the restarts that it lived through."""

    at = FloatField(default=_now)


class TelegramChat(Table):
    """A chat, or one topic of it, and the conversation that its next message joins."""

    chat = IntegerField()
    topic = IntegerField(default=0)
    conversation_id = IntegerField(null=True)

    @classmethod
    def at(cls, chat: int, topic: int = 0) -> "TelegramChat":
        return cls.first("chat = ? AND topic = ?", chat, topic) or cls.add(chat=chat, topic=topic)


class TelegramUpdate(Table):
    bot = TextField()
    number = IntegerField()
    mark = TextField()  # Telegram's numbers can start again lower, and this tells the two apart.
    album = TextField(null=True)
    body = JSONField()
    taken = BooleanField(default=False)  # Its file is part of a turn.
    created_at = FloatField(default=_now)


class TelegramSent(Table):
    subject = TextField()  # The id of the approval or run that the message is about.
    bot = TextField()
    chat_id = IntegerField()
    message = IntegerField()
    date = IntegerField()  # By Telegram's clock.


class TelegramBot(Table):
    bot = TextField()
    username = TextField()
    polled_at = FloatField(null=True)


class TelegramPairing(Table):
    code = TextField()
    expires_at = FloatField()
