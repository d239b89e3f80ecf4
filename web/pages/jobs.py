"""Schedules and background jobs."""

from crew import agents, schedules
from crew.config.settings import config
from crew.db.connection import snapshot
from crew.db.tables import Run
from crew.text import t
from web.http import Routes, form
from web.rendering import go_back, page
from workflows import controls
from workflows.explain import explain_run
from workflows.schedules import firing, registry
from workflows.schedules.views import COST_DAYS, schedule_view

routes = Routes()


@routes.get("/jobs")
def show() -> str:
    with snapshot():
        return page(
            "jobs",
            "jobs",
            t("Jobs"),
            listed=[schedule_view(schedule) for schedule in schedules.current()],
            background=[(job, explain_run(job)) for job in Run.background_jobs()],
            agent_ids=agents.agent_ids(),
            zone=config().zone,
            cost_days=COST_DAYS,
        )


@routes.post("/schedules")
def add() -> str:
    fields = form()
    given = {
        fields.get("timing", "at"): fields.get("when"),
        fields.get("kind", "prompt"): fields.get("text"),
    }
    spec = schedules.new_spec(given | {"id": fields.get("id", "").strip()})
    registry.create(agents.agent(fields.get("agent") or agents.MASTER).id, spec, "owner")
    return go_back()


@routes.post("/schedules/<name>/<action>")
def act(name: str, action: str) -> str:
    firing.act(name, action)
    return go_back()


@routes.post("/reminders/<ref>")
def acknowledge(ref: str) -> str:
    registry.acknowledge(ref, snooze="snooze" in form())
    return go_back()


@routes.post("/runs/<ref>/steer")
def steer(ref: str) -> str:
    controls.steer(ref, form().get("text", ""))
    return go_back()
