"""What an occurrence tells the owner, and what it leaves behind."""

import pytest

from crew.db.connection import transaction
from crew.db.tables import Run, Spend
from crew.text.silence import is_silent, without_marker
from tasks.table import UNFINISHED, Step
from tests.support.crew import until
from tests.support.model import say, tries
from workflows.schedules import firing, following, pruning
from workflows.schedules.costs import by_schedule
from workflows.server.pruning import prune

REPORT = " ".join(f"Invoice {n} is overdue by a week." for n in range(8))


def occur(name, times=1):
    following.follow_files()
    for _ in range(times):
        firing.act(name, "run")
        until(lambda: not Step.get_or_none(UNFINISHED, Step.run_id.is_null(False)))


@pytest.mark.parametrize(
    ("answer", "silent", "shown"),
    [
        ("**NO_REPLY**.", True, ""),
        ("NO_REPLY 👍", True, ""),
        ("Nothing new today. NO_REPLY", True, "Nothing new today."),
        ("Checked\n`NO_REPLY`\n", True, "Checked"),
        ("All quiet (NO\\_REPLY)", False, "All quiet"),
        ("NO_REPLY\n\nWait: it fell to 8.", False, "Wait: it fell to 8."),
        ("Mail from NO_REPLY@bank.example", False, "Mail from NO_REPLY@bank.example"),
        ("Set MAIL_NO_REPLY", False, "Set MAIL_NO_REPLY"),
        ("Overdue, 900 EUR. Sender: NO_REPLY", False, "Overdue, 900 EUR. Sender: NO_REPLY"),
        ("db1: DOWN\ndb2: NO_REPLY", False, "db1: DOWN\ndb2: NO_REPLY"),
        ("ping,db,NO_REPLY", False, "ping,db,NO_REPLY"),
        ("| db2 | NO_REPLY |", False, "| db2 | NO_REPLY |"),
        ("Nothing new today: NO_REPLY", False, "Nothing new today:"),
        ("db1 is down.\ndb2 is up. NO_REPLY", False, "db1 is down.\ndb2 is up."),
        (f"{REPORT} NO_REPLY", False, REPORT),
        (f"{REPORT}\nNO_REPLY", True, REPORT),
    ],
)
def test_the_marker_is_told_from_words_that_only_look_like_it(answer, silent, shown):
    assert (is_silent(answer), without_marker(answer)) == (silent, shown)


def test_the_marker_is_stored_nowhere_and_the_model_is_told_the_language(crew, model, running):
    crew.configure(language="vi")
    crew.agent("master", schedules=[{"id": "watch", "every": "1d", "prompt": "look"}])
    answers = "Nothing new today. NO_REPLY", "NO_REPLY", "NO_REPLY\nWait, it fell."
    model.script("look", tries(*map(say, answers)))
    with running():
        occur("watch", 3)
    assert crew.sql("SELECT text FROM message WHERE role = 'posted'") == [
        ("**watch**\n\nWait, it fell.",)
    ]
    assert "NO_REPLY" not in str(crew.sql("SELECT * FROM message") + crew.sql("SELECT * FROM run"))
    system, asked = (message["content"] for message in model.requests[0]["messages"])
    assert "NO_REPLY" in system and "Vietnamese" in asked


def test_a_script_is_silenced_only_by_a_last_line_and_its_data_stays_as_printed(crew, running):
    alerts = ["db1: DOWN since 03:00\ndb2: NO_REPLY", "Pinged db2. NO_REPLY", "NO_REPLY\ndb2"]
    scripts = [f"print({text!r})" for text in (*alerts, "All up\nNO_REPLY")]
    jobs = [{"id": f"s{n}", "every": "1d", "script": each} for n, each in enumerate(scripts)]
    crew.agent("master", schedules=jobs)
    with running():
        for job in jobs:
            occur(job["id"])
    posted = crew.sql("SELECT text FROM message WHERE role = 'posted' ORDER BY id")
    assert posted == [(f"s{n}\n\n{text}",) for n, text in enumerate(alerts)]
    assert crew.sql("SELECT reply FROM run ORDER BY id")[-1] == ("All up",)


def test_a_silent_script_keeps_no_bulk_and_its_occurrences_are_pruned_whole(
    crew, running, monkeypatch
):
    monkeypatch.setattr(pruning, "LATEST_KEPT", 2)
    crew.put("big.txt", "a line of text\n" * 130_000)
    script = """
size = len(tools.workspace_read(path="big.txt"))
if load("size") != size:
    print(size > 500_000)
store("size", size)
"""
    crew.agent("master", schedules=[{"id": "watch", "every": "1d", "script": script}])
    with running():
        occur("watch", 5)
        assert crew.sql("SELECT 1 FROM output UNION SELECT 1 FROM snapshot") == []
        assert crew.sql("SELECT max(length(result)) FROM call") == [(1000,)]
        prune()
    for table in ("occurrence", "call", "step", "message", "inbox"):
        kept = crew.sql(f"SELECT DISTINCT run_id FROM {table} WHERE run_id ORDER BY 1")
        assert kept == [(1,), (4,), (5,)], table
    assert crew.sql("SELECT count(*) FROM conversation WHERE series IS NOT NULL") == [(3,)]
    assert crew.sql("SELECT text FROM message WHERE role = 'posted'") == [("watch\n\nTrue",)]


def test_a_silent_job_that_cost_money_stays_while_the_costs_page_shows_it(
    crew, model, running, monkeypatch
):
    monkeypatch.setattr(pruning, "LATEST_KEPT", 1)
    crew.agent("master", schedules=[{"id": "watch", "every": "1d", "prompt": "look"}])
    model.script("look", say("NO_REPLY", cost=0.125))
    with running():
        occur("watch", 3)
        prune()
        assert Run.select().count() == 3
        with transaction():
            Run.update(ended_at=Run.ended_at - 89 * 86400).execute()
            Spend.update(created_at=Spend.created_at - 89 * 86400).execute()
        prune()
        [(named, total)] = by_schedule("2000-01-01", 10, 0)
        assert (named, total.cost) == (("watch", 3), 0.375)
        with transaction():
            Spend.update(created_at=Spend.created_at - 3 * 86400).execute()
        prune()
    assert crew.sql("SELECT id FROM run") == [(3,)]
    assert crew.sql("SELECT run_id, cost FROM spend ORDER BY id") == [
        *((None, 0.125), (None, 0.125), (3, 0.125))
    ]


def test_a_schedules_chat_counts_what_its_occurrences_cost(crew, model):
    crew.agent("master", schedules=[{"id": "watch", "every": "1d", "prompt": "look"}])
    model.script("look", say("It fell.", cost=None))
    crew.start().post("schedules/watch/run")
    [(chat,)] = until(lambda: crew.sql("SELECT conversation_id FROM message WHERE role = 'posted'"))
    assert "spent: unknown" in crew.request("GET", f"/chats/c{chat}").text
