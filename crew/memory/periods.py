"""Days, months and years as words of the index, so that a limit by time is a search like any."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from crew.base.errors import BadInput
from crew.memory import notes
from crew.text import t
from crew.text.dates import UnclearDate, date_in

FIRST_DAY = date(1970, 1, 1)
_MONTHS = "january february march april may june july august september october november december"
_NAMED = re.compile(
    rf"(?i)(?:\b(\d\d?)(?:st|nd|rd|th)? (?:of )?)?\b({_MONTHS.replace(' ', '|')}|tháng \d\d?)\b"
    r"(?: (\d\d?)(?:st|nd|rd|th)?\b)?(?:(?:,? |/| năm )(\d{4}))?"
)
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}
WORDS_FOR_A_DAY = 4


def words_for(day: date) -> str:
    return f"zy{day.year} zm{day:%Y%m} zd{day:%Y%m%d} zn{day:%m}"


def named_in(query: str) -> list[str]:
    """The words of the days and months that a question speaks of."""
    found = []
    for before, name, after, year in _NAMED.findall(query):
        if name == "may" and not (before or after or year):
            continue
        month = int(name[6:]) if name[-1].isdigit() else _MONTHS.split().index(name.lower()) + 1
        found.append(f"zm{year}{month:02}" if year else f"zn{month:02}")
        found += [f"zd{year}{month:02}{before or after:0>2}"] if year and (before or after) else []
    for year, month, day in re.findall(r"\b(\d{4})-(\d\d)(?:-(\d\d))?", query):
        found += [f"zm{year}{month}", *[f"zd{year}{month}{day}"] * bool(day)]
    return list(dict.fromkeys(found))[:4]


def span_of(since: str | None, until: str | None) -> tuple[date, date] | None:
    """Both ends count. Each is a day, a month, a year, or a time ago such as 7d."""
    if not ((since := (since or "").strip()) + (until := (until or "").strip())):
        return None
    first = max(_period(since)[0], FIRST_DAY) if since else FIRST_DAY
    last = _period(until)[1] if until else date.max
    if first > last:
        raise BadInput(
            t("{since} is after {until}. Give the earlier one as since.", since=since, until=until)
        )
    return first, min(last, notes.today() + timedelta(days=3660))


def words_between(first: date, last: date) -> Iterator[str]:
    """As few as cover just those days."""
    while first <= last:
        year_end = date(first.year, 12, 31)
        month_end = first.replace(day=monthrange(first.year, first.month)[1])
        year, month, day, _ = words_for(first).split()
        if (first.month, first.day) == (1, 1) and year_end <= last:
            word, end = year, year_end
        else:
            word, end = (month, month_end) if first.day == 1 and month_end <= last else (day, first)
        yield word
        first = end + timedelta(days=1)


def _period(text: str) -> tuple[date, date]:
    today, text = notes.today(), text.lower()
    try:
        if ago := re.fullmatch(r"(\d{1,3}) ?([dwmy])[a-z]*( ago)?", text):
            day: date | None = today - timedelta(days=int(ago[1]) * _DAYS_IN[ago[2]])
        elif whole := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", text):
            year, month = int(whole[1]), int(whole[2] or 12)
            return date(year, int(whole[2] or 1), 1), date(year, month, monthrange(year, month)[1])
        else:
            named = {"today": today, "yesterday": today - timedelta(days=1)}
            day = named.get(text) or date_in(
                re.sub(r"t\d\d:.*", "", text), today - timedelta(days=364)
            )
    except UnclearDate as error:
        raise BadInput(f"{error}.") from None
    except ValueError:
        day = None
    if day is None:
        raise BadInput(
            t("'{text}' is no time. Give one such as 2027-01-05, 2027-01 or 7d.", text=text[:40])
        )
    return day, day
