"""Kills the real server just before and just after each commit and outside effect of a scenario.

`make test` tries a seeded sample of the points, and `make crash-test` all of them.
"""

import fcntl
import os
import random

import pytest

from tests.crashes.scenario import Scenario

IS_WHOLE = os.environ.get("CREW_CRASH_POINTS") == "all"
SHARES = 12 if IS_WHOLE else 4
SAMPLE, SEED = 16, int(os.environ.get("CREW_CRASH_SEED", "10"))
KINDS = {
    *("telegram_update", "answer_press", "deliver", "model_call", "tool_call", "approval_wait"),
    *("denial", "delegate", "job_result", "sleep", "hook_before", "hook_after", "remind"),
    *("schedule_fire", "schedule_result", "flow_start", "flow_role", "flow_check", "flow_save"),
    "flow_publish",
}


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
    assert {point.split()[1] for point in points if point.startswith("commit")} >= KINDS


@pytest.mark.parametrize("share", range(SHARES))
def test_a_kill_at_any_point_keeps_the_promises(points, share, tmp_path):
    moments = [[side, point] for point in points for side in ("before", "after")]
    chosen = moments if IS_WHOLE else random.Random(SEED).sample(moments, SAMPLE)
    missed = []
    for number, moment in enumerate(chosen[share::SHARES]):
        try:
            missed += [] if played(tmp_path / str(number), die=moment).kills else [" ".join(moment)]
        except AssertionError as error:
            error.add_note(f"The server was killed {' '.join(moment)}.")
            raise
    # How many claims and polls there are depends on timing, so the last of them may not come.
    print(f"Of {len(moments)} moments, {number + 1} tried. Not reached: {missed}")
    assert len(missed) <= max(2, number // 5)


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
