"""Consolidating MEMORY.md and compiling the wiki: one batch of notes at a time, then a proposal."""

from functools import partial

from crew import agents
from crew.base import clock
from crew.base.errors import Conflict
from crew.base.secrets import redact
from crew.db.connection import transaction
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Run
from crew.memory import notes, store
from crew.memory.drafting import SMALLEST_BATCH, Compilation, Consolidation
from crew.memory.store import Change
from crew.memory.tables import MemoryProposal, ProposalKind, ProposalStatus
from crew.memory.wiki import Wiki
from crew.models.messages import ModelMessage, Reply, Schema
from crew.models.windows import budget_of, window_of
from crew.text import in_english, t
from tasks import control
from tasks.steps import Commit, Fail, Retry, Wait
from tasks.table import Lane, Step
from workflows.memory import proposals
from workflows.model import setbacks
from workflows.model.metering import ask_aside
from workflows.runs import lifecycle
from workflows.runs.starting import start_turn
from workflows.seams import queue_step, step

MOST_BATCHES = 20
LARGEST_BATCH = 24_000  # In bytes. With more, the answer would outgrow what small models write.
MOST_CORRECTIONS = 2
_SETTLED = (ProposalStatus.ACCEPTED, ProposalStatus.UNCHANGED)


def start(
    agent_id: str,
    kind: str,
    afresh: bool = False,
    conversation: Conversation | None = None,
    run_kind: str = "turn",
) -> Run:
    """`kind` is consolidate or wiki. Afresh, all the notes are read again."""
    title = t("Compile the wiki") if kind == ProposalKind.WIKI else t("Consolidate memory")
    title = t("Rebuild from all notes") if afresh else title
    with transaction():
        agent = agents.agent(agent_id)
        if busy := at_work(agent.id).get(kind):
            raise Conflict(t("That is already under way, as run {run}.", run=busy.ref))
        own = conversation or Conversation.add(agent=agent.id, title=title, delegated=True)
        first_step = partial(queue_step, memory_upkeep, what=kind, afresh=afresh)
        return start_turn(
            title, conversation_ref=own.ref, by_owner=False, kind=run_kind, prepare=first_step
        )


def at_work(agent_id: str) -> dict[str, Run]:
    steps = control.unfinished_of_kind(str(memory_upkeep))
    found = ((each.input["what"], Run.load(each.run_id)) for each in steps)
    return {kind: run for kind, run in found if run.agent == agent_id}


@step(Lane.SLOW, waits_for=lambda _: t("the model"), reads_inbox=lambda _: False)
def memory_upkeep(step: Step) -> Commit:
    run, state, kind, afresh = Run.load(step.run_id), step.state, *_orders(step)
    agent = agents.agent(run.agent)
    if "basis" not in state:
        if not afresh and not _has_news(agent.id, kind):
            return partial(_end, run, None)
        basis = {} if afresh else _basis(agent.id, kind, _SETTLED)
        state |= {"basis": basis, "before": _texts(agent.id, kind), "draft": {}, "refused": []}
    windows = [budget_of(window_of(agent, route)) for route in agent.settings.routes]
    room = min([state.get("room", LARGEST_BATCH), *(budget // 3 for budget in windows)])
    work = (Compilation if kind == ProposalKind.WIKI else Consolidation)(
        agent.id, state["draft"], afresh
    )
    batch, after = notes.unread(agent.id, state["basis"], work.room_for_notes(room))
    if not batch or state.get("batches") == MOST_BATCHES:
        return partial(_propose, step, run, is_whole=not batch)

    question = redact(work.question(batch, room)) + state.get("correction", "")
    asked = ModelMessage("user", question), work.schema and Schema(*work.schema)
    answer = ask_aside(step, run, agent.settings.routes, *asked, is_patient=True)
    if isinstance(answer, Fail) and _was_too_long(step) and room > SMALLEST_BATCH:
        state |= {"room": room // 2, "routes": {}}
        return partial(Retry, clock.now(), t("That was too long for the model, so it gets less."))
    if not isinstance(answer, Reply):
        return partial(setbacks.report, step, answer)
    if answer.finish == "length":
        return partial(Fail, t("The model's token limit cut its answer short. Use a larger model."))
    with in_english():  # The model is told what was wrong.
        draft, refused = work.read(answer.text)
    if refused and state.setdefault("faults", 0) < MOST_CORRECTIONS:
        fault = " ".join(refused)[:2000]
        state["faults"] += 1
        state["correction"] = f"\n\nYour last answer was invalid. {fault} Give all of it again."
        return partial(Retry, clock.now(), fault)
    if refused and not draft:
        return partial(
            Fail, t("The model gave no valid answer. {why}", why=" ".join(refused)[:2000])
        )
    state |= {"basis": after, "faults": 0, "correction": "", "batches": state.get("batches", 0) + 1}
    state |= {"draft": state["draft"] | draft, "refused": state["refused"] + refused}
    return partial(Wait, clock.now())


def _was_too_long(step: Step) -> bool:
    return any(route["kind"] == "overflow" for route in step.state.get("routes", {}).values())


def _orders(step: Step) -> tuple[ProposalKind, bool]:
    return ProposalKind(step.input["what"]), step.input["afresh"]


def _has_news(agent_id: str, kind: str) -> bool:
    """Notes that no proposal has covered. One that its files have outdated covers none."""
    waiting = (each for each in proposals.pending(agent_id) if each.kind == kind)
    is_stale = any(store.outdated(proposals.changes_of(each)) for each in waiting)
    statuses = (
        _SETTLED if is_stale else (*_SETTLED, ProposalStatus.PENDING, ProposalStatus.REJECTED)
    )
    return bool(notes.unread(agent_id, _basis(agent_id, kind, statuses), LARGEST_BATCH)[0])


def _basis(agent_id: str, kind: str, statuses: tuple[ProposalStatus, ...]) -> notes.Basis:
    own = MemoryProposal.agent == agent_id, MemoryProposal.kind == kind
    judged = MemoryProposal.select().where(*own, MemoryProposal.status.in_(statuses))
    found: MemoryProposal | None = judged.order_by(MemoryProposal.id.desc()).first()
    return found.basis if found else {}


def _texts(agent_id: str, kind: str) -> dict[str, str]:
    paths = [store.memory_file(agent_id)]
    if kind == ProposalKind.WIKI:
        paths = [page.path for page in Wiki(agent_id).pages.values()]
    return {store.name_of(path): store.read(path) for path in paths}


def _propose(step: Step, run: Run, is_whole: bool) -> None:
    state, (kind, afresh) = step.state, _orders(step)
    before, draft = state["before"], state["draft"]
    if kind == ProposalKind.WIKI and afresh and is_whole and draft:
        draft = dict.fromkeys(before, "") | draft
    changes = [Change(name, before.get(name, ""), text) for name, text in sorted(draft.items())]
    more = [] if is_whole else [t("There are more notes. Accept this, and run it again.")]
    remark = " ".join(state["refused"] + more)[:2000]
    _end(run, proposals.propose(run, kind, changes, basis=state["basis"], remark=remark))
    step.state = {}  # The proposal holds the texts now.


def _end(run: Run, proposal: MemoryProposal | None) -> None:
    if proposal is None:
        words = t("There are no new notes, so no model was asked.")
    elif proposal.status == ProposalStatus.UNCHANGED:
        words = t("The notes change nothing.")
    else:
        words = t("Proposal {id} waits for you.", id=proposal.ref)
    lifecycle.end(run, RunStatus.DONE, reply=words)
