"""Tools that list calendars and find free time. Their libraries are imported on first use."""

from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from crew.base import clock
from crew.config.accounts import CalendarAccount
from crew.config.settings import config
from crew.db.connection import transaction
from crew.documents.extra import require_office
from crew.documents.moments import as_iso, in_zone
from crew.marks import store as marks
from crew.office import accounts
from crew.office.calendars import seen, times
from crew.office.calendars.sources import is_file, stored_between
from crew.text import t
from crew.text.folding import words_in
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.results import Result
from workflows.office import health
from workflows.office.listing import fitted, from_each

if TYPE_CHECKING:
    from crew.office.calendars.agenda import Event

SECONDS = 300
MOST_LISTED = 500


def _gather(
    context: ToolContext, start: datetime, end: datetime
) -> tuple[list["Event"], list[str], list[str]]:
    """The events in order, the titles that cannot be read, and what is wrong with any account."""
    require_office(*accounts.LIBRARIES["calendars"])
    from crew.office.calendars import agenda

    def events_of(name: str, account: CalendarAccount) -> tuple[list["Event"], list[str]]:
        with health.watching(account, "calendar", any_fault=True):
            return agenda.events_in(name, stored_between(account, start, end), start, end)

    found, problems = from_each(accounts.calendars_of(context.agent), events_of)
    events, unreadable = (
        [e for listed, _ in found for e in listed],
        [t for _, lost in found for t in lost],
    )
    events.sort(
        key=lambda each: (
            in_zone(each.start).timestamp(),
            in_zone(each.end).timestamp(),
            each.title,
        )
    )
    return events, unreadable, problems


@tool(
    read_only=True,
    timeout=SECONDS,
    words=lambda query: (
        t("Search the calendar for {query}", query=query) if query else t("Look at the calendar")
    ),
)
def calendar_list(context: ToolContext, start: str = "", end: str = "", query: str = "") -> Result:
    """List the owner's events, in local time. An all-day event ends on the day after its last.

    Args:
        start: A day or a time, such as 2027-01-05. Today by default.
        end: Not included. By default, a day after the start.
        query: Words that their title, place or notes must have.
    """
    events, unreadable, problems = _gather(context, *times.span_of(start, end))
    wanted = set(words_in(query))
    events = [each for each in events if each.has_words(wanted)]
    is_mixed = len({(each.account, each.calendar) for each in events}) > 1
    with transaction():
        ids = [seen.id_of(each) for each in events[:MOST_LISTED]]
    listed = [
        ({"id": ref} if ref else {"read_only": True})
        | each.as_listed()
        | ({"calendar": each.calendar or each.account} if is_mixed else {})
        for ref, each in zip(ids, events, strict=False)
    ]

    def rest(shown: int) -> dict[str, Any]:
        more = (
            events[shown:]
            and f"{len(events) - shown:,} more. List again from {as_iso(events[shown].start)}."
        )
        return {"more": more, "problems": problems, "could_not_be_read": unreadable[:10]}

    own = accounts.calendars_of(context.agent)
    outside = [
        each.account
        for each in events
        if each.is_invitation or not (each.stored.url or is_file(own[each.account]))
    ]
    sources = dict.fromkeys((f"calendar:{name}" for name in (own if unreadable else outside)), "")
    marks.add_to_conversation(context.run.conversation_id, sources)
    return Result(
        fitted("events", listed, context.agent.settings.tool_output_chars, rest),
        source=next(iter(sources), None),
    )


@tool(read_only=True, timeout=SECONDS, words=lambda: t("Find free time"))
def calendar_free(
    context: ToolContext,
    start: str = "",
    end: str = "",
    minutes: Annotated[int, Field(ge=1, le=1440)] = 30,
    hours: str = "",
    weekends: bool = False,
) -> str:
    """Find the spans in which the owner is free, from start to just before end.

    Args:
        minutes: The shortest span that is of use.
        hours: The part of each day to look at. By default 09:00-17:00, unless start has a time.
    """
    first, last = times.span_of(start, end)
    is_exact = first.time() != time() and last - first < timedelta(days=1)
    daily = times.hours_in(hours or ("00:00-24:00" if is_exact else "09:00-17:00"))
    events, unreadable, problems = _gather(context, first, last)
    from crew.office.calendars import agenda

    now = datetime.fromtimestamp(-(-clock.now() // 300) * 300, config().zone)
    is_weekend = first.weekday() >= 5 and last - first <= timedelta(days=7 - first.weekday())
    windows = agenda.daily_windows(max(first, now), last, daily, weekends or is_weekend)
    spans = [
        [datetime.fromtimestamp(at, config().zone) for at in each]
        for each in agenda.free_spans(events, windows, minutes * 60)
    ]
    listed = [{"start": a.isoformat(), "end": b.isoformat(), "day": f"{a:%a}"} for a, b in spans]
    problems += [f"{len(unreadable)} event(s) could not be read, and are not counted."] * bool(
        unreadable
    )
    days = (e.start for e in events if e.is_busy and not isinstance(e.start, datetime))
    whole = ", ".join(list(dict.fromkeys(map(str, days)))[:10])
    note = "That time has passed." if last <= now else whole and f"All-day events start on {whole}."

    def rest(shown: int) -> dict[str, Any]:
        return {
            "more": listed[shown:] and f"Ask again from {listed[shown]['start']}.",
            "problems": problems,
            "note": note,
        }

    return fitted("free", listed, context.agent.settings.tool_output_chars, rest)
