"""Rules of repetition (RFC 5545): reading one, finding its next time, and saying it in words."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, tzinfo
from math import prod

from crew.base.translation import t

_EXAMPLE = "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"
_DAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_WORKDAYS = set(_DAYS[:5])
_DAY = f"(?:{'|'.join(_DAYS)})"
_VALUES = {
    "FREQ": "HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY",
    "INTERVAL": r"[1-9]\d{0,2}",
    "COUNT": r"[1-9]\d{0,3}",
    "UNTIL": r"\d{8}(T\d{6}Z?)?",
    "WKST": _DAY,
    "BYDAY": rf"([-+]?[1-9]\d?)?{_DAY}",
    "BYMONTH": "0?[1-9]|1[0-2]",
    "BYMONTHDAY": r"[-+]?(0?[1-9]|[12]\d|3[01])",
    "BYHOUR": r"[01]?\d|2[0-3]",
    "BYMINUTE": r"[0-5]?\d",
    "BYSECOND": r"[0-5]?\d",
    **dict.fromkeys(("BYSETPOS", "BYYEARDAY", "BYWEEKNO"), r"[-+]?[1-9]\d{0,2}"),
}
_TIME_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
# The calendar repeats every 400 years. Near its end, a search for a day that never comes is short.
_NEAR_THE_END = 7600
MOST_UNROLLED = 200_000


def read_rule(text: str) -> str:
    """As the standard spells it, or ValueError."""
    if "=" not in text:
        raise ValueError(
            t(
                "write it as a rule, not in words. An example is {example}, for every other "
                "Tuesday",
                example=_EXAMPLE,
            )
        )
    parts: dict[str, str] = {}
    for part in filter(None, "".join(text.split()).upper().removeprefix("RRULE:").split(";")):
        name, _, value = part.partition("=")
        if name == "UNTIL":
            value = re.sub("[-:]", "", value)
        if name == "FREQ" and value in ("MINUTELY", "SECONDLY"):
            raise ValueError(t("for so short a time, use every, such as 30m"))
        if name.startswith("DTSTART"):
            raise ValueError(t("leave DTSTART out of the rule, and give its start as at"))
        values = value.split(",") if name.startswith("BY") else [value]
        if name in parts or not all(re.fullmatch(_VALUES.get(name, "(?!)"), v) for v in values):
            raise ValueError(
                t(
                    "'{part}' is no part of a rule, or comes twice. An example is {example}",
                    part=part[:40],
                    example=_EXAMPLE,
                )
            )
        parts[name] = value
    if "FREQ" not in parts:
        raise ValueError(t("it needs a FREQ. An example is {example}", example=_EXAMPLE))
    if {"COUNT", "UNTIL"} <= parts.keys():
        raise ValueError(t("give either COUNT or UNTIL"))
    _require_plain_meaning(parts)
    end_of(rule := _rule_of(parts), UTC)
    return rule


def _require_plain_meaning(parts: dict[str, str]) -> None:
    """These are followed otherwise than they read."""
    numbered = {len(day) > 2 for day in parts.get("BYDAY", "").split(",")}
    if True in numbered and parts["FREQ"] not in ("MONTHLY", "YEARLY"):
        raise ValueError(t("a numbered day, such as 1TU, goes with a monthly or yearly rule"))
    if len(numbered) > 1:
        raise ValueError(t("give each day in BYDAY a number, or none of them"))
    if "BYSETPOS" in parts and parts["FREQ"] in ("HOURLY", "DAILY"):
        raise ValueError(t("BYSETPOS goes with a weekly, monthly or yearly rule"))
    if "BYSETPOS" in parts and any("," in parts.get(name, "") for name in _TIME_PARTS):
        raise ValueError(t("BYSETPOS goes with one time of day"))


def require_a_day(rule: str, start: datetime) -> None:
    if not 1900 <= start.year < 10_000 - _NEAR_THE_END:
        raise ValueError(t("a rule cannot start in the year {year}", year=start.year))
    try:
        next(iter(_series(_parts_of(rule), start.replace(year=start.year + _NEAR_THE_END))))
    except (StopIteration, ValueError, IndexError):
        raise ValueError(t("that rule never comes. Check its days and months")) from None


def require_tame(rule: str, start: datetime) -> None:
    """For a rule of anyone's. Raises ValueError unless it is quick to unroll."""
    known = (part for part in rule.upper().split(";") if part.partition("=")[0] in _VALUES)
    parts = _parts_of(read_rule(";".join(p for p in known if not p.startswith(("COUNT", "UNTIL")))))
    each_day = prod(parts.get(name, "").count(",") + 1 for name in ("BYMINUTE", "BYSECOND"))
    each_day *= 24 if parts["FREQ"] == "HOURLY" else parts.get("BYHOUR", "").count(",") + 1
    has_many_days = parts["FREQ"] != "YEARLY" or parts.keys() & {"BYDAY", "BYMONTHDAY", "BYYEARDAY"}
    days = (date.today().year + 10 - start.year) * (366 if has_many_days else 1)
    if each_day > 48 or each_day * days > MOST_UNROLLED:
        raise ValueError(t("it repeats too often"))
    if start.year >= 1900:  # A birthday with no year is put in 1604.
        require_a_day(_rule_of(parts), start)


def next_by_rule(rule: str, start: datetime, after: float) -> float | None:
    """It keeps the start's time of day through a change of the clocks."""
    rest = rest_of(rule, start, after)
    return rest[1].timestamp() if rest else None


def rest_of(rule: str, start: datetime, after: float) -> tuple[str, datetime] | None:
    """The rule and the start of what is still to come."""
    parts, end = _parts_of(rule), end_of(rule, start.tzinfo or UTC)
    for gone, moment in enumerate(_series(parts, start)):
        if end and moment > end:
            break
        if moment.timestamp() > after:
            left = {"COUNT": str(int(parts["COUNT"]) - gone)} if "COUNT" in parts else {}
            return _rule_of(parts | left), moment
    return None


def without_count(rule: str) -> str:
    return _without(rule, "COUNT")


def without_times(rule: str) -> str:
    return _without(rule, *_TIME_PARTS)


def rule_in_words(rule: str, start: datetime) -> str:
    parts = _parts_of(rule)
    hours = parts.get("BYHOUR", str(start.hour)).split(",")
    minutes = parts.get("BYMINUTE", str(start.minute)).split(",")
    times = ", ".join(f"{hour:0>2}:{minute:0>2}" for hour in hours for minute in minutes)
    is_hourly = parts["FREQ"] == "HOURLY" and "BYHOUR" not in parts
    about = {"days": _days_in_words(parts, start), "time": times}
    words = t("{days} from {time}", **about) if is_hourly else t("{days} at {time}", **about)
    if count := parts.get("COUNT"):
        words += ", " + (t("once") if count == "1" else t("{n} times", n=count))
    if end := end_of(rule, start.tzinfo or UTC):
        day = f"{end:%Y-%m-%d %H:%M}".removesuffix(" 23:59")
        words += ", " + t("until {day}", day=day)
    return words[0].upper() + words[1:]


def weekday_names() -> list[str]:
    return t("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday").split(", ")


def _parts_of(rule: str) -> dict[str, str]:
    return dict(part.split("=") for part in rule.split(";"))


def _rule_of(parts: dict[str, str]) -> str:
    return ";".join(map("=".join, parts.items()))


def _without(rule: str, *names: str) -> str:
    return _rule_of({name: value for name, value in _parts_of(rule).items() if name not in names})


def _series(parts: dict[str, str], start: datetime) -> Iterable[datetime]:
    from dateutil.rrule import rrulestr  # Slow to import, and seldom needed.

    return rrulestr(_without(_rule_of(parts), "UNTIL"), dtstart=start)


def end_of(rule: str, zone: tzinfo) -> datetime | None:
    """A day counts to its end, where the owner is."""
    if not (until := _parts_of(rule).get("UNTIL")):
        return None
    try:
        end = datetime.fromisoformat(until)
        end = end if "T" in until else datetime.combine(end, time(23, 59, 59))
        return end.astimezone(zone) if end.tzinfo else end.replace(tzinfo=zone)
    except (ValueError, OverflowError):
        raise ValueError(t("give UNTIL as a day that exists, such as 20270630")) from None


def _days_in_words(parts: dict[str, str], start: datetime) -> str:
    frequency, interval = parts["FREQ"], int(parts.get("INTERVAL", 1))
    unit, units = {
        "HOURLY": (t("hour"), t("hours")),
        "DAILY": (t("day"), t("days")),
        "WEEKLY": (t("week"), t("weeks")),
        "MONTHLY": (t("month"), t("months")),
        "YEARLY": (t("year"), t("years")),
    }[frequency]
    if not parts.keys() & {"BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"}:
        from_start = {
            "WEEKLY": {"BYDAY": _DAYS[start.weekday()]},
            "MONTHLY": {"BYMONTHDAY": str(start.day)},
            "YEARLY": {"BYMONTHDAY": str(start.day), "BYMONTH": str(start.month)},
        }
        parts = from_start.get(frequency, {}) | parts
    days, period = _days_of(parts), t("every {n} {units}", n=interval, units=units)
    is_each = "BYDAY" in parts and not parts.keys() & {"BYSETPOS", "BYMONTHDAY"}
    is_each = is_each and len(parts["BYDAY"].split(",")[0]) == 2
    if frequency == "WEEKLY" and is_each and interval == 1:
        unit, days = days, ""
    elif frequency == "WEEKLY" and is_each and interval == 2 and "," not in parts["BYDAY"]:
        return t("every other {weekday}", weekday=days) + _rest_in_words(parts)
    elif is_each and (frequency != "WEEKLY" or days == t("working day")):
        days = t("each {days}", days=days)
    elif frequency == "YEARLY" and "BYMONTHDAY" in parts and "BYMONTH" not in parts:
        days = t("{days} of each month", days=days)
    period = {1: t("every {unit}", unit=unit), 2: t("every other {unit}", unit=unit)}.get(
        interval, period
    )
    words = t("{period} on {days}", period=period, days=days) if days else period
    return words + _rest_in_words(parts)


def _rest_in_words(parts: dict[str, str]) -> str:
    words = ""
    if months := parts.get("BYMONTH"):
        names = month_names()
        words += " " + t(
            "in {months}", months=", ".join(names[int(n) - 1] for n in months.split(","))
        )
    rare = [f"{name}={parts[name]}" for name in ("BYYEARDAY", "BYWEEKNO") if name in parts]
    return f"{words} ({', '.join(rare)})" if rare else words


def month_names() -> list[str]:
    return t(
        "January, February, March, April, May, June, July, August, September, October, "
        "November, December"
    ).split(", ")


def _days_of(parts: dict[str, str]) -> str:
    names = weekday_names()
    listed = parts["BYDAY"].split(",") if "BYDAY" in parts else []
    said = [(each[:-2], names[_DAYS.index(each[-2:])]) for each in listed]
    weekdays = ", ".join(nth(number, name) if number else name for number, name in said)
    weekdays = t("working day") if set(listed) == _WORKDAYS else weekdays
    dates = ", ".join(
        nth(n, t("day")) if n[0] == "-" else t("day {n}", n=int(n))
        for n in filter(None, parts.get("BYMONTHDAY", "").split(","))
    )
    days = (
        t("{dates}, if a {weekdays}", dates=dates, weekdays=weekdays)
        if dates and weekdays
        else dates or weekdays
    )
    if positions := parts.get("BYSETPOS"):
        among = days if "," not in days else t("of {days}", days=days)
        return ", ".join(nth(each, among or t("day")) for each in positions.split(","))
    return days


def nth(number: str, what: str) -> str:
    named = {
        1: t("the first {what}", what=what),
        2: t("the second {what}", what=what),
        3: t("the third {what}", what=what),
        4: t("the fourth {what}", what=what),
        -1: t("the last {what}", what=what),
    }
    if (n := int(number)) < 0:
        return named.get(n, t("{what} number {n} from the end", what=what, n=-n))
    return named.get(n, t("{what} number {n}", what=what, n=n))
