"""The queue inspector, and the buttons that move a turn from any page."""

from crew.base import clock
from crew.config.settings import config
from crew.db.connection import snapshot
from crew.db.tables import Run
from crew.text import t
from web.http import Routes, form, query
from web.rendering import go_back, page
from workflows.runs.explain import explain_ending, explain_step
from workflows.schedules.views import count_with_timers
from workflows.turn import controls
from workflows.views import listings

PAGE_SIZE = 50
HALTED_SHOWN = 20
routes = Routes()


@routes.get("/queue")
def show() -> str:
    with snapshot():
        steps, following = listings.queue_page(False, PAGE_SIZE, query("cursor"), with_timers=False)
        rows = [(step, stuck, Run.find(step.run_id), explain_step(step)) for step, stuck in steps]
        load = listings.load()
        oldest = None if load.oldest_due_at is None else clock.now() - load.oldest_due_at
        figures = {"load": load, "oldest": oldest, "workers": config().workers}
        figures["schedules"] = count_with_timers()
        halted, more_halted = listings.halted_page(HALTED_SHOWN, query("halted"))
        paging = {"following": following, "more_halted": more_halted}
        stopped = [(run, earlier, explain_ending(run)) for run, earlier in halted]
        return page("queue", "queue", t("Queue"), rows=rows, halted=stopped, **paging, **figures)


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


@routes.post("/runs/<ref>/dismiss")
def dismiss(ref: str) -> str:
    controls.dismiss_halted(ref)
    return go_back()
