from collections.abc import Iterator
from contextlib import contextmanager

from crew import schedules
from crew.base.errors import CrewError
from crew.schedules.tables import Schedule
from workflows.schedules import registry
from workflows.schedules.views import queued_count
from workflows.seams import Feature, engine
from workflows.triggers import events, folders, mailboxes, tools


def _faults() -> dict[int, str | None]:
    """By schedule: what was wrong at the last tick."""
    return {}


def _tick() -> None:
    listening = []
    for schedule in (each for each in events.triggered() if not each.paused):
        fault = registry.trigger_fault(schedules.spec_of(schedule)) or _look(schedule)
        _report_if_news(schedule, fault)
        listening += [schedule] if schedule.spec.get("mail") and not fault else []
        events.start_next(schedule.id)
    mailboxes.listen_for(listening)


def _look(schedule: Schedule) -> str | None:
    """At its folder, if it watches one. Returns what is wrong."""
    try:
        if schedule.spec.get("watch"):
            folders.look(schedule)
    except (CrewError, OSError) as error:
        return str(error)
    return None


def _report_if_news(schedule: Schedule, fault: str | None) -> None:
    """Its problem may also be one that its queue or its mail server has, and that must stay."""
    known = engine().state(_faults)
    if known.get(schedule.id) != fault or (
        schedule.id not in known and not queued_count(schedule.id)
    ):
        events.report(schedule, fault)
    known[schedule.id] = fault


@contextmanager
def _while_serving() -> Iterator[None]:
    try:
        yield
    finally:
        mailboxes.listen_for([])


TRIGGERS = Feature(
    tools=[tools.trigger_create],
    steps=[events.next_event],
    on_end=events.on_end,
    tick=_tick,
    while_serving=_while_serving,
    prune_before=events.prune_before,
)
