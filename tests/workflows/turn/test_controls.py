from tests.support.crew import is_alive, until
from tests.support.model import Hold, call, delta_event, echo, events, fail, say, tries, use


def test_cancel_closes_the_open_calls_and_stays_cancelled(server, model):
    calls = call("workspace_list"), *(call("shell_run", command=f"touch {n}") for n in "ab")
    model.script("go", use(*calls))
    run_id = server.send("go")
    approval = server.approvals(2)[0]
    until(lambda: len(server.queue()) == 2)
    assert server.post(f"runs/{run_id}/cancel")["status"] == "cancelled"
    assert "cancelled" in server.decide(approval, expect=409)["error"]["message"]
    server.restart()
    assert server.turn("hi", after=run_id)["reply"] == "Hello."
    assert model.results() == [
        "The folder is empty.",
        *["Not run, because the turn was cancelled."] * 2,
    ]
    assert server.run(run_id)["status"] == "cancelled"
    assert server.queue() == server.get("approvals")["approvals"] == []


def test_cancel_reaches_children_and_stops_their_commands(server, model):
    server.agent("helper")
    stubborn = "set -m; trap '' TERM; sleep 600 & echo $! > pid; wait"
    model.script("child job", use(call("shell_run", command=stubborn)))
    model.script("go", use(call("delegate", agent="helper", task="child job")))
    run_id = server.send("go", autonomous=True)
    [pid] = until(lambda: server.lines("pid", "helper"))
    server.kill()
    assert "outcome unknown" in server.cli("cancel", run_id).stdout
    until(lambda: not is_alive(pid))
    server.start()
    child = server.run(server.run(run_id)["children"][0])
    assert (child["status"], child["reason"]) == ("cancelled", "parent")
    assert "outcome unknown" in child["steps"][1]["result"]


def test_a_reply_that_comes_after_cancel_costs_money_but_starts_nothing(server, model):
    command = {"index": 0, **call("shell_run", command="touch x")}
    billed = delta_event({"content": "On my way"}) | {"usage": {"cost": 0.25}}
    rest = {"choices": [{"delta": {"tool_calls": [command]}, "finish_reason": "tool_calls"}]}
    model.script("go", events(billed, held := Hold(), rest, "[DONE]"))
    run_id = server.send("go", autonomous=True)
    until(lambda: "On my way" in server.request("GET", "/chats/c1").text)
    server.post(f"runs/{run_id}/cancel")
    held.release()
    until(lambda: server.run(run_id)["steps"][0]["events"])
    run = server.run(run_id)
    assert [(step["kind"], step["status"]) for step in run["steps"]] == [
        ("model_call", "cancelled")
    ]
    assert (run["status"], run["cost_usd"]) == ("cancelled", 0.25)
    assert server.sql("SELECT tool FROM call") == [] and not server.file("x").exists()


def test_a_bad_key_fails_at_once_and_retry_goes_on_from_that_step(server, model):
    provider = {"base_url": model.url, "api_key_env": "MY_KEY"}
    server.configure(providers={"local": provider}, routes=["local:one", "local:two"])
    server.write("env", "MY_KEY=first-key-111")

    def expire_key(exchange):
        model.key = "second-key-222"
        use(call("shell_run", command="echo once >> log"))(exchange)

    model.script("go", expire_key, echo)
    run = server.turn("go", "failed", autonomous=True)
    [step] = server.queue(stuck=1)
    assert (step["attempts"], len(model.requests)) == (1, 2)
    assert "Put a valid MY_KEY in" in step["why"] and f"crew retry {step['id']}" in step["why"]
    assert "first-key" not in str(step) + str(server.sql("SELECT * FROM step"))

    server.write("env", "MY_KEY=second-key-222")
    server.cli("retry", run["id"])
    assert server.wait(run["id"])["reply"] == "[exit code 0]"
    assert server.lines("log") == ["once"]
    assert server.queue() == []
    assert "is done" in server.post(f"steps/{step['id']}/retry", 409)["error"]["message"]


def test_retrying_a_step_after_the_conversation_moved_on_is_refused(server, model):
    model.script("go", tries(fail(402, "Insufficient credits"), say("late")))
    run = server.turn("go", "failed")
    assert "Add credit" in run["why"]
    server.turn("hi", after=run["id"])
    before = server.sql("SELECT * FROM message")
    assert server.post(f"steps/{run['steps'][0]['id']}/retry", 409)["error"]["code"] == "Superseded"
    assert server.sql("SELECT * FROM message") == before
    assert server.queue() == []


def test_cancel_dismisses_a_failure(server, model):
    model.script("go", fail(400))
    run_id = server.turn("go", "failed")["id"]
    assert len(server.queue()) == 1
    assert server.post(f"runs/{run_id}/cancel")["status"] == "failed"
    assert server.queue() == []
