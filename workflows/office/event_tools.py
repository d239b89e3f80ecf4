"""Tools that add, move and cancel events. Each can be repeated after a cut, and acts once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from crew.agents import Agent
from crew.base.errors import ToolError, suggest
from crew.config.settings import config
from crew.documents.extra import require_office
from crew.documents.moments import as_iso, in_zone, moment_of, span_in_words
from crew.office import accounts
from crew.office.calendars import seen, sources, times
from crew.office.calendars.dav import ChangedElsewhere, Collection, Server
from crew.office.tables import SeenEvent
from crew.text import excerpt, recurrence, t, timing
from crew.tools.base import tool
from crew.tools.context import ToolContext
from crew.tools.reach import Reach, Way
from crew.tools.results import Result
from workflows.changes.recording import committed
from workflows.office import health
from workflows.office.calendar_tools import SECONDS

if TYPE_CHECKING:
    from crew.office.calendars.editing import Series


@contextmanager
def _server(agent: Agent, name: str) -> Iterator[Server]:
    require_office(*accounts.LIBRARIES["calendars"])
    account = accounts.calendars_of(agent)[name]
    with health.watching(account, "calendar"), sources.connected(account) as server:
        yield server


def _account_for(agent: Agent, calendar: str) -> tuple[str, str]:
    """`calendar` is an account, a calendar of the first account, or both with a / between."""
    own = accounts.calendars_of(agent)
    head, _, rest = calendar.strip().partition("/")
    named = next((name for name in own if name.lower() == head.lower()), None)
    name = named or next((name for name, each in own.items() if not sources.is_feed(each)), None)
    if name is None or sources.is_feed(own[name]):
        raise ToolError("That calendar is an .ics address or file, which can only be read.")
    return name, rest if named else calendar.strip()


def _collection(server: Server, wanted: str) -> Collection:
    if not (writable := [each for each in server.collections() if each.is_writable]):
        raise ToolError("That account has no calendar that can be written to.")
    if found := next(
        (
            each
            for each in writable
            if wanted.casefold()
            in ("", each.name.casefold(), each.name.casefold().rpartition("/")[2])
        ),
        None,
    ):
        return found
    raise ToolError(
        f"There is no calendar '{excerpt(wanted)}' to write to. "
        f"{suggest(wanted, [each.name for each in writable])}"
    )


def _times(start: str, end: str, rrule: str) -> tuple[date, date, str]:
    """A series starts at its rule's first day. Any other start would be an event of its own."""
    first, last = times.times_of(start, end)
    if not rrule.strip():
        return first, last, ""
    try:
        recurrence.require_tame(rule := recurrence.read_rule(rrule), begin := in_zone(first))
    except ValueError as error:
        raise ToolError(f"rrule: {error}.") from None
    zone = config().zone
    if (due := recurrence.next_by_rule(rule, begin, begin.timestamp() - 1)) is None:
        raise ToolError("rrule: it ends before it starts.")
    later = datetime.fromtimestamp(due, zone) - begin
    return first + later, last + later, rule


def _describe_adding(
    context: ToolContext, title: str, start: str, end: str = "", **more: str
) -> dict[str, str]:
    first, last, rule = _times(_fixed(start), _fixed(end), more.get("rrule", ""))
    place = _account_for(context.agent, more.get("calendar", ""))
    shown = {
        t("Event"): title,
        t("When"): span_in_words(first, last),
        t("Repeats"): rule and recurrence.rule_in_words(rule, in_zone(first)),
        t("Where"): more.get("location", ""),
        t("Notes"): more.get("notes", ""),
        t("Calendar"): "/".join(filter(None, place)),
    }
    return {name: value for name, value in shown.items() if value}


def _fixed(text: str) -> str:
    """It may wait for the owner for hours, and must mean the same afterwards."""
    if text.strip().lower().startswith(("in ", "+", "now")):
        raise ToolError("Give a day and a time, such as 2027-01-05 09:00.")
    return text


def _reach_of_adding(agent: Agent, arguments: dict[str, Any]) -> Reach:
    name, _ = _account_for(agent, arguments.get("calendar") or "")
    return Reach(Way.CHANGING, f"calendar:{name}")


@tool(
    repeatable=True,
    timeout=SECONDS,
    describe=_describe_adding,
    reach=_reach_of_adding,
    words=lambda title: t("Add {title} to the calendar", title=title),
)
def calendar_add(
    context: ToolContext,
    title: Annotated[str, Field(min_length=1, max_length=500)],
    start: str,
    end: str = "",
    location: Annotated[str, Field(max_length=1000)] = "",
    notes: Annotated[str, Field(max_length=20_000)] = "",
    rrule: str = "",
    calendar: str = "",
) -> str:
    """Add an event to the owner's calendar. It invites no one.

    Args:
        start: A local time such as 2027-01-05 09:00, or a day for an all-day event.
        end: An hour later by default. For an all-day event, the day after its last.
        rrule: To repeat it, such as FREQ=WEEKLY;COUNT=10.
        calendar: Only if the owner names one.
    """
    first, last, rule = _times(start, end, rrule)
    name, wanted = _account_for(context.agent, calendar)
    with _server(context.agent, name) as server:
        from crew.office.calendars.editing import new_event

        collection = _collection(server, wanted)
        url = f"{collection.url}{context.key}.ics"
        server.add(url, new_event(context.key, title, first, last, location, notes, rule))
        version = stored.version if (stored := server.get(url)) else ""
    about = {"title": excerpt(title, 200), "start": as_iso(first), "end": as_iso(last)}
    ref = committed(
        lambda: seen.remember(name, url, version, first.isoformat() if rule else "", about)
    )
    repeats = f" {recurrence.rule_in_words(rule, in_zone(first))}." if rule else ""
    return f"Added to {collection.name} as {ref}: {span_in_words(first, last)}.{repeats}"


def _event(agent: Agent, id: str) -> SeenEvent:
    return seen.named(id, accounts.calendars_of(agent))


def _reach_of_changing(agent: Agent, arguments: dict[str, Any]) -> Reach:
    """The server may tell those who are invited."""
    return Reach(Way.CHANGING, f"calendar:{_event(agent, arguments['id']).account}")


def _new_times(row: SeenEvent, start: str, end: str) -> tuple[date, date]:
    """It keeps its length and, given only a day or only a time, the other."""
    old, old_end = moment_of(row.start), moment_of(row.end)
    if timing.is_time_of_day(start):
        start = f"{old:%Y-%m-%d} {start}"
    elif (
        isinstance(old, datetime)
        and not end
        and not isinstance(day := times.moment_in("start", start), datetime)
    ):
        start = f"{day} {in_zone(old):%H:%M}"
    is_alike = isinstance(times.moment_in("start", start), datetime) == isinstance(old, datetime)
    return times.times_of(_fixed(start), _fixed(end), old_end - old if is_alike else None)


def _describe_change(
    context: ToolContext, id: str, whole_series: bool = False, **new: str
) -> dict[str, str]:
    row = _event(context.agent, id)
    shown = {
        t("Event"): row.title,
        t("When"): span_in_words(moment_of(row.start), moment_of(row.end)),
    }
    if new:
        shown[t("New time")] = span_in_words(*_new_times(row, new["start"], new.get("end", "")))
    else:
        shown[t("Change")] = t("Delete it. Undo does not bring it back.")
    if row.occurrence:
        shown[t("Repeats")] = t("The whole series") if whole_series else t("Only this time")
    return shown


def _change(
    context: ToolContext, row: SeenEvent, edit: Callable[["Series"], None] | None
) -> str | None:
    """With no `edit`, it is deleted. Returns its new version, or None if it is gone."""
    with _server(context.agent, row.account) as server:
        from crew.office.calendars.editing import Series

        if (stored := server.get(row.url)) is None:
            return None
        if (series := Series(stored.data)).was_changed_by(context.key):
            return stored.version
        if stored.version != row.version:
            raise ChangedElsewhere
        if edit:
            edit(series)
        if data := edit and series.as_bytes():
            server.replace(stored, data)
            return (
                after.version
                if (after := server.get(row.url)) and Series(after.data).was_changed_by(context.key)
                else ""
            )
        server.delete(stored)
        return None


@tool(
    repeatable=True,
    rare=True,
    timeout=SECONDS,
    describe=_describe_change,
    reach=_reach_of_changing,
    words=lambda whole_series, start: (
        t("Move a series of events to {start}", start=start)
        if whole_series
        else t("Move an event to {start}", start=start)
    ),
)
def calendar_move(
    context: ToolContext, id: str, start: str, end: str = "", whole_series: bool = False
) -> Result:
    """Move an event to another time. Of a series, only this occurrence, unless whole_series.

    Args:
        end: By default, it keeps its length.
    """
    row = _event(context.agent, id)
    first, last = _new_times(row, start, end)
    is_whole = bool(whole_series and row.occurrence)

    def edit(series: "Series") -> None:
        if is_whole:
            series.move_all(row.occurrence, first, last, context.key)
        else:
            series.move(row.occurrence, first, last, context.key)

    if (version := _change(context, row, edit)) is None:
        raise ToolError("Nothing was moved: that event has been deleted.")

    def keep_ids_good() -> None:
        seen.follow_own_change(row, version)
        row.change(version=version, start=as_iso(first), end=as_iso(last))

    words = (
        "The series is moved. List it again for its ids. This one is" if is_whole else "Moved to"
    )
    return Result(
        f"{words} {span_in_words(first, last)}.", write=None if is_whole else keep_ids_good
    )


@tool(
    repeatable=True,
    rare=True,
    timeout=SECONDS,
    describe=_describe_change,
    reach=_reach_of_changing,
    words=lambda whole_series: (
        t("Cancel a series of events") if whole_series else t("Cancel an event")
    ),
)
def calendar_cancel(context: ToolContext, id: str, whole_series: bool = False) -> Result:
    """Take an event off the calendar. Of a series, only this occurrence, unless whole_series."""
    row = _event(context.agent, id)
    is_one = bool(row.occurrence and not whole_series)
    version = _change(
        context,
        row,
        (lambda series: series.cancel(row.occurrence, context.key)) if is_one else None,
    )
    if version is None:
        return Result("It is off the calendar.")
    keep_ids_good = partial(seen.follow_own_change, row, version)
    return Result("It is off the calendar. The rest of its series stays.", write=keep_ids_good)
