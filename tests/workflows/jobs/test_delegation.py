import pytest

from tests.support.crew import kinds, until
from tests.support.model import Hold, call, echo, fail, say, use


@pytest.fixture
def server(crew):
    crew.agent("helper", description="Does odd jobs.")
    return crew.start()


def delegate(task="child job", agent="helper", **more):
    return call("delegate", agent=agent, task=task, **more)


def child_of(server, run_id):
    return server.run(until(lambda: server.run(run_id)["children"])[0])


def test_a_child_gets_only_its_task_and_files_and_returns_files(server, model):
    server.put("in/draft.txt", "teh cat")
    server.put("private.txt", "not for the child")
    server.put("report.txt", "the parent's own")
    fix = call("workspace_edit", path="in/draft.txt", old="teh", new="the")
    report = call("workspace_write", path="report.txt", content="one typo")
    answer = "Fixed.\nFILE: in/draft.txt\nFILE: `report.txt`\nFILE: ../../../token\nFILE: none"
    model.script("child job", use(fix, report), say(answer))
    model.script("confidential", use(delegate(files=["in/draft.txt"])), echo)
    run = server.turn("confidential", autonomous=True)

    assert kinds(run) == ["model_call", "delegate", "tool_call", "tool_call", "model_call"]
    child = child_of(server, run["id"])
    assert (child["agent"], child["parent_id"], child["status"]) == ("helper", run["id"], "done")
    assert (child["cost_usd"], run["cost_usd"]) == (0.002, 0.004)
    assert "helper: Does odd jobs." in model.requests[0]["messages"][0]["content"]
    assert "confidential" not in str(model.asked("child job"))
    assert not server.file("private.txt", "helper").exists()
    assert server.lines("in/draft.txt") == ["the cat"]
    assert server.lines("report.txt") == ["the parent's own"]
    assert server.lines("report-2.txt") == ["one typo"]
    assert "report.txt is now report-2.txt" in run["reply"]
    assert "token was not copied" in run["reply"] and "none was not copied" in run["reply"]


def test_children_run_in_parallel(server, model):
    model.script("child job", held := Hold(say("part")))
    model.script("go", use(*(delegate(f"child job {n}") for n in range(3))), echo)
    run_id = server.send("go")
    until(lambda: held.arrivals == 3)
    assert server.run(run_id)["status"] == "waiting"
    held.release()
    assert server.wait(run_id)["reply"].count("part") == 3


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        (fail(400, "bad juju"), ["status: failed", "bad juju"]),
        (use(call("workspace_list", path="x")), ["status: halted", "max_steps"]),
        (say(""), ["status: failed", "empty"]),
        (Hold(), ["status: cancelled"]),
    ],
)
def test_the_parent_gets_a_childs_true_status_and_partial_work(server, model, ending, told):
    server.agent("helper", max_steps=2)
    model.script("child job", use(call("workspace_list"), content="Found a lead."), ending)
    model.script("go", use(delegate()), echo)
    run_id = server.send("go")
    if isinstance(ending, Hold):
        until(lambda: ending.arrivals)
        server.post(f"runs/{child_of(server, run_id)['id']}/cancel")
    reply = server.wait(run_id)["reply"]
    assert all(words in reply for words in [*told, "Found a lead.", "The folder is empty."])
    assert len(model.results()) == 1
    last_step = child_of(server, run_id)["steps"][-1]
    if last_step["status"] == "failed":
        assert server.post(f"steps/{last_step['id']}/retry", 409)["error"]["code"] == "Superseded"


def test_a_child_inherits_autonomy_unless_its_own_file_refuses_it(server, model):
    server.agent("careful", autonomous=False, approval_ttl_seconds=9999)
    server.agent("master", approval_ttl_seconds=1)
    model.script("child job", use(call("workspace_write", path="x", content="x")), echo)
    model.script("go", use(delegate(), delegate(agent="careful")), say("ok"))
    server.turn("go", autonomous=True)
    assert server.file("x", "helper").exists()
    assert not server.file("x", "careful").exists()
    assert "expired after 1 s" in model.results()[1]


def test_a_child_cannot_make_itself_autonomous(server, model):
    server.agent("helper", autonomous=True)
    model.script("child job", use(call("workspace_write", path="x", content="x")))
    model.script("go", use(delegate()))
    server.send("go")
    [approval] = server.approvals()
    assert (approval["agent"], approval["request"]) == ("helper", "go")


def test_delegating_in_a_circle_stops_three_deep(server, model):
    server.agent("helper", delegates="master")
    model.script("ping", use(delegate("pong")), echo)
    model.script("pong", use(delegate("ping", "master")), echo)
    assert "depth limit of 3" in server.turn("ping")["reply"]
    assert len(server.get("runs")["runs"]) == 4


def test_a_tree_of_unknown_cost_is_still_bounded(server, model):
    model.script("go", use(*(delegate(f"task {n}") for n in range(110)), cost=None), say("ok"))
    run = server.turn("go")
    assert len(run["children"]) == 100
    assert sum("limit of 100 delegations" in result for result in model.results()) == 10


def test_only_listed_agents_can_be_reached(server, model):
    model.script(
        "go", use(delegate(agent="helpr"), delegate(files=["missing"]), delegate(" ")), echo
    )
    reply = server.turn("go")["reply"]
    assert "Did you mean 'helper'?" in reply and "'missing' does not exist" in reply
    assert "The task is empty" in reply
    assert "not one that helper holds" in server.turn("go", agent="helper")["reply"]


def test_parallel_children_share_what_is_left_of_the_parents_budget(server, model):
    server.agent("master", cost_cap_usd=0.35)
    rounds = [use(call("workspace_list", path=str(n)), cost=0.1) for n in range(9)]
    model.script("child job", *rounds)
    model.script("go", use(delegate("child job 1"), delegate("child job 2"), cost=0.1))
    run = server.turn("go", "halted")
    assert run["reason"] == "budget"
    assert 0.35 <= run["cost_usd"] <= 0.5  # Each child may have had one call in flight.
    assert [server.run(child)["reason"] for child in run["children"]] == ["budget", "budget"]
