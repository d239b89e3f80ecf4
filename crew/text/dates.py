"""A calendar date as people type it. One that could be read in two ways is refused."""

import re
from contextlib import suppress
from datetime import date, datetime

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
            raise UnclearDate(f"{day} is a {day:%A}. Mend the day or the date")
        return day
    if re.fullmatch(r"\d\d? \d\d? \d\d", plain):
        raise UnclearDate(f"in {text}, the year could be first or last. Write it as 2027-01-05")
    if len(days := _readings(plain, _FORMS)) > 1:
        first, second = (f"{day.day} {day:%B}" for day in days)
        raise UnclearDate(f"{text} could be {first} or {second}. Write {days[0]} or {days[1]}")
    years = range(today.year, today.year + _YEARS_BETWEEN_LEAP_DAYS + 1)
    coming = (d for year in years for d in _readings(f"{plain} {year}", _NAMED) if d >= today)
    return days[0] if days else next(coming, None)


def _readings(plain: str, forms: list[str]) -> list[date]:
    days = set()
    for form in forms:
        with suppress(ValueError):
            days.add(datetime.strptime(plain, form).date())
    return sorted(days)
