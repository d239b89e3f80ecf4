"""The real queue in this process, with a clock that the test sets."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from peewee import fn

from crew import schedules
from crew.base import clock
from crew.base.errors import BadInput
from crew.config.settings import local_time
from crew.db.connection import database
from crew.db.opening import open_database
from crew.db.tables import Message
from crew.schedules.tables import Occurrence
from crew.text import timing
from tasks import control
from tasks.table import UNFINISHED, Step
from tests.support.crew import until
from workflows.schedules import firing, following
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


@pytest.mark.parametrize(
    ("start", "end", "at_night", "at_nine"),
    [
        (
            "2026-10-24 00:00",
            "2026-10-26 10:00",
            ["24 02:30 CEST", "25 02:30 CEST", "26 02:30 CET"],
            ["24 09:00 CEST", "25 09:00 CET", "26 09:00 CET"],
        ),
        (
            "2027-03-27 00:00",
            "2027-03-29 10:00",
            ["27 02:30 CET", "28 03:00 CEST", "29 02:30 CEST"],
            ["27 09:00 CET", "28 09:00 CEST", "29 09:00 CEST"],
        ),
    ],
)
def test_both_daylight_saving_nights(world, start, end, at_night, at_nine):
    world.begin(start, "cron: 30 2 * * *", "cron: 0 9 * * *")
    world.stay_awake(end)
    assert (world.ran("job0"), world.ran("job1")) == (at_night, at_nine)


def test_a_morning_down_gives_one_late_run_of_each(world):
    world.begin("2027-01-05 07:54", "cron: 0 8 * * *", "cron: */5 * * * *", "every: 5m")
    world.jump("2027-01-05 09:30:30")
    assert [world.ran(f"job{n}") for n in range(3)] == [
        *(["05 08:00 CET ran late"], ["05 07:55 CET ran late"], ["05 07:59 CET ran late"])
    ]
    assert [world.next_time(f"job{n}")[-8:] for n in range(3)] == [
        "06 08:00",
        "05 09:35",
        "05 09:34",
    ]
    assert Message.get_or_none(role="posted", text="ping (late: due 2027-01-05 08:00)")


def test_a_week_down(world):
    world.begin(
        "2027-01-05 07:00", "cron: @daily", "at: 2027-01-07 09:00", "every: 1h\n    missed: skip"
    )
    world.jump("2027-01-12 07:30")
    assert [world.ran(f"job{n}") for n in range(3)] == [
        *(["06 00:00 CET ran late"], ["07 09:00 CET ran late"], ["05 08:00 CET missed"])
    ]
    assert Message.filter(role="posted").count() == 2
    world.jump("2027-01-12 08:00")
    assert world.ran("job2")[1:] == ["12 08:00 CET"]


def test_a_clock_set_back_repeats_nothing_even_after_an_edit(world):
    world.begin("2027-01-05 07:00", "cron: 0 8 * * *")
    world.jump("2027-01-05 08:00")
    world.jump("2027-01-05 07:00")
    world.schedule("cron: 0 8 * * 1-5")
    world.stay_awake("2027-01-05 10:00")
    assert (world.ran("job0"), world.next_time("job0")) == (["05 08:00 CET"], "2027-01-06 08:00")


def test_spellings_a_time_that_has_passed_a_pause_and_a_new_zone(world):
    world.begin(
        "2027-01-05 10:00", "cron: 0 9 * * 7", "at: 9:30", "at: 2027-02-01", "at: 2020-01-01 09:00"
    )
    assert [world.next_time(f"job{n}") for n in range(3)] == [
        "2027-01-10 09:00",
        "2027-01-06 09:30",
        "2027-02-01 00:00",
    ]
    assert schedules.find("job3").next_at is None
    firing.act("job0", "pause")
    world.jump("2027-01-11 10:00")
    firing.act("job0", "resume")
    firing.act("job1", "pause")
    assert firing.act("job1", "resume").next_at is None
    assert (world.ran("job0"), world.next_time("job0")) == ([], "2027-01-17 09:00")
    (world.home / "config.yaml").write_text("timezone: Asia/Ho_Chi_Minh")
    following.follow_files()
    assert schedules.find("job0").next_at == world.moment("2027-01-17 03:00")


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"at": "2020-01-01 09:00"}, "has passed. Give a later one, such as 2027-01-05 11:00"),
        ({"at": "tomorrow"}, "such as 2027-01-05 09:00"),
        ({"cron": "0 0 30 2 *"}, 'never comes (bad day-of-month). An example is "0 7'),
        ({"every": "0"}, "such as 30m"),
        ({"every": "1M"}, "minutes or months"),
        ({"every": "1h", "id": "j2"}, "Crew's own"),
        ({"every": "0s"}, "such as 30m"),
        ({"every": "1h", "cron": "@daily"}, "exactly one of"),
    ],
)
def test_a_bad_time_is_refused_with_its_cause_and_an_example(world, given, told):
    world.begin("2027-01-05 10:00")
    with pytest.raises(BadInput) as error:
        schedules.new_spec(given | {"message": "ping"})
    assert told in str(error.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("9am", "2027-03-28 09:00"),
        ("12 AM", "2027-03-28 00:00"),
        ("11:30pm", "2027-03-27 23:30"),
        ("Tomorrow at 12pm", "2027-03-28 12:00"),
        ("today 7:05", "2027-03-27 07:05"),
        ("2027-05-01 3pm", "2027-05-01 15:00"),
    ],
)
def test_times_as_people_type_them(typed, meant):
    zone = ZoneInfo("Europe/Berlin")
    now = datetime(2027, 3, 27, 23, tzinfo=zone).timestamp()
    assert timing.local(timing.moment_in(typed, zone, now), zone) == meant
