"""When something is due: reading cron, every and at, and finding the next time."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from cronsim import CronSim, CronSimError

from crew.base.translation import t
from crew.text.dates import UnclearDate, date_in

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_AMOUNT = (
    r"(\d{1,9}(?:\.\d+)?) *"
    r"(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?) *"
)
_TIME_OF_DAY = (
    r"(?i)(?:^|(?<=\d)T|,? (?:at )?)"
    r"(?P<hour>\d\d?)(?P<rest>(?::\d\d){1,2}(?:\.\d+)?|\.\d\d|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<offset>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?$"
)
_BARE_TIME = r"(?i)(.+?),? (?:at )?([01]\d|2[0-3])([0-5]\d)"
_NEAR_YEARS = range(2020, 2040)  # Not from today, so that a file is valid whatever the clock says.
_RANGE = r"(?i)(?:^|[ T])(\d\d?)(?:[:.](\d\d))?(?::\d\d)? ?([ap]\.?m\.?)? ?-(\d\d)(?:[:.](\d\d))?$"
_ISO_WITH_OFFSET = r"\d{4}-\d\d-\d\d(T\d\d| \d\d:\d\d)[:\d]* ?-(0\d|1[0-2])(:\d\d)?"
_LONGEST_TYPED = 100
LONGEST = 5 * 366 * 86400


def read_cron(text: str) -> str:
    expression = _ALIASES.get(text.strip().lower(), " ".join(text.split()))
    try:
        next(CronSim(expression, datetime(2000, 1, 1)))
    except (CronSimError, StopIteration) as error:
        cause = _cron_fault(str(error).lower())
        raise ValueError(
            t('that never comes ({cause}). An example is "0 7 * * MON-FRI"', cause=cause)
        ) from None
    return expression


def _cron_fault(said: str) -> str:
    return {
        "": t("no such date"),
        "wrong number of fields": t("wrong number of fields"),
        "bad second": t("bad second"),
        "bad minute": t("bad minute"),
        "bad hour": t("bad hour"),
        "bad day-of-month": t("bad day-of-month"),
        "bad month": t("bad month"),
        "bad day-of-week": t("bad day-of-week"),
    }.get(said, said)


def seconds_in(text: str) -> float:
    if re.search(r"\d *M(?![A-Za-z])", text):
        raise ValueError(t("M could be minutes or months. Write 30m, or for months use cron"))
    amounts = (
        re.findall(_AMOUNT, text.lower())
        if re.fullmatch(f"(?:{_AMOUNT})+", text.strip().lower())
        else []
    )
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in amounts)
    if not 1 <= seconds <= LONGEST:
        raise ValueError(t("give from 1 second to 5 years, with a unit: such as 30m, 2h or 1d"))
    return seconds


def moment_in(text: str, zone: tzinfo, now: float) -> float:
    """A date and time, a date (at midnight), the next such time of day, or "in 20m"."""
    text = " ".join(text.split())
    if text.lower().startswith(("in ", "+")):
        return now + seconds_in(text[3:] if text[0] != "+" else text[1:])
    try:
        return _moment_in(text[:_LONGEST_TYPED], zone, now)
    except UnclearDate:
        raise
    except (ValueError, OverflowError):
        raise ValueError(
            t("give a time such as 2027-01-05 09:00, tomorrow 9am, or in 20m")
        ) from None


def is_time_of_day(text: str) -> bool:
    return bool(re.fullmatch(_TIME_OF_DAY, text.strip()))


def is_day_alone(text: str) -> bool:
    return not re.search(r"(?i)^\s*(in |\+)|\dT\d", text) and not re.search(
        _TIME_OF_DAY, _with_colon(" ".join(text.split()))
    )


def wall_time_in(text: str, zone: tzinfo, now: float) -> datetime:
    """As `moment_in`, but a time that the clocks skip stays as it was written."""
    moment = moment_in(text, zone, now)
    written = datetime.fromtimestamp(moment_in(text, UTC, now), UTC).replace(tzinfo=zone)
    return written if written.timestamp() == moment else datetime.fromtimestamp(moment, zone)


def _moment_in(text: str, zone: tzinfo, now: float) -> float:
    today = datetime.fromtimestamp(now, zone).date()
    _refuse_range(text)
    said = re.search(_TIME_OF_DAY, text := _with_colon(text))
    day_text, clock_time = (text[: said.start()], _time_in(said)) if said else (text, time())
    days = [today + timedelta(days=ahead) for ahead in range(3)]
    if said and not day_text:
        if said["rest"].startswith(".") and not said["half"]:
            raise UnclearDate(
                t("{text} could be a date or a time. Write 2027-01-05 or 09:30", text=text)
            )
        return next(at for day in days if (at := _on(day, clock_time, zone)) > now)
    named = {"today": days[0], "tomorrow": days[1]} if said else {}
    if day := named.get(day_text.lower()) or date_in(day_text, today):
        return _on(day, clock_time, zone)
    if re.search(r"[ T]\d\d[.,]", text):
        raise ValueError  # Python would read this fraction of an hour as one of a second.
    given = datetime.fromisoformat(text)  # ISO's rarer spellings, such as 20270105T0900.
    return _on(given.date(), given.timetz(), zone)


def _refuse_range(text: str) -> None:
    """Outside ISO's own form, -10:00 is an offset only if it cannot be when something ends."""
    said = re.search(_RANGE, text)
    if not said or re.fullmatch(_ISO_WITH_OFFSET, text):
        return
    start, end = int(said[1]) + int(said[2] or 0) / 60, int(said[4]) + int(said[5] or 0) / 60
    if said[3] or end > start or (end - start) % 24 <= 12:
        raise UnclearDate(
            t(
                "{said} looks like a range. Give one time, or an offset such as -1000",
                said=said[0].strip(),
            )
        )


def _with_colon(text: str) -> str:
    """A closing 2130 is a time if the day is whole without it."""
    if not (said := re.fullmatch(_BARE_TIME, text)):
        return text
    day, hour, minute = said.groups()
    if re.search(r"(?i)\d{4}|today|tomorrow", day):
        return f"{day} {hour}:{minute}"
    if int(hour + minute) in _NEAR_YEARS:
        return text
    raise UnclearDate(
        t(
            "{hour}{minute} could be a year or a time. Write {hour}:{minute}, or a date as "
            "2027-01-05",
            hour=hour,
            minute=minute,
        )
    )


def _time_in(said: re.Match[str]) -> time:
    hour = int(said["hour"])
    if said["half"]:
        if not 1 <= hour <= 12:
            raise ValueError  # No such hour. `moment_in` words it.
        hour = hour % 12 + (12 if said["half"].lower() == "p" else 0)
    offset = "Z" if (said["offset"] or "").isalpha() else said["offset"] or ""
    rest = re.sub(r"^\.", ":", said["rest"])
    return time.fromisoformat(f"{hour:02}{rest}{offset}")


def _on(day: date, clock_time: time, zone: tzinfo) -> float:
    return datetime.combine(day, clock_time, clock_time.tzinfo or zone).timestamp()


def next_by_cron(expression: str, zone: tzinfo, after: float) -> float | None:
    # In the repeated hour of autumn, cronsim can offer a time that has passed.
    offered = CronSim(expression, datetime.fromtimestamp(after, zone))
    return next((at.timestamp() for at in offered if at.timestamp() > after), None)


def local(moment: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(moment, zone):%Y-%m-%d %H:%M}"
