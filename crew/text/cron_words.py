"""A cron line in words."""

from collections.abc import Callable, Collection
from datetime import datetime
from itertools import groupby

from cronsim import CronSim

from crew.base.translation import ENGLISH, language, t
from crew.text.recurrence import month_names, nth, weekday_names

_MOST_TIMES_LISTED = 6


def cron_in_words(expression: str) -> str:
    cron = CronSim(expression, datetime(2000, 1, 1))
    if language.get() == ENGLISH:  # The library's own words read better, and it has no others.
        return cron.explain()
    parts = [*_times(cron), _days(cron)]
    if len(cron.months) < 12:
        parts.append(t("in {months}", months=_spans(cron.months, lambda n: month_names()[n - 1])))
    words = ", ".join(filter(None, parts))
    return words[0].upper() + words[1:]


def _times(cron: CronSim) -> list[str]:
    seconds = "" if cron.seconds == {0} else t("at second {list}", list=_spans(cron.seconds))
    if _is_at_set_times(cron):
        times = (f"{h:02}:{m:02}" for h in sorted(cron.hours) for m in sorted(cron.minutes))
        return [t("at {list}", list=", ".join(times)), seconds]
    if step := _step(cron.minutes, 60):
        minutes = _every(step, t("minute"), t("minutes"))
    else:
        minutes = t("at minute {list}", list=_spans(cron.minutes))
    if not (hourly := _step(cron.hours, 24)):
        hours = t("in the hours {list}", list=_spans(cron.hours))
    else:
        hours = "" if step and hourly == 1 else _every(hourly, t("hour"), t("hours"))
    return [minutes, hours, seconds]


def _is_at_set_times(cron: CronSim) -> bool:
    return len(cron.hours) * len(cron.minutes) <= _MOST_TIMES_LISTED


def _days(cron: CronSim) -> str:
    dates, weekdays = _dates(cron), _weekdays(cron)
    if not (cron.day_and or (dates and weekdays)):  # Either will do, and one of them always does.
        dates = weekdays = ""
    if dates and weekdays and cron.day_and:
        days = t("{dates}, if a {weekdays}", dates=dates, weekdays=weekdays)
    elif dates and weekdays:
        days = t("{dates} or {weekdays}", dates=dates, weekdays=weekdays)
    else:
        days = dates or weekdays
    if days:
        return t("on {days}", days=days)
    return t("every {unit}", unit=t("day")) if _is_at_set_times(cron) else ""


def _dates(cron: CronSim) -> str:
    if len(numbered := [day for day in cron.days if day > 0]) == 31:
        return ""
    said = [t("day {n}", n=_spans(numbered))] if numbered else []
    lasts = {CronSim.LAST: t("day"), CronSim.LAST_WEEKDAY: t("working day")}
    said += [nth("-1", what) for mark, what in lasts.items() if mark in cron.days]
    return t("{days} of the month", days=", ".join(said))


def _weekdays(cron: CronSim) -> str:
    names = weekday_names()  # From Monday. In cron, Sunday is both 0 and 7.
    plain = {(day - 1) % 7 for day in cron.weekdays if isinstance(day, int)}
    if len(plain) == 7:
        return ""
    said = [_spans(plain, names.__getitem__)] if plain else []
    for day, n in sorted(each for each in cron.weekdays if isinstance(each, tuple)):
        which = nth("-1" if n == CronSim.LAST else str(n), names[(day - 1) % 7])
        said.append(t("{days} of the month", days=which))
    return ", ".join(said)


def _step(values: set[int], whole: int) -> int | None:
    """The distance between them, if they start at 0 and divide the whole evenly."""
    step, rest = divmod(whole, len(values))
    return step if not rest and step < whole and values == set(range(0, whole, step)) else None


def _every(step: int, unit: str, units: str) -> str:
    return t("every {n} {units}", n=step, units=units) if step > 1 else t("every {unit}", unit=unit)


def _spans(values: Collection[int], name: Callable[[int], str] = str) -> str:
    """Three or more in a row are given by their ends."""
    said = []
    for _, pairs in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        row = [name(value) for _, value in pairs]
        said += [t("{first} to {last}", first=row[0], last=row[-1])] if len(row) > 2 else row
    return ", ".join(said)
