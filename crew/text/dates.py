"""A calendar date as people type it. One that could be read in two ways is refused."""

import re
from contextlib import suppress
from datetime import date, datetime

from crew.base.translation import t
from crew.text.recurrence import month_names, weekday_names

_NAMED = [form for m in ("%b", "%B") for form in (f"%d {m} %Y", f"{m} %d %Y", f"%Y {m} %d")]
_FORMS = ["%Y %m %d", "%d %m %Y", "%m %d %Y", *_NAMED]
_WEEKDAY = r"(?i)(mon|tue|wed|thu|fri|sat|sun)[a-z]* (.+)"
_YEARS_BETWEEN_LEAP_DAYS = 8


class UnclearDate(ValueError):
    pass


def date_in(text: str, today: date) -> date | None:
    """Without a year, a day of a named month is the next such. None if it is no date."""
    plain = re.sub(r"(?i)(?<=\d)(st|nd|rd|th)\b|\bof\b|(?<=sep)t\b|[-/.,]", " ", text)
    plain = " ".join(plain.split())
    if said := re.fullmatch(_WEEKDAY, plain):
        day = date_in(said[2], today) if re.search(r"\d{4}", said[2]) else None
        if day and f"{day:%a}".lower() != said[1].lower():
            raise UnclearDate(
                t(
                    "{day} is a {weekday}. Mend the day or the date",
                    day=day,
                    weekday=weekday_names()[day.weekday()],
                )
            )
        return day
    if re.fullmatch(r"\d\d? \d\d? \d\d", plain):
        raise UnclearDate(
            t("in {text}, the year could be first or last. Write it as 2027-01-05", text=text)
        )
    if len(days := _readings(plain, _FORMS)) > 1:
        first, second = (
            t("{day} {month}", day=day.day, month=month_names()[day.month - 1]) for day in days
        )
        raise UnclearDate(
            t(
                "{text} could be {first} or {second}. Write {one} or {other}",
                text=text,
                first=first,
                second=second,
                one=days[0],
                other=days[1],
            )
        )
    years = range(today.year, today.year + _YEARS_BETWEEN_LEAP_DAYS + 1)
    coming = (d for year in years for d in _readings(f"{plain} {year}", _NAMED) if d >= today)
    return days[0] if days else next(coming, None)


def _readings(plain: str, forms: list[str]) -> list[date]:
    days = set()
    for form in forms:
        with suppress(ValueError):
            days.add(datetime.strptime(plain, form).date())
    return sorted(days)
