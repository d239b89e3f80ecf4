"""While an agent is gone, its schedules are shelved: they neither fire nor fail, and lose nothing.

A mark in the agent's folder names their shelf. So they come back with that folder, however it is
moved, and a new agent of the same name does not get them.
"""

import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path

from crew import schedules
from crew.base.files import read_text, write_file
from crew.base.home import home
from crew.base.secrets import redact
from crew.db.connection import after_commit, transaction
from crew.schedules.tables import Schedule
from crew.text import excerpt
from workflows.schedules import timers

DESCRIBED_CHARS = 300


def describe(agent_id: str) -> list[str]:
    """A line for each schedule that is still to come, with its time and its text."""
    lines = []
    for schedule in (each for each in schedules.current(agent_id) if each.is_live):
        spec = schedules.spec_of(schedule)
        named = f"{spec.id} · " if spec.id else ""
        text = excerpt(redact(spec.task), DESCRIBED_CHARS)
        lines.append(f"{named}{schedules.time_in_words(schedule)}: {text}")
    return lines


def shelve(agent_id: str) -> None:
    """Inside the commit that then moves the agent's folder away."""
    if own := schedules.current(agent_id):
        shelf = secrets.token_hex(12)
        write_file(mark_of(agent_id), shelf.encode())
        for schedule in own:
            put_on(shelf, schedule)


def put_on(shelf: str, schedule: Schedule) -> None:
    schedule.change(deleted=True, shelf=shelf)
    timers.hold(schedule)


def bring_back(agent_id: str) -> None:
    """Once the folder is among the agents again, under whatever name."""
    with transaction():
        for change in returns_to(agent_id):
            change()


def returns_to(agent_id: str) -> list[Callable[[], object]]:
    """Those of a folder that was taken away by hand are on a shelf of the agent's own name."""
    shelves = [agent_id, read_text(mark_of(agent_id))]
    shelved = Schedule.select().where(Schedule.shelf.in_(shelves))
    return [partial(_take_down, schedule, agent_id) for schedule in shelved]


def mark_of(agent_id: str) -> Path:
    return home.agents / agent_id / ".shelf"


def _take_down(schedule: Schedule, agent_id: str) -> None:
    schedule.change(agent=agent_id, deleted=False, shelf=None)
    if not schedule.paused:
        timers.release(schedule)
    after_commit(partial(mark_of(agent_id).unlink, missing_ok=True))
