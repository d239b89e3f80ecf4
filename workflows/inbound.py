"""The one way a turn starts, whoever asks for it."""

from collections.abc import Callable
from typing import Literal

from crew import agents
from crew.agents import Agent
from crew.base import clock
from crew.base.errors import BadInput, InboundBusy, TooLarge
from crew.base.files import storable
from crew.base.secrets import redact
from crew.db.connection import transaction
from crew.db.tables import Conversation, Inbox, Run
from crew.kits.commands import expanded
from crew.text import excerpt, t
from crew.workspace import without_file_lines
from tasks.steps import Wait
from tasks.table import Step
from workflows import background, runs
from workflows.queueing import queue_model_call

IfBusy = Literal["reject", "queue", "steer"]
LONGEST_MESSAGE = 1_000_000
MOST_QUEUED = 100


def start_turn(
    text: str,
    *,
    agent_id: str | None = None,
    conversation_ref: str | None = None,
    autonomous: bool | None = None,
    request_id: str | None = None,
    if_busy: IfBusy = "reject",
    by_owner: bool = True,
    parent_step: Step | None = None,
    prepare: Callable[[Run, Wait], Step] | None = None,
) -> Run:
    """Accepts a message. Once this returns, the turn will reach an outcome with no more input.

    For a message that is not whole yet, `prepare` queues the first step, which is to put the whole
    of it in the inbox and then ask the model. `text` is then only its title.
    """
    text = storable(text)
    if not text.strip():
        raise BadInput(t("The message is empty. Write what you want done."))
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(f"A message holds at most {LONGEST_MESSAGE:,} characters. Send a file.")
    start = redact(text[:2000])
    title = excerpt(without_file_lines(start).strip() or start.replace("FILE: inbox/", ""))
    with transaction():
        if request_id and (earlier := Inbox.first("request_id = ?", request_id)):
            return Run.load(earlier.run_id)
        if conversation_ref is None:
            agent = agents.agent(agent_id or agents.MASTER)
            conversation = Conversation.add(
                agent=agent.id, title=title, delegated=bool(parent_step)
            )
        else:
            conversation = _continued(conversation_ref, agent_id, by_owner)
            agent = agents.agent(conversation.agent)

        if by_owner and not prepare and text.lstrip().startswith("/"):
            text = storable(expanded(agent, text) or text)
        busy = runs.holder_of(conversation.id)
        if busy and by_owner:
            made_way = background.make_way(busy)
            _check_room(conversation, busy, "queue" if made_way else if_busy)
        if autonomous is not None:
            set_autonomous(conversation, autonomous)
        is_first = conversation_ref and not Run.first("conversation_id = ?", conversation.id)
        conversation.change(active_at=clock.now(), title=title if is_first else conversation.title)
        steering = busy if if_busy == "steer" else None
        run = steering or _new_run(conversation, agent, title, parent_step)
        Inbox.add(run_id=run.id, text=None if prepare else text, request_id=request_id or None)
        if not steering:
            run.change(
                unattended=Run.load(run.parent_id).unattended if parent_step else not by_owner
            )
            # Its first step is parked until it holds the conversation, so the queue can say why.
            (prepare or queue_model_call)(run, Wait())
        if not busy:
            runs.begin(run)
        return run


def set_autonomous(conversation: Conversation, autonomous: bool) -> None:
    """Counts from the next call. Switching it off also reaches children that are at work."""
    with transaction():
        conversation.change(autonomous=autonomous)
        pending = Run.where("conversation_id = ?", conversation.id)
        while pending:
            run = pending.pop()
            if run.status != "done":  # A halted or failed run can still be reopened.
                run.change(autonomous=autonomous)
            pending += [] if autonomous else run.children()


def _continued(conversation_ref: str, agent_id: str | None, by_owner: bool) -> Conversation:
    conversation = Conversation.named(conversation_ref)
    if conversation.delegated and by_owner:
        raise BadInput(f"{conversation.ref} is a job's own. Steer its run, or write to the agent.")
    if agent_id and agent_id != conversation.agent:
        raise BadInput(
            f"{conversation.ref} is with {conversation.agent}. "
            f"Start a new conversation to talk to {agent_id}."
        )
    return conversation


def _check_room(conversation: Conversation, busy: Run, if_busy: IfBusy) -> None:
    if if_busy == "reject":
        raise InboundBusy(
            f"{conversation.ref} is busy with run {busy.ref}. Wait for it, cancel it, "
            'or send again with if_busy "queue" or "steer".'
        )
    unread = "text IS NOT NULL AND run_id IN (SELECT id FROM run WHERE conversation_id = ?)"
    if Inbox.count(unread, conversation.id) >= MOST_QUEUED:
        raise InboundBusy(
            f"{MOST_QUEUED} messages already wait in {conversation.ref}. Send it later."
        )


def _new_run(conversation: Conversation, agent: Agent, title: str, parent_step: Step | None) -> Run:
    terms = runs.terms(conversation, agent)
    run = Run(conversation_id=conversation.id, agent=agent.id, title=title, **terms)
    if parent_step:
        parent = Run.load(parent_step.run_id)
        run.parent_id, run.parent_step_id, run.root_id = parent.id, parent_step.id, parent.tree_id
        run.autonomous = parent.autonomous and not agent.never_autonomous
        run.approval_ttl = parent.approval_ttl
    return run.store()
