"""A change to part of a schedule. What is not named stays: its days, its hour, its times left."""

import re
from contextlib import suppress

from crew.base import clock
from crew.base.errors import BadInput
from crew.config.schema import ScheduleSpec
from crew.config.settings import config
from crew.schedules.meaning import TIMING, in_words, new_spec, read_spec, start_of
from crew.text import recurrence, t, timing


def changed_spec(spec: ScheduleSpec, changes: dict[str, str]) -> ScheduleSpec:
    kept = spec.model_dump()
    changes = {name: value for name, value in changes.items() if value and value != kept[name]}
    if changes.keys() & {"prompt", "message"}:
        if not (spec.prompt or spec.message):
            raise BadInput(
                t("That schedule runs a script or a flow, so only its time can be changed.")
            )
        kept |= {"prompt": None, "message": None}
    if not changes.keys() & set(TIMING):
        return read_spec(kept | changes)
    if not changes.keys() & {"cron", "every"}:
        with suppress(ValueError):  # Reading the whole says what is wrong.
            changes |= _retimed(spec, changes.get("at", ""), changes.get("rrule", ""))
    return new_spec(kept | dict.fromkeys(TIMING) | changes)


def _retimed(spec: ScheduleSpec, at: str, new_rule: str) -> dict[str, str]:
    is_made_once = new_rule.lower() == "none"
    if not spec.at:
        if not new_rule and timing.is_time_of_day(at):
            return {"cron": _cron_at(spec, at), "at": ""}
        return {"rrule": ""} if is_made_once else {}
    rule, start, now = spec.rrule or "", start_of(spec), clock.now()
    if new_rule and not is_made_once:  # It keeps the old one's beat, and counts from now.
        rule = recurrence.read_rule(new_rule)
        rest = recurrence.rest_of(recurrence.without_count(rule), start, now)
        start = rest[1] if rest else start
    elif rule and (rest := recurrence.rest_of(rule, start, now)):
        rule, start = rest
    if timing.is_time_of_day(at):
        at = f"{start:%Y-%m-%d} {at}" if start.timestamp() > now else at
    elif at and timing.is_day_alone(at):
        at = f"{timing.wall_time_in(at, config().zone, now):%Y-%m-%d} {start:%H:%M:%S}"
        return {"at": at, "rrule": "" if is_made_once else rule}
    if at and rule and not new_rule:
        rule = recurrence.without_times(rule)
    return {"at": at or f"{start:%Y-%m-%d %H:%M:%S}", "rrule": "" if is_made_once else rule}


def _cron_at(spec: ScheduleSpec, time_of_day: str) -> str:
    if not (said := re.fullmatch(r"\d+ \d+( \S+ \S+ \S+)", spec.cron or "")):
        raise BadInput(
            t(
                "It has no one time of day ({meaning}). Give cron or every, or a date and time to "
                "have it come only once.",
                meaning=in_words(spec),
            )
        )
    moment = timing.wall_time_in(time_of_day, config().zone, clock.now())
    return f"{moment.minute} {moment.hour}{said[1]}"
