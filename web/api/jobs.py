"""Schedules and background jobs."""

from crew import schedules
from web.http import Routes
from workflows import views
from workflows.jobs import background, listing
from workflows.schedules import firing
from workflows.schedules.views import schedule_view
from workflows.views import View

routes = Routes()


@routes.get("/api/jobs")
def list_jobs() -> View:
    return {
        "jobs": [views.run_summary(job) for job in background.at_work()],
        "finished": [views.run_summary(job) for job in listing.finished(listing.LATEST)],
    }


@routes.get("/api/schedules")
def list_schedules() -> View:
    return {"schedules": [schedule_view(schedule) for schedule in schedules.current()]}


@routes.post("/api/schedules/<ref>/<action>")
def act_on_schedule(ref: str, action: str) -> View:
    return schedule_view(firing.act(ref, action))
