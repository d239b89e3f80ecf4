"""Schedules as the API, the command line and the page show them."""

from crew import schedules
from crew.base import clock
from crew.base.secrets import redact
from crew.db.connection import rows
from crew.db.tables import Occurrence, Run, Schedule
from workflows.views import View, iso, status_of

OCCURRENCES_SHOWN = 10
COST_DAYS = 30
_COST = """
    SELECT total(cost), total(unpriced_calls) FROM occurrence JOIN run ON run.id = occurrence.run_id
    WHERE schedule_id = ? AND due_at > ?"""


def schedule_view(schedule: Schedule) -> View:
    spec = schedules.spec_of(schedule)
    latest = Occurrence.where(
        "schedule_id = ? ORDER BY due_at DESC LIMIT ?", schedule.id, OCCURRENCES_SHOWN
    )
    [(cost, unpriced)] = rows(_COST, schedule.id, clock.now() - COST_DAYS * 86400)
    view = {
        "id": schedule.ref,
        "name": schedules.title_of(schedule),
        "agent": schedule.agent,
        "origin": schedule.origin,
        **spec.model_dump(exclude={"id"}),
        "task": "\n\n".join(
            filter(None, [spec.task, spec.then_prompt and f"→ {spec.then_prompt}"])
        ),
        "meaning": schedules.in_words(spec),
        "paused": schedule.paused,
        "failing": schedule.failing,
        "next_at": iso(schedule.next_at),
        "cost_usd": None if unpriced and not cost else round(cost, 10),
        "occurrences": [_occurrence_view(occurrence) for occurrence in latest],
    }
    return redact(view)


def _occurrence_view(occurrence: Occurrence) -> View:
    run = Run.first("id = ?", occurrence.run_id)
    return {
        "due_at": iso(occurrence.due_at),
        "late": occurrence.late,
        "status": status_of(run) if run else occurrence.outcome,
        "run_id": run.ref if run else None,
    }
