import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.crew import kinds, until
from tests.support.model import call, echo, fail, say, tries, use


def append(word):
    return call("shell_run", command=f"echo {word} >> log")


def test_a_call_waits_for_approval_and_then_runs(server, model):
    model.script("go", use(call("workspace_write", path="a/b.txt", content="hi")), echo)
    run_id = server.send("go")
    [approval] = server.approvals()
    assert approval["run_id"] == run_id
    assert approval["tool"] == "workspace_write"
    assert approval["arguments"] == {"path": "a/b.txt", "content": "hi"}
    assert server.run(run_id)["status"] == "waiting"
    assert [run["id"] for run in server.get("runs", status="waiting")["runs"]] == [run_id]
    [step] = server.queue()
    assert not step["stuck"]
    assert "your approval of workspace_write “a/b.txt”" in step["why"]
    assert f"crew approve {approval['id']}" in step["why"]
    assert not server.file("a/b.txt").exists()

    assert "no question" in server.cli("approve", "a1", "--answer", "no", expect=2).stderr
    server.decide(approval)
    assert kinds(server.wait(run_id)) == ["model_call", "approval_wait", "tool_call", "model_call"]
    assert server.lines("a/b.txt") == ["hi"]


def test_deny_the_second_then_approve_the_first(server, model):
    model.script("go", use(append("first"), append("second")), say("ok"))
    run_id = server.send("go")
    first, second = server.approvals(2)
    server.decide(second, "deny", reason="too risky")
    server.decide(first)
    server.wait(run_id)
    assert server.lines("log") == ["first"]
    ran, denied = model.results()
    assert ran == "[exit code 0]"
    assert "too risky" in denied and "same effect with another tool" in denied


def test_writes_keep_their_order_whichever_is_approved_first(server, model):
    model.script("go", use(append("first"), append("second")), say("ok"))
    run_id = server.send("go")
    first, second = server.approvals(2)
    server.decide(second)
    until(lambda: len(server.queue()) == 1)
    assert server.lines("log") == []
    server.decide(first)
    server.wait(run_id)
    assert server.lines("log") == ["first", "second"]


def test_each_tool_runs_once_though_the_next_model_call_fails_twice(server, model):
    server.tools("""
        @tool(asks=False)
        def mark(context: ToolContext):
            with context.path("log").open("a") as file:
                print("allowed", file=file)
    """)
    model.script("go", use(call("mark"), append("gated")), tries(fail(500), fail(502), say("ok")))
    run_id = server.send("go")
    server.decide(*server.approvals())
    assert server.wait(run_id)["steps"][-1]["attempts"] == 3
    assert server.lines("log") == ["allowed", "gated"]


def test_of_two_decisions_at_once_one_wins_and_the_other_is_told(server, model):
    for number in range(8):
        model.script(f"go {number}", use(append(number)), say("ok"))
        run_id = server.send(f"go {number}")
        path = f"/api/approvals/{server.approvals()[0]['id']}"
        with ThreadPoolExecutor() as pool:
            decisions = ({"decision": "approve"}, {"decision": "deny"})
            sent = [pool.submit(server.request, "POST", path, json=body) for body in decisions]
        won, lost = sorted((future.result() for future in sent), key=lambda r: r.status_code)
        assert (won.status_code, lost.status_code) == (200, 409)
        assert f"already {won.json()['status']}" in lost.json()["error"]["message"]
        server.wait(run_id)
        assert (str(number) in server.lines("log")) == (won.json()["status"] == "approved")


@pytest.mark.parametrize("while_down", [False, True])
def test_past_its_deadline_an_approval_becomes_a_denial(server, model, while_down):
    server.configure(approval_ttl_seconds=2)
    model.script("go", use(append("late")), echo)
    run_id = server.send("go")
    until(lambda: "approval_wait" in kinds(server.run(run_id)))
    if while_down:
        server.kill()
        [[expires_at]] = server.sql("SELECT expires_at FROM approval")
        until(lambda: time.time() > expires_at)
        assert "expired" in server.cli("approve", "a1", expect=1).stderr
        server.start()
    run = server.wait(run_id)
    assert kinds(run) == ["model_call", "approval_wait", "denial", "model_call"]
    assert "expired" in run["reply"] and "same effect with another tool" in run["reply"]
    assert "expired" in server.post("approvals/a1", 409, decision="approve")["error"]["message"]
    assert server.lines("log") == []


def test_always_covers_that_tool_in_that_conversation_and_its_children(server, model):
    server.agent("helper")
    model.script("first", use(append(1), append(2)), use(append(3)), say("ok"))
    model.script("second", use(call("delegate", agent="helper", task="child job")), say("ok"))
    model.script("child job", use(append(4)), say("ok"))
    run_id = server.send("first")
    server.decide(server.approvals(2)[0], "always")
    server.wait(run_id)
    server.turn("second", after=run_id)
    assert (server.lines("log"), server.lines("log", "helper")) == (["1", "2", "3"], ["4"])

    risky, other = (
        call("shell_run", command="sudo true"),
        call("workspace_write", path="x", content=""),
    )
    model.script("third", use(risky, other))
    server.send("third", after=run_id)
    server.send("child job")
    tools = sorted(approval["tool"] for approval in server.approvals(3))
    assert tools == ["shell_run", "shell_run", "workspace_write"]


@pytest.mark.parametrize("command", ["RM -RF stuff", "true;rm \t -rf stuff"])
def test_a_pattern_asks_even_when_autonomous(server, model, command):
    model.script("go", use(append("free"), call("shell_run", command=command)), say("ok"))
    server.send("go", autonomous=True)
    [approval] = server.approvals()
    assert approval["arguments"] == {"command": command}
    assert "always asks" in approval["why"]
    assert until(lambda: server.lines("log")) == ["free"]


def test_hard_refusals_come_before_asking(server, model, tmp_path):
    server.agent("master", tools=["workspace_write"])
    outside = call("workspace_write", path="../../../../escaped", content="x")
    model.script("go", use(outside, append("not held")), say("ok"))
    assert kinds(server.turn("go")) == ["model_call", "denial", "denial", "model_call"]
    assert "outside the workspace" in model.results()[0]
    assert "not one that master holds" in model.results()[1]
    offered = [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert offered == ["workspace_write", "tool_output_read"]
    assert not (tmp_path / "escaped").exists()


def test_refusals_are_checked_again_when_an_approved_call_runs(server, model, tmp_path):
    server.put("keep", "")
    model.script("go", use(call("workspace_write", path="out/x", content="x")), echo)
    run_id = server.send("go")
    [approval] = server.approvals()
    server.file("out").symlink_to(tmp_path)
    server.decide(approval)
    assert "outside the workspace" in server.wait(run_id)["reply"]
    assert not (tmp_path / "x").exists()


def test_a_parked_call_whose_tool_is_removed_gets_an_error(server, model):
    server.tools("@tool\ndef gone(): return 'ran'")
    model.script("go", use(call("gone")), echo)
    run_id = server.send("go")
    [approval] = server.approvals()
    (server.home / "tools/mine.py").unlink()
    server.decide(approval)
    assert "Unknown tool 'gone'" in server.wait(run_id)["reply"]


def test_a_broken_or_hanging_tool_file_keeps_its_last_good_version(server, model):
    server.tools("@tool(read_only=True)\ndef mine(): return 'ran'")
    model.script("go", use(call("mine")), echo)
    server.turn("go")
    for source, told in (("def (", "SyntaxError"), ("time.sleep(600)", "has been loading")):
        server.tools(source)
        assert server.turn("go")["reply"] == "ran"
        assert told in server.get("status")["errors"][0]


def test_a_parked_turn_whose_agent_is_removed_fails_visibly(server, model):
    server.agent("helper")
    model.script("go", use(append("x")), say("ok"))
    run_id = server.send("go", agent="helper")
    [approval] = server.approvals()
    shutil.rmtree(server.home / "agents/helper")
    server.decide(approval)
    run = server.wait(run_id, "failed")
    assert "no agent 'helper'" in run["why"]
    assert "no agent 'helper'" in run["steps"][-2]["result"]
    assert not (server.home / "agents/helper").exists()


def test_a_question_parks_even_an_autonomous_turn(server, model):
    model.script("go", use(call("ask_user", question="Tea?", options=["yes", "no"])), echo)
    run_id = server.send("go", autonomous=True)
    [question] = server.approvals()
    assert question["arguments"] == {"question": "Tea?", "options": ["yes", "no"]}
    refusal = server.post(f"approvals/{question['id']}", 400, decision="approve")
    assert "Give an answer" in refusal["error"]["message"]
    server.post(f"approvals/{question['id']}", answer="green, please")
    assert server.wait(run_id)["reply"] == "The owner answered: green, please"


def test_a_question_takes_its_default_at_the_deadline(server, model):
    server.configure(approval_ttl_seconds=1)
    asks = call("ask_user", question="Tea?", default="oolong"), call("ask_user", question="Milk?")
    model.script("go", use(*asks), say("ok"))
    server.turn("go")
    assert model.results()[0].endswith("default: oolong")
    assert "did not answer" in model.results()[1]
