"""Keeping the rows in step with each agent's folder and the time zone."""

from collections.abc import Callable
from functools import partial

from crew import agents, schedules
from crew.base import clock
from crew.base.files import fingerprint
from crew.config.settings import config
from crew.db.connection import transaction
from crew.schedules.tables import Origin, Schedule
from workflows.schedules import registry, shelving, timers
from workflows.seams import engine

Changes = list[Callable[[], object]]


def follow_files() -> None:
    for agent_id in dict.fromkeys([*agents.agent_ids(), *engine().state(_last_followed)]):
        follow(agent_id)


def follow(agent_id: str) -> None:
    """It reads rows only if a file has changed, and writes only if they differ."""
    followed = engine().state(_last_followed)
    files = agents.readable(agent_id), _exists(agent_id), fingerprint(shelving.mark_of(agent_id))
    if followed.get(agent_id) == (seen := (*files, config().zone)):
        return
    stages = _returns, _edits, _moves
    if any(stage(agent_id) for stage in stages):
        with transaction():
            for change in (change for stage in stages for change in stage(agent_id)):
                change()
    followed[agent_id] = seen


def _last_followed() -> dict[str, object]:
    """By agent, how its files were. It starts with those that may have gone while Crew was down."""
    owners = Schedule.select(Schedule.agent).where(~Schedule.deleted).distinct()
    return dict.fromkeys(owners.scalars())


def _exists(agent_id: str) -> bool:
    return agent_id in agents.agent_ids()


def _returns(agent_id: str) -> Changes:
    return shelving.returns_to(agent_id) if _exists(agent_id) else []


def _edits(agent_id: str) -> Changes:
    rows = [row for row in schedules.current(agent_id) if row.origin == Origin.FILE]
    if not _exists(agent_id):
        return [partial(shelving.put_on, agent_id, row) for row in rows]
    if not (agent := agents.readable(agent_id)):  # Which says nothing about its schedules.
        return []
    specs = {spec.id: spec for spec in agent.settings.all_schedules}
    changes: Changes = []
    for row in rows:
        if (spec := specs.pop(row.spec["id"], None)) is None:
            changes.append(partial(registry.remove, row))
        elif schedules.spec_of(row).model_dump() != spec.model_dump():
            changes.append(partial(registry.rewrite, row, spec))
    return changes + [partial(registry.create, agent_id, s, Origin.FILE) for s in specs.values()]


def _moves(agent_id: str) -> Changes:
    zone = str(config().zone)
    return [partial(_move_to, row, zone) for row in schedules.current(agent_id) if row.zone != zone]


def _move_to(schedule: Schedule, zone: str) -> None:
    schedule.change(zone=zone)
    is_to_come = (schedule.due_at or 0) > clock.now()  # An overdue one still gets its late run.
    is_local = schedule.spec.get("cron") or schedule.spec.get("rrule")
    if is_to_come and (is_local or schedule.origin == Origin.FILE):
        timers.start_afresh(schedule)
