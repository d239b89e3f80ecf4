"""The queue inspector, and the buttons that move a turn from any page."""

from crew.base import clock
from crew.config.settings import config
from crew.db.connection import snapshot
from crew.db.tables import Run
from crew.text import t
from tasks import inspection
from web.http import Routes, form, query
from web.rendering import go_back, page
from workflows.runs.explain import explain_ending, explain_step
from workflows.schedules.views import count_with_timers
from workflows.turn import controls
from workflows.views import listings

PAGE_SIZE = 50
routes = Routes()


@routes.get("/queue")
def show() -> str:
    with snapshot():
        steps, following = listings.queue_page(False, PAGE_SIZE, query("cursor"), with_timers=False)
        rows = [(step, stuck, Run.find(step.run_id), explain_step(step)) for step, stuck in steps]
        load = inspection.load()
        oldest = None if load.oldest_due_at is None else clock.now() - load.oldest_due_at
        figures = {"load": load, "oldest": oldest, "workers": config().workers}
        figures["schedules"] = count_with_timers()
        halted = (
            [] if query("cursor") else [(run, explain_ending(run)) for run in listings.resumable()]
        )
        return page(
            "queue", "queue", t("Queue"), rows=rows, halted=halted, following=following, **figures
        )


@routes.post("/steps/<ref>/retry")
def retry(ref: str) -> str:
    controls.retry(ref, confirm="confirm" in form())
    return go_back()


@routes.post("/steps/<ref>/drop")
def drop(ref: str) -> str:
    controls.drop(ref)
    return go_back()


@routes.post("/runs/<ref>/cancel")
def cancel(ref: str) -> str:
    controls.cancel(ref)
    return go_back()


@routes.post("/runs/<ref>/resume")
def resume(ref: str) -> str:
    controls.resume(ref)
    return go_back()
