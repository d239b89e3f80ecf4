import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crew.db.migrations import MIGRATIONS
from tests.formats.record import teach


@pytest.mark.parametrize("number", range(1, len(MIGRATIONS) + 1))
def test_a_home_of_each_format_opens_and_finishes_its_parked_turns(crew, model, number):
    recorded = Path(__file__).with_name(str(number))
    shutil.copytree(recorded, crew.home, dirs_exist_ok=True)
    with closing(sqlite3.connect(crew.home / "crew.db", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = wal")
        script = (recorded / "crew.sql").read_text().replace("{home}", str(crew.home))
        database.executescript(f"BEGIN; {script} COMMIT;")
    teach(model)
    for asking in crew.start().approvals(3):
        crew.decide(asking, answer="Blue" if asking["kind"] == "question" else None)
    [asleep] = (step for step in crew.run("r6")["steps"] if step["kind"] == "sleep")
    crew.request("POST", f"/api/steps/{asleep['id']}/retry")  # Its time may have come by itself.
    replies = [crew.wait(f"r{run}")["reply"] for run in range(1, 9)]
    assert replies[:3] == ["Kept.", "Wrote 7 characters to a.", "Hello."]
    assert replies[3].startswith("21 master is done") and replies[3].endswith("answered: Blue")
    assert (replies[5], replies[7]) == ("Awake.", "Hello.")
    assert "A retry waits as a row. [source-1]" in crew.file("b.md").read_text()
    assert "A plan" in crew.request("GET", "/chats/c1").text
    assert crew.get("memory/search", q="keep")["hits"] and crew.get("schedules")["schedules"]
