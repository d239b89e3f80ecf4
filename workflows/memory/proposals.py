"""A proposal changes no file until the owner accepts it. It does not expire."""

from dataclasses import dataclass
from typing import Any

from peewee import fn

from crew import agents
from crew.base import clock
from crew.base.errors import AlreadyDecided, BadInput
from crew.base.files import digest
from crew.base.secrets import redact
from crew.config.settings import owners_language
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.connection import transaction
from crew.db.tables import Run
from crew.memory import notes, origins, store, wiki
from crew.memory.store import Change
from crew.memory.tables import MemoryProposal, ProposalKind, ProposalStatus
from crew.text import exact, status_word, t
from crew.text.diffs import diff
from workflows.channels import outbox
from workflows.channels.events import Notice
from workflows.seams import Event

MOST_PENDING = 100
FROM_NOTES = (ProposalKind.CONSOLIDATE, ProposalKind.WIKI)
DIFF_BUDGET = 1_000_000  # A terminal, or a file in Telegram, has more room than a page.


@dataclass(frozen=True)
class ProposalMade(Notice):
    proposal: MemoryProposal


@dataclass(frozen=True)
class ProposalSettled(Event):
    proposal: MemoryProposal


def propose(run: Run, kind: ProposalKind, changes: list[Change], **columns: Any) -> MemoryProposal:
    """Inside a commit. It takes the place of the agent's waiting proposal for the same thing."""
    store.require_agent(run.agent)
    real = [change for change in changes if change.before != change.after]
    for earlier in pending(run.agent):
        is_same = kind in FROM_NOTES or _paths(changes_of(earlier)) == _paths(changes)
        if kind == ProposalKind.NOTE:
            is_same = changes_of(earlier) == changes
        if earlier.kind == kind and is_same:
            _close(earlier, ProposalStatus.SUPERSEDED)
    if kind not in FROM_NOTES and len(pending(run.agent)) >= MOST_PENDING:
        advice = t("Put it in your answer") if kind == ProposalKind.NOTE else t("Save a note")
        raise BadInput(
            t(
                "{n} proposals already wait for the owner. {advice} instead.",
                n=MOST_PENDING,
                advice=advice,
            )
        )
    status = ProposalStatus.PENDING if real else ProposalStatus.UNCHANGED
    made = MemoryProposal.add(
        agent=run.agent, run_id=run.id, kind=kind, changes=real, status=status, **columns
    )
    if real:
        with owners_language():
            words = f"{made.ref}: {title_of(made)}"
        outbox.send(ProposalMade(run.id, words, made), outbox.of_conversation(None))
    return made


def pending(agent_id: str | None = None) -> list[MemoryProposal]:
    return [each for each in _pending() if agent_id in (None, each.agent)]


@compiled.rows
def _pending() -> Query[MemoryProposal]:
    return MemoryProposal.select().where(MemoryProposal.status == ProposalStatus.PENDING)


@compiled.rows
def pending_from(run_id: int) -> Query[MemoryProposal]:
    waiting = MemoryProposal.status == ProposalStatus.PENDING
    return MemoryProposal.select().where(waiting, MemoryProposal.run_id == run_id)


@compiled.scalar
def pending_count() -> Any:
    return MemoryProposal.select(fn.count()).where(MemoryProposal.status == ProposalStatus.PENDING)


def changes_of(proposal: MemoryProposal) -> list[Change]:
    return [Change(*change) for change in proposal.changes]


def title_of(proposal: MemoryProposal) -> str:
    return {
        ProposalKind.CONSOLIDATE: t("{agent} proposes a new MEMORY.md", agent=proposal.agent),
        ProposalKind.FACT: t("{agent} proposes a fact about you", agent=proposal.agent),
        ProposalKind.NOTE: t("{agent} proposes a note", agent=proposal.agent),
    }.get(proposal.kind, t("{agent} proposes changes to its wiki", agent=proposal.agent))


def label_of(change: Change) -> str:
    return change.path if change.after else t("Deletes {name}", name=change.path)


def obstacle_to(proposal: MemoryProposal) -> str | None:
    """Why a waiting proposal cannot be accepted."""
    if proposal.agent not in agents.agent_ids():
        return t("{id} has been deleted. To accept this, restore it first.", id=proposal.agent)
    if stale := _outdated(proposal):
        return t("{name} has changed since, so this can no longer be accepted.", name=stale[0])
    return None


def as_diff(proposal: MemoryProposal, budget: int = DIFF_BUDGET) -> str:
    files = ([f"=== {label_of(c)}", *diff(c.before, c.after, budget)] for c in changes_of(proposal))
    return exact(redact("\n".join(line for lines in files for line in lines)))


def view_of(proposal: MemoryProposal) -> dict[str, Any]:
    changes = changes_of(proposal)
    view = {name: getattr(proposal, name) for name in ("agent", "kind", "status", "remark")}
    outdated = _outdated(proposal) if proposal.status == ProposalStatus.PENDING else []
    texts = [change._asdict() for change in changes]
    return redact({"id": proposal.ref, **view, "outdated": outdated, "changes": texts})


def accept(ref: str, edits: dict[int, str] | None = None) -> MemoryProposal:
    """`edits` holds the owner's own text, by the position of the change.

    The files are written before the commit. If that is cut, accepting again finishes the job.
    """
    with transaction():
        proposal = _undecided(ref)
        store.require_agent(proposal.agent)
        changes = changes_of(proposal)
        for position, text in (edits or {}).items():
            if not 0 <= position < len(changes):
                raise BadInput(
                    t(
                        "{proposal} changes {n} file(s). Name one of those.",
                        proposal=proposal.ref,
                        n=len(changes),
                    )
                )
            changes[position] = changes[position]._replace(after=store.as_stored(text))
        for change in changes:
            wiki.check_change(change)
        store.apply(files := _of_files(proposal, changes))
        for change in files:
            origins.outdate(change, changes[0].after)
            origins.record(origins.key_of(change), proposal.run_id)
        if proposal.kind == ProposalKind.NOTE and changes[0].after:
            notes.append(
                proposal.agent, changes[0].after, key := digest([proposal.id, proposal.created_at])
            )
            origins.record(key[:8], proposal.run_id)
        proposal.change(changes=changes)
        return _close(proposal, ProposalStatus.ACCEPTED)


def reject(ref: str) -> MemoryProposal:
    with transaction():
        proposal = _undecided(ref)
        # An outdated one was never judged, so its notes still count as new.
        is_outdated = _outdated(proposal)
        return _close(
            proposal, ProposalStatus.SUPERSEDED if is_outdated else ProposalStatus.REJECTED
        )


def _outdated(proposal: MemoryProposal) -> list[str]:
    return store.outdated(_of_files(proposal, changes_of(proposal)))


def _of_files(proposal: MemoryProposal, changes: list[Change]) -> list[Change]:
    """A note's first change holds just the note. Any others take out what it corrects."""
    return changes[1:] if proposal.kind == ProposalKind.NOTE else changes


def _undecided(ref: str) -> MemoryProposal:
    proposal = MemoryProposal.named(ref)
    if proposal.status != ProposalStatus.PENDING:
        status = status_word(proposal.status)
        raise AlreadyDecided(t("{id} is settled: {status}.", id=proposal.ref, status=status))
    return proposal


def _close(proposal: MemoryProposal, status: ProposalStatus) -> MemoryProposal:
    proposal.change(status=status, decided_at=clock.now())
    outbox.send(ProposalSettled(proposal.run_id, proposal), outbox.of_conversation(None))
    return proposal


def _paths(changes: list[Change]) -> set[str]:
    return {change.path for change in changes}
