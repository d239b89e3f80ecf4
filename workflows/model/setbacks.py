"""A model call that has not worked: telling the owner, and going on once the cause is mended."""

from crew import agents
from crew.base.files import digest
from crew.base.secrets import redact
from crew.config.settings import config, owners_language
from crew.db.tables import Run
from crew.models.routes import fingerprint_of
from crew.text import t
from tasks import control
from tasks.inspection import MANY_ATTEMPTS
from tasks.steps import Blocked, Fail, Retry
from tasks.table import Step
from workflows.channels import outbox
from workflows.channels.events import Stuck
from workflows.runs import keys
from workflows.seams import kind_of

Setback = Retry | Blocked | Fail


def report(step: Step, setback: Setback) -> Setback:
    """The commit of a failed attempt. It speaks up once, if the step is stuck or much delayed."""
    run = Run.load(step.run_id)
    with owners_language():
        if isinstance(setback, Blocked):
            _tell_once(step, run, setback.why)
        elif isinstance(setback, Retry) and step.attempts == MANY_ATTEMPTS:
            words = t("This is held up, and Crew keeps trying. {error}", error=setback.why)
            outbox.add_notice(run, words)
    return setback


def _tell_once(step: Step, run: Run, why: str) -> None:
    """Children that work side by side are stuck together, and are retried together."""
    was_told = step.state.get("told") or any(
        s.is_blocked for s in control.unfinished_in(run.tree_id)
    )
    step.state["told"] = True
    if not was_told:
        words = t(
            "“{name}” is stuck. {error} It goes on from there when you retry it, or once the key "
            "changes.",
            name=run.title,
            error=why,
        )
        kind_of(root := run.root).post_on_page(root, words)
        outbox.send(Stuck(run.id, redact(words), step), outbox.to_owner(run))


def routes_fingerprint(run: Run) -> str:
    return digest([agents.settings_or_defaults(run.agent).routes, config().vision_routes])[:16]


def go_on_if_mended() -> None:
    """Wakes each step that was refused with a key or routes which have changed since."""
    for step in control.parked_on(keys.CREDENTIALS):
        refused = step.state["blocked_on"]
        has_new_key = any(fingerprint_of(route) != key for route, key in refused["keys"].items())
        if has_new_key or routes_fingerprint(Run.load(step.run_id)) != refused["routes"]:
            control.end_wait(step.id)
