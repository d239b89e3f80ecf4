"""When something is due: reading cron, every and at, and finding the next time."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from cronsim import CronSim, CronSimError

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
LONGEST = 5 * 366 * 86400


def read_cron(text: str) -> str:
    expression = _ALIASES.get(text.strip().lower(), " ".join(text.split()))
    try:
        next(CronSim(expression, datetime(2000, 1, 1)))
    except (CronSimError, StopIteration) as error:
        cause = str(error).lower() or "no such date"
        raise ValueError(f'that never comes ({cause}). An example is "0 7 * * MON-FRI"') from None
    return expression


def seconds_in(text: str) -> float:
    if re.search(r"\d *M(?![A-Za-z])", text):
        raise ValueError("M could be minutes or months. Write 30m, or for months use cron")
    amounts = (
        re.findall(_AMOUNT, text.lower())
        if re.fullmatch(f"(?:{_AMOUNT})+", text.strip().lower())
        else []
    )
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in amounts)
    if not 1 <= seconds <= LONGEST:
        raise ValueError("give from 1 second to 5 years, with a unit: such as 30m, 2h or 1d")
    return seconds


def moment_in(text: str, zone: tzinfo, now: float) -> float:
    """A date and time, a date (at midnight), the next such time of day, or "in 20m"."""
    text = text.strip()
    if text.lower().startswith(("in ", "+")):
        return now + seconds_in(text[3:] if text[0] != "+" else text[1:])
    today = datetime.fromtimestamp(now, zone).date()
    padded = _as_iso(text, today)
    try:
        if re.match(r"\d\d:", padded):
            days = (today, today + timedelta(days=1), today + timedelta(days=2))
            return next(
                at for day in days if (at := _on(day, time.fromisoformat(padded), zone)) > now
            )
        given = datetime.fromisoformat(padded)
        return _on(given.date(), given.timetz(), zone)
    except (ValueError, OverflowError):
        raise ValueError("give a time such as 2027-01-05 09:00, tomorrow 9am, or in 20m") from None


def _as_iso(text: str, today: date) -> str:
    if said := re.fullmatch(r"(?i)(today|tomorrow) +(?:at +)?(.+)", text):
        text = f"{today + timedelta(days=said[1].lower() == 'tomorrow')} {said[2]}"
    if said := re.fullmatch(r"(?i)(.* |)(0?[1-9]|1[0-2])(:\d\d)? *([ap])m", text):
        hour = int(said[2]) % 12 + (12 if said[4].lower() == "p" else 0)
        text = f"{said[1]}{hour}{said[3] or ':00'}"
    return re.sub(r"(^|[ T])(\d):", r"\g<1>0\2:", text)


def _on(day: date, clock_time: time, zone: tzinfo) -> float:
    return datetime.combine(day, clock_time, clock_time.tzinfo or zone).timestamp()


def next_by_cron(expression: str, zone: tzinfo, after: float) -> float | None:
    # In the repeated hour of autumn, cronsim can offer a time that has passed.
    offered = CronSim(expression, datetime.fromtimestamp(after, zone))
    return next((at.timestamp() for at in offered if at.timestamp() > after), None)


def cron_in_words(expression: str) -> str:
    return CronSim(expression, datetime(2000, 1, 1)).explain()


def local(moment: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(moment, zone):%Y-%m-%d %H:%M}"
