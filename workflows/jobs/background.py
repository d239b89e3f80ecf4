"""Background jobs: children that outlive the turn which started them."""

from crew.base import clock
from crew.base.secrets import redact
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Inbox, Run
from crew.text import t
from tasks.steps import Commit, Outcome, Wait
from tasks.table import Lane, Step
from workflows.channels import outbox
from workflows.channels.events import Stopped
from workflows.jobs import reports, returning
from workflows.jobs.copies import MayWorkApart
from workflows.runs import approvals, lifecycle
from workflows.runs.queries import failed_steps, unfinished_runs
from workflows.runs.starting import start_turn
from workflows.seams import AtLimit, kind_of, queue_step, step
from workflows.views.listings import RESUMABLE_SECONDS

MOST_JOBS = 20
LONGEST_REPORT = 50_000
TOO_MANY = f"{MOST_JOBS} background jobs have been started since the owner last wrote."


class Job(MayWorkApart):
    name = "job"
    at_limit = AtLimit.ASK
    request_seconds = 24 * 3600
    outlives_parent = True
    briefing = reports.BRIEFING

    def tell_parent(self, run: Run) -> None:
        if run.has_stopped and not kind_of(root := run.root).note_stopped_job(root, run):
            return
        if run.reason != "parent":  # A parent that stopped it needs no telling.
            queue_step(job_result, run)
        if run.has_stopped:  # No model can offer the button that moves it.
            outbox.send(Stopped(run.id, run.ended_at), outbox.to_owner(run))


@step(Lane.QUICK, follows_run=True)
def job_result(step: Step) -> Commit:
    """Queued by the commit that ends a background job, so each ending starts exactly one turn."""
    job = Run.load(step.run_id)
    parent, files = Run.load(job.parent_id), reports.files_from(job)
    report = redact(reports.report_on(job))
    text = f"[Crew] Background job {job.ref} (“{job.title}”) has ended. Tell the owner.\n{report}"
    if job.has_stopped:
        button = "Retry" if job.status == RunStatus.FAILED else "Continue"
        text += f"\nThe owner's {button} button takes it on from there, so do not start it again."

    def commit() -> None:
        if (Run.load(job.id).reopened_at or 0) > step.created_at:
            return  # That ending no longer stands.
        reports.wind_up(job)
        where = Conversation.ref_of(parent.conversation_id)
        turn = start_turn(
            text[:LONGEST_REPORT],
            conversation_ref=where,
            if_busy="queue",
            by_owner=False,
            kind=parent.kind,
            prepare=take_files_first if files else None,
        )
        turn.change(title=t("Report: {title}", title=job.title))

    def take_files_first(turn: Run, wait: Wait) -> Step:
        Inbox.add(run_id=turn.id, text=text[:LONGEST_REPORT])
        return queue_step(job_files, turn, wait, job=job.id, files=files)

    return commit


@step(Lane.QUICK)
def job_files(step: Step) -> Commit:
    """Opens the turn that reports on a job, since that turn has the parent's gate."""
    job, files = Run.load(step.input["job"]), step.input["files"]
    handed = Step.load(job.parent_step_id).state["files"]
    write = returning.next_write(step, job, files, handed)

    def commit() -> Outcome:
        turn = Run.load(step.run_id)
        usual_seconds = step.state.setdefault("usual_seconds", turn.approval_ttl)
        if write:
            turn.change(approval_ttl=max(usual_seconds, job.approval_ttl))
            waiting = write()
            if approvals.asked_by(turn) and turn.holds_conversation:  # The owner may be asleep.
                lifecycle.give_up_conversation(turn)
            return waiting
        turn.change(approval_ttl=usual_seconds)
        lines = [f"[Crew] Background job {job.ref}:", *returning.report(step, files)]
        Inbox.add(run_id=turn.id, text="\n".join(lines))
        lifecycle.ask_model_again(turn)
        return None

    return commit


def send_off(child: Run) -> None:
    child.change(kind=Job.name)
    _wait_for_the_owner(child, Job.request_seconds or 0)


def _wait_for_the_owner(run: Run, seconds: float) -> None:
    run.change(approval_ttl=seconds, unattended=True)
    for approval in approvals.asked_by(run):
        approval.change(expires_at=max(approval.expires_at, approval.created_at + seconds))
    for child in run.children():
        if not child.ended:
            _wait_for_the_owner(child, seconds)


def has_too_many(run: Run) -> bool:
    """Each job's result starts a turn with fresh limits, which could start more jobs."""
    here = Run.select(Run.id).where(Run.conversation_id == run.conversation_id)
    asked = here.where(~Run.unattended).order_by(Run.id.desc()).first()
    parents = here.where(Run.id >= (asked.id if asked else 0))
    return bool(
        Run.select().where(Run.parent_id.in_(parents), Run.kind == Job.name).count() >= MOST_JOBS
    )


@compiled.rows
def at_work() -> Query[Run]:
    return unfinished_runs(Run.kind == Job.name)


def at_work_for(conversation_id: int | None) -> list[Run]:
    return [job for job in at_work() if job.root.conversation_id == conversation_id]


def stopped() -> list[Run]:
    """Those that have lately halted or failed, and that the owner has not dismissed."""

    def is_open(job: Run) -> bool:
        return job.status == RunStatus.HALTED or any(
            s.needs_attention for s in failed_steps(job.id)
        )

    return list(filter(is_open, _stopped_since(clock.now() - RESUMABLE_SECONDS)))


@compiled.rows
def _stopped_since(moment: float) -> Query[Run]:
    short = Run.status.in_([RunStatus.HALTED, RunStatus.FAILED])
    return Run.select().where(Run.kind == Job.name, short, Run.ended_at > moment).order_by(Run.id)
