"""Kills an upgrade before each of its statements: a sample, or all under `make crash-test`."""

import itertools
import json
import shutil

from tests.crashes.test_sweep import IS_WHOLE
from tests.formats.homes import lay_out


def contents(crew):
    tables = crew.sql("SELECT name, sql FROM sqlite_master WHERE type = 'table' ORDER BY name")
    rows = [(sql, crew.sql(f"SELECT * FROM '{name}'")) for name, sql in tables]
    return crew.sql("PRAGMA user_version"), rows


def test_a_kill_at_any_moment_leaves_the_old_home_or_the_new_one(crew, tmp_path):
    lay_out("1-waits", crew.home)
    database, copy = crew.home / "crew.db", crew.home / "crew.db-before-upgrade"
    old, original = contents(crew), shutil.copy(database, tmp_path)
    crew.cli("runs")
    new, left, had_copy = contents(crew), [], False
    assert new != old

    def is_killed_at(number):
        nonlocal had_copy
        shutil.copy(original, database)
        crew.env["CREW_TEST_FAULTS"] = json.dumps({"statement": number})
        ending = crew.fork("runs")[0].wait(90)
        del crew.env["CREW_TEST_FAULTS"]
        had_copy = had_copy or copy.exists()
        left.append([old, new].index(contents(crew)))
        crew.cli("runs")
        assert contents(crew) == new and not list(crew.home.glob(f"{copy.name}*"))
        return ending == -9

    stride = 1 if IS_WHOLE else 32
    beyond = next(number for number in itertools.count(1, stride) if not is_killed_at(number))
    # Its very last statement comes after the commit.
    next(number for number in range(beyond - 1, 0, -1) if is_killed_at(number))
    assert had_copy and (left[0], left[-1]) == (0, 1) and beyond > 100
