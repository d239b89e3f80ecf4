"""Schedules as people say them."""

from datetime import datetime

import pytest

from crew import schedules
from crew.base.errors import BadInput
from crew.base.translation import in_language
from crew.config.settings import local_time
from crew.text.recurrence import read_rule, rule_in_words
from tests.support.crew import until
from tests.support.tools import result_of, start_call

LAST_WORKDAY = "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"
FORTNIGHTLY = "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;COUNT=3"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (FORTNIGHTLY, "Every other Tuesday at 09:00, 3 times"),
        (LAST_WORKDAY, "Every month on the last working day at 09:00"),
        ("rrule: freq=daily; until=2027-06-01;", "Every day at 09:00, until 2027-06-01"),
        ("FREQ=WEEKLY;INTERVAL=3", "Every 3 weeks on Tuesday at 09:00"),
        ("FREQ=WEEKLY;BYDAY=MO,TH;BYHOUR=8,17", "Every Monday, Thursday at 08:00, 17:00"),
        ("FREQ=MONTHLY;BYDAY=2TU", "Every month on the second Tuesday at 09:00"),
        ("FREQ=MONTHLY;BYMONTHDAY=1,-1", "Every month on day 1, the last day at 09:00"),
        ("FREQ=YEARLY", "Every year on day 5 in January at 09:00"),
        ("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "Every working day at 09:00"),
        (
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TU,WE,TH,FR",
            "Every other week on each working day at 09:00",
        ),
        ("FREQ=MONTHLY;BYDAY=TU", "Every month on each Tuesday at 09:00"),
        ("FREQ=YEARLY;BYMONTHDAY=15", "Every year on day 15 of each month at 09:00"),
        ("FREQ=DAILY;UNTIL=20270305T003000Z", "Every day at 09:00, until 2027-03-05 00:30"),
        ("FREQ=HOURLY;INTERVAL=6", "Every 6 hours from 09:00"),
    ],
)
def test_a_rule_in_words(rule, words):
    assert rule_in_words(read_rule(rule), datetime(2027, 1, 5, 9)) == words


def test_a_rule_in_vietnamese():
    with in_language("vi"):
        words = rule_in_words(LAST_WORKDAY, datetime(2027, 1, 5, 9))
    assert words == "Mỗi tháng vào ngày làm việc cuối cùng lúc 09:00"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"rrule": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"}, "never comes"),
        ({"rrule": "FREQ=DAILY;UNTIL=20200101"}, "no time left"),
        ({"rrule": "FREQ=DAILY;UNTIL=20270231"}, "a day that exists"),
        ({"rrule": "FREQ=SECONDLY"}, "use every"),
        ({"rrule": "FREQ=DAILY;INTERVAL=0"}, "no part of a rule"),
        ({"rrule": "every other tuesday"}, "not in words"),
        ({"rrule": "FREQ=WEEKLY;BYDAY=1TU"}, "monthly or yearly"),
        ({"rrule": "FREQ=MONTHLY;BYDAY=MO,1FR"}, "or none of them"),
        ({"rrule": LAST_WORKDAY + ";BYHOUR=9,17"}, "one time of day"),
        ({"rrule": "FREQ=DAILY", "at": ""}, "goes with at"),
    ],
)
def test_a_rule_that_will_not_do_says_why(home, given, words):
    with pytest.raises(BadInput, match=words):
        schedules.new_spec({"message": "x", "at": "2027-01-05 09:00"} | given)


def test_rules_keep_their_hour_through_a_change_of_the_clocks_and_end(world):
    start = "at: 2027-03-15 09:00\n    rrule: "
    world.begin(
        "2027-03-01 00:00",
        start + FORTNIGHTLY,
        start + LAST_WORKDAY,
        f"{start}FREQ=WEEKLY;UNTIL=20270329",
    )
    for day in ("03-15", "03-22", "03-23", "03-29", "03-31", "04-06", "04-20", "04-30"):
        world.jump(f"2027-{day} 09:00")
    assert [[each[:13].strip() for each in world.ran(f"job{n}")] for n in range(3)] == [
        ["16 09:00 CET", "30 09:00 CEST", "13 09:00 CEST"],
        ["31 09:00 CEST", "30 09:00 CEST"],
        ["15 09:00 CET", "22 09:00 CET", "29 09:00 CEST"],
    ]
    assert schedules.find("job0").next_at is None and world.next_time("job1") == "2027-05-31 09:00"


DAILY = {"at": "2027-02-28 09:00:00", "rrule": "FREQ=DAILY;COUNT=5"}
ONCE = {"at": "2027-03-10 09:00"}


@pytest.mark.parametrize(
    ("before", "change", "words", "first"),
    [
        ({"cron": "0 7 * * *"}, {"at": "8:30pm"}, "At 20:30 every day", "03-01 20:30"),
        (ONCE, {"at": "3pm"}, "Once", "03-10 15:00"),
        (ONCE, {"at": "12 March 2027"}, "Once", "03-12 09:00"),
        (ONCE, {"at": "in 2h"}, "Once", "03-01 14:00"),
        (ONCE, {"rrule": "FREQ=WEEKLY"}, "Every Wednesday at 09:00", "03-10 09:00"),
        ({"at": "2027-02-01 09:00"}, {"at": "3pm"}, "Once", "03-01 15:00"),
        (DAILY, {"at": "7pm"}, "Every day at 19:00, 3 times", "03-02 19:00"),
        (DAILY, DAILY | {"at": "7pm"}, "Every day at 19:00, 3 times", "03-02 19:00"),
        (DAILY, {"at": "2027-03-04"}, "Every day at 09:00, 3 times", "03-04 09:00"),
        (DAILY, {"rrule": "FREQ=DAILY;COUNT=2"}, "Every day at 09:00, 2 times", "03-02 09:00"),
        (DAILY, {"rrule": "none"}, "Once", "03-02 09:00"),
        (DAILY, {"every": "2h"}, "Every 2h", "03-01 14:00"),
        (
            DAILY | {"rrule": "FREQ=DAILY;BYHOUR=9"},
            {"at": "7pm"},
            "Every day at 19:00",
            "03-02 19:00",
        ),
        # An hour that the clocks skip on that day.
        (DAILY, {"at": "2027-03-28 02:30"}, "Every day at 02:30, 3 times", "03-28 03:30"),
    ],
)
def test_a_change_keeps_what_it_does_not_name(world, before, change, words, first):
    world.now = world.moment("2027-03-01 12:00")
    spec = schedules.changed_spec(schedules.read_spec({"message": "x"} | before), change)
    assert schedules.in_words(spec) == words
    assert local_time(schedules.coming_times(spec)[0]) == f"2027-{first}"


def test_a_time_of_day_does_not_end_an_interval(home):
    with pytest.raises(BadInput, match="no one time of day"):
        schedules.changed_spec(schedules.read_spec({"message": "x", "every": "2h"}), {"at": "8am"})


def test_one_call_changes_a_schedule_and_asks_as_making_it_does(server):
    def now():
        [only] = server.get("schedules")["schedules"]
        return only["meaning"], only["next_at"] and only["next_at"][:10], only["task"]

    server.configure(timezone="UTC")
    made = result_of(
        server,
        "schedule_create",
        message="Bins",
        at="2037-01-06 09:00",
        rrule=FORTNIGHTLY,
        id="bins",
    )
    assert "Every other Tuesday at 09:00, 3 times" in made
    result_of(server, "schedule_update", id="bins", at="7pm")
    assert now() == ("Every other Tuesday at 19:00, 3 times", "2037-01-06", "Bins")
    result_of(server, "schedule_update", id="j1", paused=True)
    result_of(server, "schedule_update", id="j1", message="Glass", paused=False)
    assert now() == ("Every other Tuesday at 19:00, 3 times", "2037-01-06", "Glass")
    assert "Every other Tuesday" in server.request("GET", "/jobs").text
    run_id = start_call(server, "schedule_update", id="j1", prompt="Tidy up", rrule=LAST_WORKDAY)
    [request] = server.approvals()
    assert (
        "“Glass”. Every month on the last working day at 19:00. Next: 2037-01-30" in request["why"]
    )
    server.decide(request)
    server.wait(run_id)
    assert now()[1:] == ("2037-01-30", "Tidy up")
    start_call(server, "schedule_update", id="j1", every="1m", paused=True)
    assert "It pauses “Tidy up”. It changes “Tidy up”. Every 1m" in server.approvals()[0]["why"]
    assert "Give what is to change" in result_of(server, "schedule_update", id="j1")


def test_the_master_lists_every_agents_schedules_but_not_a_private_ones_text(server):
    job = [{"id": "own", "every": "1d", "prompt": "Their words"}]
    server.agent("open", schedules=job)
    server.agent("closed", schedules=job, private=True)
    until(lambda: len(server.get("schedules")["schedules"]) == 2)
    seen = result_of(server, "schedule_list")
    assert (
        seen.count("Their words") == 1
        and "(of open)" in seen
        and "closed, which is private" in seen
    )
    assert "closed" not in result_of(server, "schedule_list", agent="open")
    assert "agent.yaml" in result_of(server, "schedule_update", agent="open", id="own", every="2d")
