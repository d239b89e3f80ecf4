import json
import os
import shutil
import signal

import pytest

from tests.support.crew import until
from tests.support.model import Hold, call, echo, say, use

LONG = "echo $$ >> pids; echo begun; until [ -e go ]; do sleep 0.05; done; echo ended"


@pytest.fixture
def server(crew, model):
    crew.agent("helper")
    model.script("Background job", say("Passed on."))
    return crew.start()


def in_background(task="child job", **more):
    return use(call("delegate", agent="helper", task=task, background=True, **more))


def reports(server):
    return [
        text
        for (text,) in server.sql("SELECT text FROM message WHERE text LIKE '[Crew] Background%'")
    ]


def test_a_sleeping_turn_frees_its_conversation_and_wakes_through_the_inbox(server, model):
    model.script("[Crew] The owner woke", say("Awake."))
    model.script("nap", use(call("sleep", seconds=14 * 86400)))
    model.script("busy", held := Hold(say("Not busy now.")))
    asleep = server.turn("nap", "waiting")
    assert "in 14 days" in asleep["why"] and server.queue(stuck=1) == []
    server.turn("hi", after=asleep["id"])
    server.restart()
    busy = server.send("busy", after=asleep["id"])
    server.cli("retry", asleep["id"])
    server.wait(asleep["id"], "queued")
    held.release()
    assert server.wait(asleep["id"])["reply"] == "Awake."
    assert server.run(busy)["status"] == "done"

    other = server.turn("nap", "waiting", after=busy)
    server.post(f"runs/{other['id']}/cancel")
    assert server.turn("hi", after=busy)["reply"] == "Hello." and server.queue() == []


def test_sleep_refuses_what_it_cannot_do(server, model):
    bad = (call("sleep", **given) for given in ({}, {"until": "2020-01-01"}, {"until": "noon"}))
    model.script("nap", use(*bad), echo)
    assert server.turn("nap")["reply"].count("Error") == 3


@pytest.mark.parametrize("whole_tree", [False, True])
def test_a_job_with_a_sleep_an_approval_and_a_long_command_finishes_across_kills(
    server, model, whole_tree
):
    model.script("[Crew] Your sleep is over", use(call("shell_run", command=LONG)), echo)
    model.script("child job", use(call("sleep", seconds=2)))
    model.script("start", in_background(), say("Started."))
    parent = server.turn("start")
    [job] = parent["children"]
    until(lambda: "sleep" in [step["kind"] for step in server.run(job)["steps"]])
    server.restart()
    [approval] = server.approvals()
    assert server.sql("SELECT round(expires_at - created_at) FROM approval") == [(86400,)]
    server.restart()
    server.decide(approval)
    [pid] = until(lambda: server.lines("pids", "helper"))
    until(lambda: 'live" id="output-3">begun' in server.request("GET", "/chats/c2").text)
    server.kill()
    if whole_tree:
        [keeper] = server.home.glob("commands/*/pid")
        os.kill(int(keeper.read_text()), signal.SIGKILL)
        os.killpg(int(pid), signal.SIGKILL)
    server.put("go", "", "helper")
    server.start().wait(job)
    [report] = until(lambda: reports(server))
    assert ("outcome unknown" if whole_tree else "ended\n[exit code 0]") in report
    assert server.wait("r3")["conversation_id"] == parent["conversation_id"]
    assert server.lines("pids", "helper") == [pid]


def test_a_result_for_a_busy_conversation_arrives_once_across_a_restart(server, model):
    model.script("child job", child := Hold(say("part")))
    model.script("start", in_background(), say("Started."))
    model.script("busy", held := Hold(say("ok")))
    parent = server.turn("start")
    server.send("busy", after=parent["id"])
    child.release()
    until(lambda: server.get("runs", status="queued")["runs"])
    server.kill()
    held.release()
    assert server.start().wait("r4")["reply"] == "Passed on."
    server.restart()
    assert len(reports(server)) == 1 and len(server.get("runs")["runs"]) == 4


def test_at_its_parents_cap_a_job_asks_for_more_and_is_reminded_once(server, model):
    server.agent("master", cost_cap_usd=0.1)
    server.agent("helper", max_steps=2)
    model.script(
        "child job",
        first := Hold(use(call("workspace_list"), cost=0.2)),
        use(call("workspace_list", path="a")),
    )
    model.script("start", in_background(), say("Started."))
    [job] = server.turn("start")["children"]
    first.release()
    [approval] = server.approvals()
    assert "cost_cap_usd" in approval["why"] and server.run(job)["status"] == "waiting"
    assert server.sql("SELECT round(due_at - created_at) FROM step WHERE ended_at IS NULL") == [
        (43200,)
    ]
    server.sql("UPDATE step SET due_at = created_at WHERE ended_at IS NULL")
    assert "still waits for you" in until(lambda: server.run("r1")["notes"])[0]
    assert server.sql("SELECT round(due_at - created_at) FROM step WHERE ended_at IS NULL") == [
        (86400,)
    ]
    server.decide(approval)
    [approval] = server.approvals()
    assert "max_steps" in approval["why"]
    server.decide(approval, "deny")
    assert server.wait(job, "halted")["reason"] == "max_steps"
    assert "status: halted" in until(lambda: reports(server))[0]


def test_a_budget_and_a_folder_of_its_own_take_one_approval(server, model, tmp_path):
    server.agent("master", cost_cap_usd=0.1)
    write = call("workspace_write", path="made.txt", content="x")
    home = call("workspace_read", path="home/config.yaml")
    model.script("child job", use(write, home, cost=0.3), echo)
    model.script("start", in_background(budget_usd=2, folder=str(tmp_path)), say("Started."))
    run_id = server.send("start", autonomous=True)
    [approval] = server.approvals()
    assert "$2.00" in approval["why"] and str(tmp_path) in approval["why"]
    server.decide(approval)
    job = server.wait(server.wait(run_id)["children"][0])
    assert (tmp_path / "made.txt").exists() and "inside Crew's home" in job["reply"]
    assert (job["cost_usd"], server.run(run_id)["cost_usd"]) == (0.301, 0.002)


def test_a_slow_delegation_moves_to_the_background_when_the_owner_writes(server, model):
    model.script("child job", child := Hold(say("part")))
    model.script("start", use(call("delegate", agent="helper", task="child job")), echo)
    parent = server.turn("start", "waiting")
    until(lambda: child.arrivals)
    server.post("inbound", 409, text="hi", conversation_id="c1")
    server.sql("UPDATE run SET created_at = created_at - 61")
    assert server.turn("hi", after=parent["id"])["reply"] == "Hello."
    assert "as background job r2" in server.run(parent["id"])["reply"]
    child.release()
    assert until(lambda: reports(server))[0].endswith("part")


def test_a_message_from_a_delegations_first_minute_waits_no_longer_than_that(server, model):
    model.script("child job", child := Hold())
    model.script("start", use(call("delegate", agent="helper", task="child job")), echo)
    server.send("start")
    until(lambda: child.arrivals)
    queued = server.send("hi", after="r1", if_busy="queue")
    server.sql("UPDATE run SET created_at = created_at - 60")
    server.sql("UPDATE step SET due_at = due_at - 60 WHERE kind = 'delegate'")
    assert server.wait(queued)["reply"] == "Hello."


def test_jobs_that_start_jobs_come_to_an_end(server, model):
    two = (call("delegate", agent="helper", task=task, background=True) for task in "ab")
    model.script("Background job", use(*two), say("Again."))
    model.script("start", in_background(), say("Started."))
    server.turn("start")
    until(lambda: len(reports(server)) >= 20 and not server.queue())
    assert server.sql("SELECT count(*) FROM run WHERE kind = 'job'") == [(20,)]


def test_autonomy_switched_off_reaches_a_job_and_more_money_is_its_own_budget_again(server, model):
    model.script(
        "child job", child := Hold(use(call("shell_run", command="true"), cost=0.06)), Hold()
    )
    model.script("start", in_background(budget_usd=0.05), say("Started."))
    server.send("start", autonomous=True)
    server.decide(*server.approvals())
    server.turn("hi", after=server.wait("r1")["id"], autonomous=False)
    child.release()
    [command] = server.approvals()
    assert command["tool"] == "shell_run"
    server.decide(command)
    [more] = server.approvals()
    assert "another $0.05" in more["why"]
    server.decide(more)
    until(lambda: server.sql("SELECT round(cost_cap, 2) FROM run WHERE kind = 'job'") == [(0.11,)])


def test_the_agent_and_the_owner_can_list_steer_and_cancel(server, model):
    model.script("child job", child := Hold(use(call("workspace_list"))), last := Hold())
    model.script("start", in_background(), say("Started."))
    model.script(
        "nudge", use(call("job_list"), call("job_steer", id="r2", text="Also hurry")), echo
    )
    model.script("enough", use(call("job_cancel", id="r2"), call("job_cancel", id="r1")), echo)
    server.turn("start")
    until(lambda: child.arrivals)
    assert "r2 helper" in server.turn("nudge", after="r1")["reply"]
    assert [job["id"] for job in server.cli_json("jobs")["jobs"]] == ["r2"]
    server.cli("steer", "r2", "Also be neat")
    child.release()
    until(lambda: last.arrivals)
    steered = model.requests[-1]["messages"][-1]["content"]
    assert "Also hurry" in steered and "Also be neat" in steered
    assert server.turn("enough", after="r1")["reply"].startswith("r2 is cancelled.\nError")
    assert server.get("jobs")["jobs"] == reports(server) == []
    assert len(json.dumps(model.requests[0])) < 10_000


def with_children(server, model, count):
    server.agent("helper", delegates="master")
    model.script("grandchild", use(call("workspace_list"), cost=0.06), say("All of it."))
    tasks = (call("delegate", agent="master", task=f"grandchild {n}") for n in range(count))
    model.script("child job", use(*tasks), echo)
    model.script("start", in_background(budget_usd=0.05), say("Started."))
    server.send("start")
    server.decide(*server.approvals())


def test_a_jobs_child_asks_for_more_of_the_jobs_money_and_goes_on(server, model):
    with_children(server, model, 1)
    assert server.decide(*server.approvals())["tool"] == "continue_job"
    job = server.wait("r2")
    assert job["reply"].endswith("All of it.") and job["cost_usd"] == 0.063


def test_one_denial_halts_a_job_and_all_its_children(server, model):
    with_children(server, model, 2)
    server.decide(server.approvals(2)[0], "deny")
    assert server.wait("r2", "halted")["reason"] == "budget"
    assert server.sql("SELECT count(*) FROM approval WHERE cause = 'limit'") == [(2,)]


def test_a_jobs_child_at_its_own_cap_halts_like_any_child(server, model):
    server.agent("helper", delegates="small")
    server.agent("small", cost_cap_usd=0.05)
    model.script("grandchild", use(call("workspace_list"), cost=0.06))
    model.script("child job", use(call("delegate", agent="small", task="grandchild")), echo)
    model.script("start", in_background(), say("Started."))
    server.turn("start")
    assert "status: halted" in server.wait("r2")["reply"]


def test_a_job_and_its_children_cannot_cancel_that_job(server, model):
    server.agent("helper", delegates=["master"])
    model.script("go", in_background(), say("Started."))
    model.script("child job", use(call("delegate", agent="master", task="piece")), echo)
    model.script("piece", use(call("job_cancel", id="r2")), echo)
    server.turn("go", autonomous=True)
    assert "no background job 'r2'" in server.wait("r2")["reply"]


def test_a_result_is_kept_when_a_job_meets_its_limit_with_its_agent_gone(server, model, tmp_path):
    (desk := tmp_path / "desk").mkdir()
    server.agent("helper", max_steps=1, workspace=str(desk))
    model.script("go", in_background(), say("Started."))
    model.script("child job", use(call("shell_run", command=LONG)))
    server.turn("go", autonomous=True)
    until((desk / "pids").exists)
    shutil.rmtree(server.home / "agents/helper")
    (desk / "go").touch()
    assert server.approvals()[0]["tool"] == "continue_job"
    [(result,)] = server.sql("SELECT result FROM call WHERE tool = 'shell_run'")
    assert result == "begun\nended\n[exit code 0]"
