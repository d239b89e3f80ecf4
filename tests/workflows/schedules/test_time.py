from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from crew import schedules
from crew.base.errors import BadInput
from crew.db.tables import Message
from crew.schedules.weekly import Weekly
from crew.text import timing
from tasks.table import Step
from workflows.schedules import firing, following, starting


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
        ({"at": "05/01/2028 9:00"}, "could be 5 January or 1 May. Write 2028-01-05 or 2028-05-01"),
        ({"at": "28-01-29"}, "the year could be first or last"),
        ({"at": "Mon 5 Jan 2028"}, "is a Wednesday"),
        ({"at": "30 Feb 2028"}, "such as 2027-01-05 09:00"),
        ({"at": "5 Jan 2130"}, "2130 could be a year or a time. Write 21:30"),
        ({"at": "Jan 5, 0930"}, "0930 could be a year or a time"),
        ({"at": "5 Jan 2028 09:00-10:00"}, "looks like a range"),
        ({"at": "tomorrow 22:00-02:00"}, "looks like a range"),
        ({"at": "2028-01-05 14:00-15:00"}, "looks like a range"),
        ({"at": "2028-01-05 09-10"}, "looks like a range"),
        ({"at": "2028-01-05 09,30"}, "such as 2027-01-05 09:00"),
        ({"at": "05.01"}, "could be a date or a time"),
        ({"at": "13pm"}, "such as 2027-01-05 09:00"),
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
        ("5 Jan 2027 09:00", "2027-01-05 09:00"),
        ("2027/01/05", "2027-01-05 00:00"),
        ("Tuesday, January 5th, 2027 at 9:30 p.m.", "2027-01-05 21:30"),
        ("05-SEPT-2027 9:00:30", "2027-09-05 09:00"),
        ("25.01.2027, 9:00", "2027-01-25 09:00"),
        ("1/25/2027", "2027-01-25 00:00"),
        ("05/05/2027", "2027-05-05 00:00"),
        ("29 Feb 9am", "2028-02-29 09:00"),
        ("2027-1-5 8:00 UTC", "2027-01-05 09:00"),
        ("2027-01-05T15:00:00.5+07:00", "2027-01-05 09:00"),
        ("2027-01-05 09.30", "2027-01-05 09:30"),
        ("9.30pm", "2027-03-28 21:30"),
        ("tomorrow 2130", "2027-03-28 21:30"),
        ("5 Jan 2028 2130", "2028-01-05 21:30"),
        ("5 Jan 2030", "2030-01-05 00:00"),
        ("2027-01-05 09:00-10:00", "2027-01-05 20:00"),
        ("2027-01-05T09-10", "2027-01-05 20:00"),
        ("5 Jan 2027 09:00-05:00", "2027-01-05 15:00"),
        ("5 Jan 2027 09:00 -1000", "2027-01-05 20:00"),
        ("20270105T0900", "2027-01-05 09:00"),
    ],
)
def test_times_as_people_type_them(typed, meant):
    zone = ZoneInfo("Europe/Berlin")
    now = datetime(2027, 3, 27, 23, tzinfo=zone).timestamp()
    assert timing.local(timing.moment_in(typed, zone, now), zone) == meant


@pytest.mark.parametrize(
    ("cron", "days"),
    [
        ("0 7 * * 1-5", "MON TUE WED THU FRI"),
        ("0 7 * * 0,sat", "SAT SUN"),
        ("0 7 * * 7", "SUN"),
        ("0 7 * * *", "MON TUE WED THU FRI SAT SUN"),
        ("0 7 * * FRI#2", None),
        ("0 7 * * 5L", None),
        ("0 7 1 * *", None),
        ("0 7,9 * * *", None),
    ],
)
def test_only_a_cron_line_that_is_days_and_a_time_is_shown_as_that(cron, days):
    weekly = Weekly.in_cron(cron)
    assert (weekly and " ".join(weekly.days)) == days
    assert weekly is None or Weekly.in_cron(weekly.cron) == weekly


def test_schedules_come_back_from_a_clock_that_was_far_ahead(world):
    world.begin("2027-01-05 07:00", "cron: 0 8 * * *", "cron: */5 * * * *", "every: 1h")
    world.jump("2027-02-01 07:00")
    world.jump("2027-02-01 08:00")
    world.schedule("cron: 0 8 * * *", "cron: */5 * * * *", "every: 1h", "at: 2027-01-20 09:00")
    world.jump("2027-01-05 09:01")
    assert [world.next_time(f"job{n}")[5:] for n in range(4)] == [
        *("01-06 08:00", "01-05 09:05", "01-05 10:01", "01-20 09:00")
    ]
    world.jump("2027-01-31 08:00")
    world.jump("2027-02-01 08:00")  # It has an occurrence at this very time already.
    assert world.ran("job0")[-1] == "01 08:00 CET" and len(world.ran("job0")) == 4


@pytest.mark.parametrize("wrong", ["1970-01-01 07:58", "2026-03-01 11:00", "2027-01-02 11:00"])
def test_a_clock_that_is_briefly_in_the_past_moves_no_schedule(world, wrong):
    jobs = "cron: 0 8 * * *", "every: 1w", "at: 2027-01-05 09:30", "cron: 30 9 * * *", "every: 2m"
    world.begin("2027-01-05 07:59", *jobs)
    world.jump("2027-01-05 08:00")
    world.jump(wrong)
    world.jump(world.now + 120)
    before = world.ran("job4")
    world.jump("2027-01-05 08:00:30")
    assert [world.next_time(f"job{n}")[8:] for n in range(5)] == [
        *("06 08:00", "12 07:59", "05 09:30", "05 09:30", "05 08:01")
    ]
    assert world.ran("job4") == before
    world.jump(wrong)
    world.jump("2027-01-05 10:00")
    late = ["05 09:30 CET ran late"]
    assert [world.ran(f"job{n}") for n in range(4)] == [["05 08:00 CET"], [], late, late]


def test_schedules_first_read_before_the_clock_is_set_start_from_the_real_time(world):
    world.begin("1970-01-01 01:01", "cron: 0 8 * * *", "every: 1d", "at: 9am", "at: 2020-01-01")
    world.jump("2027-01-05 07:00")
    assert [world.ran(f"job{n}") for n in range(4)] == [[]] * 4
    assert [world.next_time(f"job{n}")[5:] for n in range(3)] == [
        *("01-05 08:00", "01-06 07:00", "01-05 09:00")
    ]


def test_after_a_setback_frequent_jobs_go_on_and_a_time_of_day_does_not_come_twice(world):
    world.begin("2027-01-05 07:55", "cron: 0 8 * * *", "cron: */5 * * * *", "every: 5m")
    world.jump("2027-01-05 08:00")
    world.jump("2027-01-05 07:59:50")
    assert world.next_time("job1") == "2027-01-05 08:05"
    world.jump("2027-01-05 06:01")
    assert [world.next_time(f"job{n}")[8:] for n in range(3)] == [
        "06 08:00",
        "05 06:05",
        "05 06:06",
    ]


def test_a_timer_that_only_waited_behind_others_is_not_missed(world, monkeypatch):
    world.begin("2027-01-05 07:00", *["cron: 0 8 * * *\n    missed: skip"] * 12)
    start = starting.start

    def slowly(*arguments):
        world.now += 1
        return start(*arguments)

    monkeypatch.setattr(starting, "start", slowly)
    world.jump("2027-01-05 08:00")
    assert [world.ran(f"job{n}") for n in range(12)] == [["05 08:00 CET"]] * 12


def test_a_firing_reads_no_other_schedule_and_leaves_no_timer_behind(world, monkeypatch):
    world.begin("2027-01-05 07:00", "every: 1m", "every: 1d")
    world.jump("2027-01-05 07:01")
    listed, current = [], schedules.current
    monkeypatch.setattr(schedules, "current", lambda *given: listed.append(1) or current(*given))
    for _ in range(3):
        world.jump(world.now + 60)
    assert len(world.ran("job0")) == 4 and not listed
    assert Step.filter(kind="schedule_fire").count() == 2
