"""The one way a turn starts, whoever asks for it."""

from collections.abc import Callable
from typing import Any, Literal

from peewee import fn

from crew import agents
from crew.agents import Agent
from crew.base import clock
from crew.base.errors import BadInput, InboundBusy, TooLarge
from crew.base.files import storable
from crew.base.secrets import redact
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import transaction
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Inbox, Run, StandingGrant
from crew.text import excerpt, t
from crew.workspace import without_file_lines
from tasks import control
from tasks.steps import Wait
from tasks.table import Step
from workflows.runs import choices, inbox, keys, lifecycle
from workflows.runs.queries import first_run_in, holder_of
from workflows.seams import engine, kind_of_step, queue_model_call

IfBusy = Literal["reject", "queue", "steer"]
LONGEST_MESSAGE = 1_000_000
MOST_QUEUED = 100


def start_turn(
    text: str,
    *,
    agent_id: str | None = None,
    conversation_ref: str | None = None,
    autonomous: bool | None = None,
    folder: str | None = None,
    route: str | None = None,
    request_id: str | None = None,
    if_busy: IfBusy = "reject",
    by_owner: bool = True,
    kind: str = "turn",
    parent_step: Step | None = None,
    prepare: Callable[[Run, Wait], Step] | None = None,
) -> Run:
    """Accepts a message. Once this returns, the turn will reach an outcome with no more input.

    For a message that is not whole yet, `prepare` queues the first step, which is to put the whole
    of it in the inbox and then ask the model. `text` is then only its title.
    """
    require_message(text := storable(text))
    start = redact(text[:2000])
    title = excerpt(without_file_lines(start).strip() or start.replace("FILE: inbox/", ""))
    with transaction():
        if request_id and (earlier := accepted_as(request_id)):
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
            text = storable(_expanded(agent, text))
        text = inbox.as_owners(text) if by_owner else text
        busy = holder_of(conversation.id)
        if busy and by_owner:
            made_way = _make_way(busy)
            _check_room(conversation, busy, "queue" if made_way else if_busy)
        if autonomous is not None:
            set_autonomous(conversation, autonomous)
        if folder:
            conversation.change(folder=choices.folder_named(agent, folder))
        elif conversation.folder and by_owner:  # A tool would make it again, empty.
            choices.folder_named(agent, conversation.folder)
        if route:
            conversation.change(route=choices.route_named(agent, route))
        is_first = conversation_ref and not (
            conversation.branched_from or first_run_in(conversation.id)
        )
        conversation.change(active_at=clock.now(), title=title if is_first else conversation.title)
        steering = busy if if_busy == "steer" else None
        run = steering or _new_run(conversation, agent, title, kind, parent_step)
        Inbox.add(run_id=run.id, text=None if prepare else text, request_id=request_id or None)
        if not steering:
            run.change(
                unattended=Run.load(run.parent_id).unattended if parent_step else not by_owner
            )
            # Its first step is parked until it holds the conversation, so the queue can say why.
            (prepare or queue_model_call)(run, Wait(key=keys.turn_of(run)))
        if not busy:
            lifecycle.begin(run)
        return run


def require_message(text: str) -> None:
    if not text.strip():
        raise BadInput(t("The message is empty. Write what you want done."))
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(
            t("A message holds at most {n} characters. Send a file.", n=f"{LONGEST_MESSAGE:,}")
        )


def set_autonomous(conversation: Conversation, autonomous: bool) -> None:
    """Counts from the next call. Switching it off also reaches children that are at work."""
    with transaction():
        conversation.change(autonomous=autonomous)
        pending = list(Run.select().where(Run.conversation_id == conversation.id))
        while pending:
            run = pending.pop()
            if run.status != RunStatus.DONE:  # A halted or failed run can still be reopened.
                run.change(autonomous=autonomous)
            pending += [] if autonomous else run.children()


def has_leave(conversation: Conversation) -> bool:
    """Whether the owner has let it do more than a new conversation may."""
    grants = StandingGrant.select().where(StandingGrant.conversation_id == conversation.id)
    return bool(conversation.autonomous or conversation.folder or grants.exists())


@compiled.first
def accepted_as(request_id: str) -> Query[Inbox]:
    return Inbox.select().where(Inbox.request_id == request_id)


def _expanded(agent: Agent, text: str) -> str:
    readers = filter(None, (feature.expand_command for feature in engine().features))
    return next(filter(None, (expand(agent, text) for expand in readers)), text)


def _make_way(busy: Run) -> bool:
    """Whether any step of the running turn ends its wait because the owner has written."""
    steps = control.unfinished_steps(busy.id)
    made_way = [s for s in steps if (react := kind_of_step(s).on_message) and react(s)]
    blocked = [each for each in steps if each.is_blocked]
    for each in blocked:  # If the fault still stands, the turn fails and so frees the chat.
        each.change(state=each.state | {"is_last_try": True})
        control.end_wait(each.id)
    return bool(made_way or blocked)


@compiled.scalar
def _unread_count(conversation_id: int) -> Any:
    here = Run.select(Run.id).where(Run.conversation_id == conversation_id, Run.ended_at.is_null())
    return Inbox.select(fn.count()).where(Inbox.text.is_null(False), Inbox.run_id.in_(here))


def _continued(conversation_ref: str, agent_id: str | None, by_owner: bool) -> Conversation:
    conversation = Conversation.named(conversation_ref)
    if conversation.delegated and by_owner:
        raise BadInput(
            t(
                "{conversation} is a job's own. Steer its run, or write to the agent.",
                conversation=conversation.ref,
            )
        )
    if agent_id and agent_id != conversation.agent:
        raise BadInput(
            t(
                "{conversation} is with {agent}. Start a new conversation to talk to {agent_id}.",
                conversation=conversation.ref,
                agent=conversation.agent,
                agent_id=agent_id,
            )
        )
    return conversation


def _check_room(conversation: Conversation, busy: Run, if_busy: IfBusy) -> None:
    if if_busy == "reject":
        raise InboundBusy(
            t(
                "{conversation} is busy with run {busy}. Wait for it, cancel it, or send again "
                'with if_busy "queue" or "steer".',
                conversation=conversation.ref,
                busy=busy.ref,
            )
        )
    if _unread_count(conversation.id) >= MOST_QUEUED:
        raise InboundBusy(
            t(
                "{n} messages already wait in {conversation}. Send it later.",
                n=MOST_QUEUED,
                conversation=conversation.ref,
            )
        )


def _new_run(
    conversation: Conversation, agent: Agent, title: str, kind: str, parent_step: Step | None
) -> Run:
    settings = lifecycle.settings_for(conversation, agent)
    run = Run(conversation_id=conversation.id, agent=agent.id, title=title, kind=kind, **settings)
    if parent_step:
        parent = Run.load(parent_step.run_id)
        run.parent_id, run.parent_step_id, run.root_id = parent.id, parent_step.id, parent.tree_id
        run.autonomous = parent.autonomous and not agent.never_autonomous
        run.approval_ttl = parent.approval_ttl
        run.only_route = parent.only_route if parent.agent == agent.id else None
    return run.store()
