"""Kills the real server just before and just after each commit and outside effect of a scenario.

`make test` tries a seeded sample of the points, and `make crash-test` all of them.
"""

import fcntl
import os
import random

import pytest

from tests.crashes.clients import Clients
from tests.crashes.every_step import EveryStep
from tests.crashes.forgetting import Forgetting
from tests.crashes.planted import Planted
from tests.crashes.providers import Providers
from tests.crashes.recoveries import Recoveries
from tests.crashes.returns import Returns
from tests.crashes.secretary import Secretary
from tests.crashes.undone import Undone
from tests.crashes.workflows import Workflows
from workflows.features import FEATURES

IS_WHOLE = os.environ.get("CREW_CRASH_POINTS") == "all"
SEED = int(os.environ.get("CREW_CRASH_SEED", "10"))
SAMPLES = {
    EveryStep: 12,
    Recoveries: 4,
    Providers: 4,
    Returns: 4,
    Undone: 4,
    Planted: 4,
    Secretary: 4,
    Workflows: 4,
    Forgetting: 4,
    Clients: 4,
}
SHARES = [
    (scenario, share, count)
    for scenario, sample in SAMPLES.items()
    for count in [sample if IS_WHOLE else sample // 4]
    for share in range(count)
]
# How many of these there are depends on timing, so the last few may not come in another play.
VARYING = (
    "claim",
    "commands",
    "telegram",
    "deliver",
    "finish_recording",
    "undo",
    "telegram.edit",
    "telegram.send",
    "tool_call",
    "saved_script",  # Calls that it has gathered may wake it once or twice.
    "next_event",  # It waits again if the last result is still on its way.
)


def played(scenario, folder, **faults):
    folder.mkdir()
    with scenario(folder) as play:
        play.play(**faults).check()
        return play


@pytest.fixture(scope="module")
def points_of(tmp_path_factory):
    """Counted once and shared, so that the workers divide one list between them."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def points(scenario):
        listed = shared / f"points-{scenario.__name__}"
        with listed.open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not listed.read_text():
                play = played(scenario, tmp_path_factory.mktemp("count") / "run")
                print(*sorted(play.points), sep="\n", file=file)
        return listed.read_text().splitlines()

    return points


def kill_at(scenario, side, point, folder):
    """Returns where it was killed. Past the end of a varying kind, that is its last point."""
    kind = point.rpartition(" ")[0]
    for again in range(8):
        play = played(scenario, folder.with_suffix(f".{again}"), die=[side, point])
        if play.kills:
            return point
        assert kind.split()[1] in VARYING, "That moment never came."
        if again:
            point = [each for each in play.points if each.rpartition(" ")[0] == kind][-1]
    raise AssertionError("That moment never came, nor one near it.")


def test_the_scenarios_have_every_kind_of_step(points_of):
    scenarios = EveryStep, Returns, Undone, Workflows, Forgetting
    points = [point for each in scenarios for point in points_of(each)]
    seen = {point.split()[1] for point in points if point.startswith("commit")}
    assert {str(kind) for feature in FEATURES for kind in feature.steps} <= seen


@pytest.mark.parametrize(("scenario", "share", "shares"), SHARES)
def test_a_kill_at_any_point_keeps_the_promises(points_of, scenario, share, shares, tmp_path):
    moments = [[side, point] for point in points_of(scenario) for side in ("before", "after")]
    # By each moment's own lot, because the list varies a little from run to run.
    by_lot = sorted(moments, key=lambda moment: random.Random(f"{SEED} {moment}").random())
    mine, moved = (by_lot if IS_WHOLE else by_lot[: SAMPLES[scenario]])[share::shares], []
    for number, (side, point) in enumerate(mine):
        try:
            moved += [point] * (kill_at(scenario, side, point, tmp_path / str(number)) != point)
        except AssertionError as error:
            error.add_note(f"The server was to be killed {side} {point}.")
            raise
    print(f"Of {len(moments)} moments, {len(mine)} killed. Moved to an earlier one: {moved}")
    assert len(moved) <= 1 + len(mine) // 10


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
        played(EveryStep, tmp_path / "run", **faults)


def test_the_sweep_fails_on_a_moment_that_never_comes(tmp_path):
    with pytest.raises(AssertionError, match="never came"):
        kill_at(Recoveries, "after", "commit model_call 999", tmp_path / "run")
