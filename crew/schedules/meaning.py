"""What a schedule means, and when it is due."""

from datetime import datetime
from typing import Any

from pydantic import ValidationError

from crew.base import clock
from crew.base.errors import BadInput, NotFound, suggest
from crew.config.schema import ScheduleSpec
from crew.config.settings import config, local_time
from crew.db import compiled
from crew.db.compiled import Query
from crew.schedules.tables import Origin, Schedule
from crew.text import excerpt, t, timing


def new_spec(given: dict[str, Any]) -> ScheduleSpec:
    """For one that is being made now. Unlike one in a file, it may not lie in the past."""
    try:
        spec = ScheduleSpec.model_validate({k: v for k, v in given.items() if v not in (None, "")})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        said = error["msg"].removeprefix("Value error, ")
        raise BadInput(": ".join([*map(str, error["loc"]), said]) + ".") from None
    if (first := first_time(spec, clock.now())) is None:
        example = local_time(clock.now() + 3600)
        raise BadInput(t("That time has passed. Give a later one, such as {time}.", time=example))
    # "In 20m" must mean the same moment however often it is read.
    exact = datetime.fromtimestamp(first, config().zone).isoformat(" ")
    return spec.model_copy(update={"at": exact}) if spec.at else spec


def spec_of(schedule: Schedule) -> ScheduleSpec:
    return ScheduleSpec.model_construct(**schedule.spec)


def first_time(spec: ScheduleSpec, now: float) -> float | None:
    if spec.at:
        moment = timing.moment_in(spec.at, config().zone, now)
        return moment if moment > now else None
    return time_after(spec, now, now)


def time_after(spec: ScheduleSpec, due: float, now: float) -> float | None:
    """The first occurrence after both. An interval keeps the beat of the one that was due."""
    if spec.cron:
        return timing.next_by_cron(spec.cron, config().zone, max(due, now))
    if spec.every:
        period = timing.seconds_in(spec.every)
        return due + period * (max(now - due, 0) // period + 1)
    return None


def coming_times(spec: ScheduleSpec, count: int = 3) -> list[float]:
    times: list[float] = []
    moment = first_time(spec, clock.now())
    while moment and len(times) < count:
        times.append(moment)
        moment = time_after(spec, moment, moment)
    return times


def in_words(spec: ScheduleSpec) -> str:
    if spec.cron:
        return timing.cron_in_words(spec.cron)
    return t("Every {time}", time=spec.every) if spec.every else t("Once")


def title_of(schedule: Schedule) -> str:
    spec = spec_of(schedule)
    return spec.id or excerpt(spec.task, 50)


def current(agent_id: str | None = None) -> list[Schedule]:
    """Those that are not deleted. One that will never be due again stays for a week."""
    found = _live_or_run_since(clock.now() - 7 * 86400)
    return [schedule for schedule in found if agent_id in (None, schedule.agent)]


@compiled.rows
def _live_or_run_since(moment: float) -> Query[Schedule]:
    is_live = Schedule.next_at.is_null(False) | Schedule.paused | (Schedule.origin == Origin.FILE)
    wanted = ~Schedule.deleted, is_live | (Schedule.last_at > moment)
    return Schedule.select().where(*wanted).order_by(Schedule.id)


def find(name: str, agent_id: str | None = None) -> Schedule:
    """By the id that Crew gave it, such as j3, or by the one that the owner did."""
    listed = current(agent_id)
    found = [s for s in listed if s.ref == name] or [s for s in listed if s.spec.get("id") == name]
    if len(found) > 1:
        raise BadInput(
            f"Several are called {name}. Give one of: {', '.join(s.ref for s in found)}."
        )
    if not found:
        names = [schedule.spec.get("id") or schedule.ref for schedule in listed]
        raise NotFound(f"There is no schedule '{name[:70]}'. {suggest(name[:70], names)}")
    return found[0]
