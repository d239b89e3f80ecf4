"""A search as anyone makes it. What the index still lacks is left to a step."""

from functools import partial
from typing import NamedTuple

from crew import agents
from crew.base import clock
from crew.db.connection import transaction
from crew.db.tables import Conversation, Message, Run
from crew.memory import index, indexing, periods, vectors
from crew.memory.search import Hit, search
from crew.text import t
from tasks import control
from tasks.steps import Commit, Wait, add_step
from tasks.table import Lane, Step
from workflows.memory import meaning
from workflows.seams import step
from workflows.views import chats

PATIENCE_SECONDS = 1  # Of a search for the index.
STRETCH_SECONDS = 0.5


class Found(NamedTuple):
    hits: list[Hit]
    is_whole: bool  # False while the index is being built.


def find(
    query: str,
    agent_ids: list[str],
    limit: int,
    since: str | None = None,
    until: str | None = None,
    but_run: int | None = None,
) -> Found:
    span = periods.span_of(since, until)
    is_whole = indexing.refresh([index.SHARED, *agent_ids], PATIENCE_SECONDS) is not None
    model = meaning.current() if query.strip() else None
    similar = model.similar_to(query, agent_ids) if model else None
    if not is_whole or (model and not model.problem and vectors.wanting_count()):
        _go_on_in_the_background()
    return Found(search(query, agent_ids, limit, but_run, span, similar, seconds=0), is_whole)


def chats_with(words: str, limit: int) -> list[tuple[Conversation, Hit | None]]:
    """The owner's chats that have them in their title, or else in a message."""
    found: dict[int, tuple[Conversation, Hit | None]] = {
        c.id: (c, None) for c in chats.titled(words, limit)
    }
    for hit in find(words, agents.agent_ids(), 10 * limit).hits:
        if hit.kind == "conversation" and not (chat := Conversation.named(hit.source)).delegated:
            found.setdefault(chat.id, (chat, hit))
    return list(found.values())[:limit]


def standing(found: Found) -> str:
    """For the owner: why a search may have found less than it could."""
    if not found.is_whole:
        return t("The index is still being built, so this may not be all.")
    if (model := meaning.current()) and model.problem:
        return f"{t('This search went by words alone.')} {model.problem}"
    left = vectors.wanting_count() if model else 0
    return t("Search by meaning has {n} entries still to read.", n=f"{left:,}") if left else ""


def _go_on_in_the_background() -> None:
    if not control.unfinished_of_kind(kind := str(memory_index)):
        with transaction():
            if not control.unfinished_of_kind(kind):
                latest = add_step(memory_index)
                Step.delete().where(
                    Step.run_id.is_null(), Step.kind == kind, Step.id < latest.id
                ).execute()


@step(Lane.SLOW, waits_for=lambda _: t("the search index"))
def memory_index(step: Step) -> Commit:
    """A stretch at a time, so that searches get their turn."""
    is_whole = indexing.refresh([index.SHARED, *agents.agent_ids()], STRETCH_SECONDS) is not None
    model = meaning.current() if is_whole else None
    if is_whole and not (model and model.fill_some()):
        return lambda: None
    return partial(_go_on, step)


def _go_on(step: Step) -> Wait:
    step.change(attempts=0)  # Or it would look stuck after a restart.
    return Wait(clock.now() + 0.01)


def was_private(hit: Hit) -> bool:
    """Its agent may have been private then."""
    return bool(hit.message and Run.load(Message.named(hit.message).run_id).private)
