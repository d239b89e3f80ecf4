"""A proposal changes no file until the owner accepts it. It does not expire."""

from typing import Any

from crew.base import clock
from crew.base.errors import AlreadyDecided, BadInput
from crew.base.secrets import redact
from crew.db.connection import transaction
from crew.db.tables import MemoryProposal, Run
from crew.memory import store, wiki
from crew.memory.store import Change
from crew.text import exact, status_word, t
from crew.text.diffs import diff_or_whole
from workflows.telegram import outbox

MOST_PENDING = 100


def propose(run: Run, kind: str, changes: list[Change], **columns: Any) -> MemoryProposal:
    """Inside a commit. It takes the place of the agent's waiting proposal for the same thing."""
    real = [change for change in changes if change.before != change.after]
    for earlier in pending(run.agent):
        is_same = kind in ("consolidate", "wiki") or _paths(changes_of(earlier)) == _paths(changes)
        if earlier.kind == kind and is_same:
            _close(earlier, "superseded")
    if kind in ("fact", "page") and len(pending(run.agent)) >= MOST_PENDING:
        raise BadInput(f"{MOST_PENDING} proposals already wait for the owner. Save a note instead.")
    status = "pending" if real else "unchanged"
    made = MemoryProposal.add(
        agent=run.agent, run_id=run.id, kind=kind, changes=real, status=status, **columns
    )
    if real:
        outbox.proposal(made)
    return made


def pending(agent_id: str | None = None) -> list[MemoryProposal]:
    return MemoryProposal.where("status = 'pending' AND agent = coalesce(?, agent)", agent_id)


def changes_of(proposal: MemoryProposal) -> list[Change]:
    return [Change(*change) for change in proposal.changes]


def title_of(proposal: MemoryProposal) -> str:
    return {
        "consolidate": t("{agent} proposes a new MEMORY.md", agent=proposal.agent),
        "fact": t("{agent} proposes a fact about you", agent=proposal.agent),
    }.get(proposal.kind, t("{agent} proposes changes to its wiki", agent=proposal.agent))


def label_of(change: Change) -> str:
    return change.path if change.after else t("Deletes {name}", name=change.path)


def as_diff(proposal: MemoryProposal) -> str:
    files = (
        [f"=== {label_of(c)}", *diff_or_whole(c.before, c.after)] for c in changes_of(proposal)
    )
    return exact(redact("\n".join(line for lines in files for line in lines)))


def view_of(proposal: MemoryProposal) -> dict[str, Any]:
    changes = changes_of(proposal)
    view = {name: getattr(proposal, name) for name in ("agent", "kind", "status", "remark")}
    outdated = store.outdated(changes) if proposal.status == "pending" else []
    texts = [change._asdict() for change in changes]
    return redact({"id": proposal.ref, **view, "outdated": outdated, "changes": texts})


def accept(ref: str, edits: dict[int, str] | None = None) -> MemoryProposal:
    """`edits` holds the owner's own text, by the position of the change.

    The files are written before the commit. If that is cut, accepting again finishes the job.
    """
    with transaction():
        proposal = _undecided(ref)
        changes = changes_of(proposal)
        for position, text in (edits or {}).items():
            if not 0 <= position < len(changes):
                raise BadInput(f"{proposal.ref} changes {len(changes)} file(s). Name one of those.")
            changes[position] = changes[position]._replace(after=store.as_stored(text))
        for change in changes:
            wiki.check_change(change)
        store.apply(changes)
        proposal.change(changes=changes)
        return _close(proposal, "accepted")


def reject(ref: str) -> MemoryProposal:
    with transaction():
        proposal = _undecided(ref)
        # An outdated one was never judged, so its notes still count as new.
        return _close(
            proposal, "superseded" if store.outdated(changes_of(proposal)) else "rejected"
        )


def _undecided(ref: str) -> MemoryProposal:
    proposal = MemoryProposal.named(ref)
    if proposal.status != "pending":
        status = status_word(proposal.status)
        raise AlreadyDecided(t("{id} is settled: {status}.", id=proposal.ref, status=status))
    return proposal


def _close(proposal: MemoryProposal, status: str) -> MemoryProposal:
    proposal.change(status=status, decided_at=clock.now())
    outbox.proposal(proposal)
    return proposal


def _paths(changes: list[Change]) -> set[str]:
    return {change.path for change in changes}
