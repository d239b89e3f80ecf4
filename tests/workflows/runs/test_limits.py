import pytest

from tests.support.model import call, say, use


def look(path=".", **options):
    return use(call("workspace_list", path=path), **options)


def alternating(count, **options):
    return [look("ab"[number % 2], **options) for number in range(count)]


def test_alternating_calls_halt_at_max_steps_and_resume_loses_nothing(server, model):
    server.configure(max_steps=3)
    model.script("go", *alternating(7), say("finished"))
    run = server.turn("go", "halted")
    assert (run["reason"], len(model.requests)) == ("max_steps", 3)
    assert f"crew resume {run['id']}" in run["why"]
    server.cli("resume", run["id"], "--steps", "2")
    server.wait(run["id"], "halted")
    assert len(model.requests) == 5
    server.post(f"runs/{run['id']}/resume")
    assert server.wait(run["id"])["reply"] == "finished"
    assert len(model.results()) == 7


def test_a_turn_halts_when_its_money_is_spent(server, model):
    server.configure(cost_cap_usd=1)
    model.script("go", *alternating(11, cost=0.1), say("finished", cost=0.1))
    run = server.turn("go", "halted")
    assert (run["reason"], run["cost_usd"], len(model.requests)) == ("budget", 1, 10)
    assert "$1.00 of $1.00 (cost_cap_usd)" in run["why"]
    server.post(f"runs/{run['id']}/resume", usd=0.5)
    assert server.wait(run["id"])["cost_usd"] == 1.2


@pytest.mark.parametrize("cap", ["cost_cap_usd", "daily_cost_cap_usd"])
def test_a_cap_of_zero_means_stop(server, model, cap):
    server.configure(**{cap: 0})
    run = server.turn("hi", "halted")
    assert f"({cap})" in run["why"]
    assert model.requests == []
    server.post(f"runs/{run['id']}/resume")
    server.wait(run["id"])


def test_the_daily_cap_spans_turns_and_restarts(server, model):
    server.configure(daily_cost_cap_usd=0.3)
    model.script("go", say("ok", cost=0.2))
    server.turn("go")
    server.turn("go")
    server.restart()
    run = server.turn("go", "halted")
    assert run["reason"] == "budget" and "daily_cost_cap_usd" in run["why"]
    server.post(f"runs/{run['id']}/resume", usd=0.1)
    server.wait(run["id"])
    server.turn("go", "halted")


def test_cost_is_reported_else_priced_else_unknown(server, model):
    model.script("go", say("ok", cost=None))
    run = server.turn("go")
    assert (run["cost_usd"], run["unpriced_calls"]) == (None, 1)
    assert "cost unknown" in server.cli("show", run["id"]).stdout
    server.configure(prices={"local:one": {"input": 10, "output": 100}})
    assert server.turn("go")["cost_usd"] == 0.002
    assert server.turn("reported")["cost_usd"] == 0.001


def test_the_loop_guard_reminds_at_the_third_and_halts_at_the_sixth(server, model):
    model.script("go", *[look()] * 6, say("sorry"))
    run = server.turn("go", "halted")
    assert (run["reason"], len(model.requests)) == ("loop", 6)
    assert ["Reminder" in result for result in model.results()] == [False, False, True, True, True]
    server.post(f"runs/{run['id']}/resume")
    server.wait(run["id"])
    assert "nothing was run" in model.results()[-1]


def test_only_the_latest_halted_run_can_be_resumed(server, model):
    server.configure(max_steps=1)
    model.script("go", look())
    halted = server.turn("go", "halted")["id"]
    assert server.post(f"runs/{halted}/resume", 400, usd=-1)["error"]["code"] == "BadInput"
    later = server.turn("hi", after=halted)["id"]
    assert server.post(f"runs/{halted}/resume", 409)["error"]["code"] == "Superseded"
    assert "Only a halted run" in server.post(f"runs/{later}/resume", 409)["error"]["message"]
