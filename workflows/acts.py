"""Carrying out the requests of tools that need only a commit."""

from crew.base.errors import CrewError
from crew.config.settings import local_time
from crew.db.connection import savepoint
from crew.db.tables import Call, Conversation, Run
from crew.tools.requests import (
    Act,
    AddSchedule,
    CancelJob,
    DropSchedule,
    InCommit,
    Propose,
    Sleep,
    SteerJob,
)
from tasks.steps import Commit, Outcome
from tasks.table import Step
from workflows import controls
from workflows.memory import proposals
from workflows.results import give_result
from workflows.schedules import registry
from workflows.telegram import outbox


def carry_out(step: Step, call: Call, request: Act) -> Commit:
    """Each acts inside the step's commit, and so exactly once."""

    def commit() -> Outcome:
        try:
            with savepoint():
                status, text = "ok", _act(Run.load(call.run_id), call, request)
        except CrewError as error:
            status, text = "error", f"Error: {error}"
        return give_result(step, call, status, text)()

    return commit


def _act(run: Run, call: Call, request: Act) -> str:
    match request:
        case InCommit(act):
            return act()
        case Sleep(until):
            run.change(wake_at=until)
            return f"Sleeping until {local_time(until)}. A message will wake you."
        case AddSchedule(spec):
            here = Conversation.load(run.root.conversation_id)
            origin = None if here.delegated else here.id
            made = registry.create(run.agent, spec, "chat", conversation_id=origin, call_id=call.id)
            if not call.approved:
                outbox.undoable(run, made)
            return f"Scheduled as {made.ref}. It is first due at {local_time(made.next_at or 0)}."
        case DropSchedule(schedule_id):
            return f"Deleted {registry.delete(schedule_id).ref}."
        case SteerJob(ref, text):
            return f"{controls.steer(ref, text).ref} will read that before its next step."
        case CancelJob(ref):
            return f"{ref} is {controls.cancel(ref, by='parent').status}."
        case Propose(kind, changes):
            proposal = proposals.propose(run, kind, changes)
            if proposal.status == "unchanged":
                return "That is how it stands already."
            return f"Proposed as {proposal.ref}. It counts only once the owner has accepted it."
