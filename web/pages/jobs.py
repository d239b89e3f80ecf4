"""Schedules and background jobs."""

from crew import agents, schedules
from crew.base.errors import BadInput
from crew.config.schema import ScheduleSpec
from crew.config.settings import config, local_time
from crew.db.connection import snapshot
from crew.schedules.tables import Origin, Schedule
from crew.text import t
from crew.text.timing import moment_in
from web.http import Routes, form
from web.rendering import go_back, page, see_other
from workflows.jobs import background
from workflows.runs.explain import acting_step, explain_run
from workflows.schedules import firing, registry
from workflows.schedules.views import COST_DAYS, schedule_view
from workflows.server.editing import is_masked
from workflows.turn import controls
from workflows.views import shown_status

routes = Routes()


@routes.get("/jobs")
def show() -> str:
    with snapshot():
        return page(
            "jobs",
            "jobs",
            t("Jobs"),
            listed=[schedule_view(schedule) for schedule in schedules.current()],
            background=[
                (job, shown_status(job), acting_step(job), explain_run(job))
                for job in (*background.stopped(), *background.at_work())
            ],
            agent_ids=agents.agent_ids(),
            zone=config().zone,
            cost_days=COST_DAYS,
        )


@routes.post("/schedules")
def add() -> str:
    fields = form()
    spec = schedules.new_spec(_typed(fields))
    registry.create(agents.agent(fields.get("agent") or agents.MASTER).id, spec, Origin.OWNER)
    return go_back()


@routes.get("/jobs/<name>")
def show_editor(name: str) -> str:
    schedule, spec = _editable(name)
    timing = "at" if spec.at else "every" if spec.every else "cron"
    when = spec.every or spec.cron or _shown_time(spec)
    given = {"kind": "prompt" if spec.prompt else "message", "text": spec.task, "id": spec.id or ""}
    return page(
        "schedule",
        "jobs",
        schedules.title_of(schedule),
        schedule=schedule,
        given=given | {"timing": timing, "when": when},
        zone=config().zone,
    )


@routes.post("/jobs/<name>")
def edit(name: str) -> str:
    schedule, spec = _editable(name)
    kept = spec.model_dump(include={"missed", "approval_ttl_seconds"})
    typed = _typed(form())
    if spec.at and typed.get("at") == _shown_time(spec):  # Which lacks the seconds.
        typed["at"] = spec.at
    registry.edit(schedule.id, schedules.new_spec(kept | typed))
    return see_other("/jobs")


def _editable(name: str) -> tuple[Schedule, ScheduleSpec]:
    spec = schedules.spec_of(schedule := schedules.find(name))
    if not (spec.prompt or spec.message) or is_masked(spec.task):
        raise BadInput(t("A script, a flow or a text with hidden parts cannot be edited here."))
    return schedule, spec


def _shown_time(spec: ScheduleSpec) -> str:
    return local_time(moment_in(spec.at or "", config().zone, 0))


def _typed(fields: dict[str, str]) -> dict[str, str | None]:
    return {
        fields.get("timing", "at"): fields.get("when"),
        fields.get("kind", "prompt"): fields.get("text"),
        "id": fields.get("id", "").strip(),
    }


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
