"""What a schedule means, and when it is due."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from peewee import Value, fn
from pydantic import ValidationError

from crew.base import clock
from crew.base.errors import BadInput, NotFound, suggest
from crew.config.reader import first_fault
from crew.config.schema import ScheduleSpec
from crew.config.settings import config, local_time
from crew.config.triggers import NewMail, Webhook
from crew.db import compiled
from crew.db.compiled import Query
from crew.schedules.tables import IS_TRIGGERED, Origin, Schedule
from crew.schedules.weekly import Weekly
from crew.text import excerpt, recurrence, t, timing
from crew.text.cron_words import cron_in_words

SPENT_SECONDS = 7 * 86400
TIMING = ("cron", "every", "at", "rrule")


def read_spec(given: dict[str, Any]) -> ScheduleSpec:
    try:
        return ScheduleSpec.model_validate({k: v for k, v in given.items() if v not in (None, "")})
    except ValidationError as invalid:
        raise BadInput(first_fault(invalid)) from None


def new_spec(given: dict[str, Any]) -> ScheduleSpec:
    """For one that is being made now. Unlike one in a file, it may not lie in the past."""
    spec = read_spec(_with_fixed_start(given) if given.get("rrule") else given)
    if spec.is_triggered:
        return spec
    if (first := first_time(spec, clock.now())) is None:
        if spec.rrule:
            raise BadInput(t("That rule has no time left to come. Check its start and its end."))
        example = local_time(clock.now() + 3600)
        raise BadInput(t("That time has passed. Give a later one, such as {time}.", time=example))
    # "In 20m" must mean the same moment however often it is read.
    exact = datetime.fromtimestamp(first, config().zone).isoformat(" ")
    return spec.model_copy(update={"at": exact}) if spec.is_once else spec


def _with_fixed_start(given: dict[str, Any]) -> dict[str, Any]:
    """It has no offset, so that the rule follows the owner's zone as cron does."""
    with suppress(ValueError):  # Reading the whole says what is wrong.
        start = timing.wall_time_in(given.get("at") or "", config().zone, clock.now())
        return given | {"at": f"{start:%Y-%m-%d %H:%M:%S}"}
    return given


def start_of(spec: ScheduleSpec) -> datetime:
    return timing.wall_time_in(spec.at or "", config().zone, 0)


def spec_of(schedule: Schedule) -> ScheduleSpec:
    stored, shapes = schedule.spec, {"webhook": Webhook, "mail": NewMail}
    inner = {name: shape(**stored[name]) for name, shape in shapes.items() if stored.get(name)}
    return ScheduleSpec.model_construct(**stored | inner)


def first_time(spec: ScheduleSpec, now: float) -> float | None:
    if spec.is_once:
        moment = timing.moment_in(spec.at or "", config().zone, now)
        return moment if moment > now else None
    return time_after(spec, now, now)


def time_after(spec: ScheduleSpec, due: float, now: float) -> float | None:
    """The first occurrence after both. An interval keeps the beat of the one that was due."""
    if spec.cron:
        return timing.next_by_cron(spec.cron, config().zone, max(due, now))
    if spec.rrule:
        return recurrence.next_by_rule(spec.rrule, start_of(spec), max(due, now))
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
    if spec.webhook:
        return t("When its webhook is called")
    if spec.watch:
        return t("When a file like {pattern} appears", pattern=spec.watch)
    if spec.mail:
        words = t("When mail comes to {account}", account=spec.mail.account)
        return f"{words}: “{spec.mail.query}”" if spec.mail.query else words
    if spec.cron:
        weekly = Weekly.in_cron(spec.cron)
        return weekly.in_words() if weekly else cron_in_words(spec.cron)
    if spec.rrule:
        return recurrence.rule_in_words(spec.rrule, start_of(spec))
    return t("Every {time}", time=spec.every) if spec.every else t("Once")


def time_in_words(schedule: Schedule) -> str:
    spec = spec_of(schedule)
    return local_time(schedule.due_at) if spec.is_once and schedule.due_at else in_words(spec)


def next_in_words(schedule: Schedule) -> str:
    """For the terminal and the model."""
    due = local_time(schedule.due_at) if schedule.due_at else None
    if schedule.paused:
        return f"paused, due {due}" if due else "paused"
    return due or ("at its next event" if schedule.is_triggered else "never")


def title_of(schedule: Schedule) -> str:
    spec = spec_of(schedule)
    return spec.id or excerpt(spec.task, 50)


def current(agent_id: str | None = None) -> list[Schedule]:
    """Those that are not deleted. One that will never be due again stays for a week."""
    moment = clock.now() - SPENT_SECONDS
    return _current_of(agent_id, moment) if agent_id else _all_current(moment)


def some_current(limit: int, skip: int) -> list[Schedule]:
    return list(_current(clock.now() - SPENT_SECONDS).limit(limit).offset(skip))


def _current(moment: float) -> Query[Schedule]:
    is_live = Schedule.next_at.is_null(False) | Schedule.paused | (Schedule.origin == Origin.FILE)
    wanted = ~Schedule.deleted, is_live | IS_TRIGGERED | (Schedule.last_at > moment)
    return Schedule.select().where(*wanted).order_by(Schedule.id)


_all_current = compiled.rows(_current)


@compiled.rows
def _current_of(agent_id: str, moment: float) -> Query[Schedule]:
    return _current(moment).where(Schedule.agent == agent_id)


@compiled.rows
def _called(name: str, moment: float) -> Query[Schedule]:
    ref = Value(Schedule.prefix).concat(Schedule.id)
    return _current(moment).where((ref == name) | (fn.json_extract(Schedule.spec, "$.id") == name))


def find(name: str, agent_id: str | None = None) -> Schedule:
    """By the id that Crew gave it, such as j3, or by the one that the owner did."""
    found = [s for s in _called(name, clock.now() - SPENT_SECONDS) if agent_id in (None, s.agent)]
    if len(found) > 1:
        raise BadInput(
            t(
                "Several are called {name}. Give one of: {names}.",
                name=name,
                names=", ".join(s.ref for s in found),
            )
        )
    if not found:
        names = [schedule.spec.get("id") or schedule.ref for schedule in current(agent_id)]
        raise NotFound(
            t(
                "There is no schedule '{name}'. {hint}",
                name=name[:70],
                hint=suggest(name[:70], names),
            )
        )
    return found[0]
