"""Turns for clients that keep the history themselves, and send all of it each time.

A turn's request id starts with a digest of the history up to its message. By that a retry finds its
turn, and the next message finds its conversation.
"""

import hashlib
import secrets
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from crew import agents
from crew.base import clock
from crew.base.files import digest, storable
from crew.base.secrets import redact
from crew.db.connection import transaction
from crew.db.enums import MessageRole
from crew.db.tables import Conversation, Inbox, Run
from crew.workspace import attachments, with_file_lines
from tasks.steps import Wait
from tasks.table import Step
from workflows import branches
from workflows.runs.inbox import as_owners
from workflows.runs.starting import has_leave, start_turn
from workflows.seams import queue_model_call

RETRY_SECONDS = 3600


class Said(NamedTuple):
    role: MessageRole
    text: str
    files: tuple[tuple[str, bytes], ...] = ()  # Each with its name.

    @property
    def identity(self) -> list[str]:
        """By what the client sends. The agent may have changed the saved copies."""
        contents = (hashlib.sha256(data).hexdigest() for _, data in self.files)
        return [self.role, " ".join(self.text.split()), *contents]

    def with_files_saved(self, agent_id: str) -> str:
        paths = [attachments.save(agents.agent(agent_id), *each) for each in self.files]
        return with_file_lines(self.text, paths) if paths else self.text


@dataclass(frozen=True)
class Request:
    agent_id: str
    history: list[Said]  # It ends with the owner's new message.
    instructions: str  # The client's system prompt.
    may_use_leave: bool  # Whether it may go on in a conversation where tools run unasked.

    def key(self, length: int) -> str:
        said = [each.identity for each in self.history[:length]]
        return f"v1:{digest([self.agent_id, said])[:32]}:"

    def exact_key(self, length: int) -> str:
        """With the system prompt, which some apps change each time."""
        return f"{self.key(length)}{digest(self.instructions)[:8]}:"


def turn_for(request: Request, is_retry: bool, own_id: str | None) -> Run:
    """Asking again what has been answered is a new turn."""
    key = request.exact_key(len(request.history))
    with transaction():
        for run in [] if own_id else _turns_with(key)[:1]:
            is_recent = (run.ended_at or clock.now()) > clock.now() - RETRY_SECONDS
            if is_recent and (is_retry or not _is_heard(run)):
                return run
        request_id = key + (digest(own_id)[:16] if own_id else secrets.token_hex(8))
        if same := _turns_with(request_id):  # Before its files are saved again.
            return same[0]
        if not (last := _turn_before(request)):
            return _start_afresh(request, request_id)
        text = request.history[-1].with_files_saved(request.agent_id)
        chat = Conversation.load(last.conversation_id)
        later = Run.select().where(Run.conversation_id == chat.id, Run.id > last.id)
        if replaced := next(filter(branches.can_ask_again, later.order_by(Run.id)), None):
            return branches.branch(chat, replaced, text, request_id)
        return start_turn(text, conversation_ref=chat.ref, request_id=request_id, if_busy="queue")


def mark_heard(run: Run) -> None:
    """Its answer has gone out. The run's first step keeps that."""
    with transaction():
        if first := _first_step(run):
            first.change(input=first.input | {"heard": True})


def _is_heard(run: Run) -> bool:
    return not (first := _first_step(run)) or "heard" in first.input


def _first_step(run: Run) -> Step | None:
    return next(iter(Step.select().where(Step.run_id == run.id).order_by(Step.id).limit(1)), None)


def _turns_with(key: str) -> list[Run]:
    """The latest first."""
    theirs = Inbox.select(Inbox.run_id).where(Inbox.request_id.between(key, f"{key}~"))
    return list(Run.select().where(Run.id.in_(theirs)).order_by(Run.id.desc()).limit(50))


def _turn_before(request: Request) -> Run | None:
    """Two chats may have begun alike, so it is the one whose answer the client holds."""
    if len(request.history) < 3 or request.history[-2].role != MessageRole.ASSISTANT:
        return None
    length = len(request.history) - 2
    for run in [*_turns_with(request.exact_key(length)), *_turns_with(request.key(length))]:
        chat = Conversation.load(run.conversation_id)
        is_open = not chat.delegated and (request.may_use_leave or not has_leave(chat))
        if is_open and _ends_with(request.history[-2].text, redact(run.reply or "")):
            return run
    return None


def _ends_with(held: str, reply: str) -> bool:
    """A stream has paragraphs before the reply: what was said on the way."""
    paragraphs, words = held.split("\n\n"), reply.split()
    tails = (" ".join(paragraphs[start:]) for start in range(len(paragraphs)))
    return not words or any(each.split() == words for each in tails)


def _start_afresh(request: Request, request_id: str) -> Run:
    saved = (Said(each.role, each.with_files_saved(request.agent_id)) for each in request.history)
    *earlier, (_, text, _) = saved
    if request.instructions:
        earlier.insert(
            0, Said(MessageRole.USER, f"[Crew] The owner's app says: {request.instructions}")
        )
    prepare = partial(_with_history, earlier, text) if earlier else None
    return start_turn(text, agent_id=request.agent_id, request_id=request_id, prepare=prepare)


def _with_history(earlier: list[Said], text: str, run: Run, wait: Wait) -> Step:
    for said in earlier:
        run.add_message(said.role, storable(said.text))
    Inbox.add(run_id=run.id, text=as_owners(storable(text)))
    return queue_model_call(run, wait)
