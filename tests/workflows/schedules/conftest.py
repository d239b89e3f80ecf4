"""The real queue in this process, with a clock that the test sets."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from peewee import fn

from crew import schedules
from crew.base import clock
from crew.config.settings import local_time
from crew.db.connection import database
from crew.db.opening import open_database
from crew.schedules.tables import Occurrence
from tasks import control
from tasks.table import UNFINISHED, Step
from tests.support.crew import until
from workflows.schedules import following
from workflows.schedules.feature import SCHEDULES
from workflows.server.process import running_steps

BERLIN = ZoneInfo("Europe/Berlin")


class World:
    def __init__(self, home):
        self.home, self.now = home, 0

    def begin(self, start, *lines):
        self.now = self.moment(start)
        self.schedule(*lines)

    def schedule(self, *lines):
        listed = "".join(
            f"  - id: job{n}\n    message: ping\n    {line}\n" for n, line in enumerate(lines)
        )
        (self.home / "agents/master/agent.yaml").write_text(f"schedules:\n{listed}")
        following.follow_files()

    def moment(self, text):
        return datetime.fromisoformat(text).replace(tzinfo=BERLIN).timestamp()

    def jump(self, to):
        self.now = self.moment(to) if isinstance(to, str) else to
        SCHEDULES.tick()
        control.look_now()
        until(lambda: not Step.get_or_none(fn.coalesce(Step.due_at <= self.now, 1), UNFINISHED))

    def stay_awake(self, end):
        while self.now < self.moment(end):
            self.jump(self.now + 1800)

    def ran(self, name):
        found = list(Occurrence.filter(schedule_id=schedules.find(name).id).order_by(Occurrence.id))
        times = (datetime.fromtimestamp(each.due_at, BERLIN) for each in found)
        marks = (
            ""
            if each.outcome == "ran" and not each.late
            else f" {each.outcome}" + " late" * each.late
            for each in found
        )
        return [f"{time:%d %H:%M %Z}{mark}" for time, mark in zip(times, marks, strict=True)]

    def next_time(self, name):
        return local_time(schedules.find(name).next_at)


@pytest.fixture
def world(home, monkeypatch):
    (home / "agents/master").mkdir(parents=True)
    (home / "config.yaml").write_text("timezone: Europe/Berlin\nworkers: 1")
    made = World(home)
    monkeypatch.setattr(clock, "now", lambda: made.now)
    open_database(home / "crew.db")
    with running_steps():
        yield made
    database.close()
