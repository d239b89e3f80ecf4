import json
import sqlite3
from contextlib import closing

import pytest

from crew.base.errors import ConfigError, StorageUnavailable
from crew.db import upgrading
from crew.db.connection import database
from crew.db.migrations import MIGRATIONS
from crew.db.migrations.operations import add_checks, rebuild, run_script
from crew.db.opening import open_database
from crew.db.tables import Conversation, Run, StandingGrant
from tasks.lock import home_lock
from tests.formats.homes import lay_out


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Opens a database that has a run in it, with one more migration."""
    open_database(path := tmp_path / "crew.db")
    here = Conversation.add(agent="master", title="kept").id
    Run.add(conversation_id=here, agent="a", title="", autonomous=0, approval_ttl=0, max_steps=0)

    def with_migration(migration):
        monkeypatch.setattr(upgrading, "MIGRATIONS", [*MIGRATIONS, migration])
        open_database(path)

    yield with_migration
    database.close()


def test_a_script_may_hold_semicolons_and_triggers(upgrade):
    script = """
        CREATE TABLE a (x); -- a comment;
        CREATE TRIGGER twice AFTER INSERT ON a WHEN new.x != 'again' BEGIN
            INSERT INTO a VALUES ('again');
        END;
        INSERT INTO a VALUES ('one;\ntwo')"""
    upgrade(lambda connection: run_script(connection, script))
    assert database.execute_sql("SELECT x FROM a").fetchall() == [("one;\ntwo",), ("again",)]


def test_a_table_that_others_refer_to_is_rebuilt_with_its_rows_and_indexes(upgrade):
    indexes = database.get_indexes("conversation")
    upgrade(lambda connection: add_checks(connection, "conversation", title="kept other"))
    assert Conversation.load(1).title == "kept" and database.get_indexes("conversation") == indexes
    with pytest.raises(sqlite3.IntegrityError, match="CHECK"):
        Conversation.add(agent="master", title="neither")
    with pytest.raises(sqlite3.IntegrityError, match="FOREIGN KEY"):
        Conversation.remove(1)


def test_a_rebuilt_table_does_not_hand_out_a_deleted_id_again(upgrade):
    StandingGrant.remove(StandingGrant.add(conversation_id=1, tool="a").id)
    upgrade(lambda connection: rebuild(connection, "standing_grant", lambda same: same))
    assert StandingGrant.add(conversation_id=1, tool="b").id == 2


@pytest.mark.parametrize("then", ["OOPS", "DELETE FROM conversation"], ids=["error", "orphans"])
def test_an_upgrade_that_goes_wrong_changes_nothing_and_keeps_the_copy(upgrade, then, tmp_path):
    with pytest.raises(ConfigError, match="left it as it is"):
        upgrade(lambda connection: run_script(connection, f"CREATE TABLE a (x); {then}"))
    assert (database.pragma("user_version"), database.table_exists("a")) == (len(MIGRATIONS), False)
    copy = tmp_path / "crew.db-before-upgrade"
    with closing(sqlite3.connect(copy)) as old:
        assert old.execute("SELECT title FROM conversation").fetchall() == [("kept",)]
    assert copy.stat().st_mode & 0o077 == 0
    upgrade(lambda connection: None)
    assert Conversation.load(1).title == "kept" and not copy.exists()


def test_a_full_disk_is_named_as_the_cause(upgrade):
    def fill(connection):
        connection.execute("PRAGMA max_page_count = 1")
        connection.execute("CREATE TABLE big AS SELECT zeroblob(10000000)")

    with pytest.raises(StorageUnavailable, match="Free some disk space"):
        upgrade(fill)
    assert database.pragma("user_version") == len(MIGRATIONS)


def test_a_home_is_not_upgraded_under_an_older_server(crew, home):
    lay_out("1", home)
    assert home_lock.acquire("serve")
    try:
        (home / "lock").write_text(json.dumps({"pid": 7, "command": "serve"}))  # As format 1 did.
        assert "older release of Crew (`crew serve`, pid 7)" in crew.cli("runs", expect=2).stderr
        assert crew.sql("PRAGMA user_version") == [(1,)]
    finally:
        home_lock.release()
    assert len(crew.cli_json("runs")["runs"]) == 8


def test_processes_that_start_together_upgrade_it_once(crew):
    lay_out("1", crew.home)
    started = [crew.fork("runs") for _ in range(4)]
    assert [(process.wait(90), err.read_text()) for process, _, err in started] == [(0, "")] * 4


@pytest.mark.parametrize(
    ("origin", "at", "held"),
    [
        ("owner", "2027-01-05 09:00:00+01:00", "2027-01-05 08:00:00"),
        ("file", "2027-01-05 09:00", "2027-01-05 08:00:00"),
        ("file", "tomorrow 9am", "2027-01-02 08:00:00"),
        ("file", "2020-01-01 09:00", None),  # It had passed when it was first read.
    ],
)
def test_a_paused_reminder_keeps_its_time(tmp_path, origin, at, held):
    lay_out("1", tmp_path)
    with closing(sqlite3.connect(tmp_path / "crew.db")) as old, old:
        old.execute(
            """UPDATE schedule SET origin = ?, spec = json_set(spec, '$.at', ?, '$.cron', NULL),
            zone = 'Europe/Berlin', paused = 1, next_at = NULL, step_id = NULL""",
            [origin, at],
        )
        old.execute("UPDATE step SET created_at = strftime('%s', '2027-01-01 12:00')")
    open_database(tmp_path / "crew.db")
    found = database.execute_sql("SELECT datetime(held_at, 'unixepoch') FROM schedule").fetchall()
    database.close()
    assert found == [(held,)]
