"""Kills the real server just before and just after each commit and outside effect of a scenario.

`make test` tries a seeded sample of the points, and `make crash-test` all of them.
"""

import fcntl
import os
import random

import pytest

import workflows  # noqa: F401
from tasks.broker import UNKNOWN_KIND, huey
from tests.crashes.scenario import Scenario

IS_WHOLE = os.environ.get("CREW_CRASH_POINTS") == "all"
SHARES = 12 if IS_WHOLE else 4
SAMPLE, SEED = 16, int(os.environ.get("CREW_CRASH_SEED", "10"))
# How many of these there are depends on timing, so the last few may not come in another play.
VARYING = (
    "claim",
    "commands",
    "telegram",
    "deliver",
    "telegram.edit",
    "telegram.send",
    "tool_call",
)


def played(folder, **faults):
    folder.mkdir()
    with Scenario(folder) as scenario:
        scenario.play(**faults).check()
        return scenario


@pytest.fixture(scope="module")
def points(tmp_path_factory):
    """Counted once and shared, so that the workers divide one list between them."""
    shared = tmp_path_factory.getbasetemp()
    listed = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "crash-points"
    with listed.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not listed.read_text():
            print(
                *sorted(played(tmp_path_factory.mktemp("count") / "run").points),
                sep="\n",
                file=file,
            )
    return listed.read_text().splitlines()


def test_the_scenario_has_every_kind_of_step(points):
    seen = {point.split()[1] for point in points if point.startswith("commit")}
    assert set(huey._registry._registry) - seen == {UNKNOWN_KIND}


@pytest.mark.parametrize("share", range(SHARES))
def test_a_kill_at_any_point_keeps_the_promises(points, share, tmp_path):
    moments = [[side, point] for point in points for side in ("before", "after")]
    # By each moment's own lot, because the list varies a little from run to run.
    by_lot = sorted(moments, key=lambda moment: random.Random(f"{SEED} {moment}").random())
    chosen = by_lot if IS_WHOLE else by_lot[:SAMPLE]
    mine, missed = chosen[share::SHARES], []
    for number, (side, point) in enumerate(mine):
        plays = (played(tmp_path / f"{number}-{again}", die=[side, point]) for again in range(3))
        try:
            missed += [] if any(play.kills for play in plays) else [point]
        except AssertionError as error:
            error.add_note(f"The server was killed {side} {point}.")
            raise
    print(f"Of {len(moments)} moments, {len(mine)} tried. Not reached in three plays: {missed}")
    assert all(point.split()[1] in VARYING for point in missed) and len(missed) < len(mine) / 1.5


@pytest.mark.parametrize(
    ("faults", "finding"),
    [
        ({"sabotage": "claim check"}, "A late result replaced"),
        ({"sabotage": "cut check", "die": ["after", "effect pay 1"]}, "'approved': 2"),
    ],
    ids=["claim check", "cut check"],
)
def test_the_sweep_fails_when_a_check_is_broken_on_purpose(tmp_path, faults, finding):
    with pytest.raises(AssertionError, match=finding):
        played(tmp_path / "run", **faults)
