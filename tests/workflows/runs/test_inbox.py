from concurrent.futures import ThreadPoolExecutor

from tests.support.crew import until
from tests.support.model import Hold, call, say, use


def said(body):
    return [
        (m["role"], (m["content"] or "").partition("\n\n[Sent")[0]) for m in body["messages"][1:]
    ]


def test_a_busy_conversation_rejects_by_default(server, model):
    model.script("go", Hold())
    conversation = server.run(server.send("go"))["conversation_id"]
    refusal = server.post("inbound", 409, text="again", conversation_id=conversation)
    assert refusal["error"]["code"] == "InboundBusy"
    assert len(server.get("runs")["runs"]) == 1


def test_queued_messages_become_turns_in_order_even_across_a_kill(server, model):
    model.script("first", held := Hold(say("one")))
    first = server.send("first")
    second, dropped, third = (
        server.send(text, after=first, if_busy="queue") for text in ("second", "dropped", "third")
    )
    assert server.run(second)["status"] == "queued"
    assert f"behind run {first}" in server.run(second)["why"]
    server.post(f"runs/{dropped}/cancel")
    server.kill()
    held.release()
    server.start().wait(third)
    assert [text for _, text in said(model.requests[-1])] == [
        *("first", "one", "second", "Hello.", "third")
    ]


def test_a_queued_turn_takes_the_settings_of_when_it_starts(server, model):
    server.agent("master", autonomous=True)
    model.script("first", held := Hold(say("one")))
    model.script("second", use(call("shell_run", command="true")))
    second = server.send("second", after=server.send("first"), if_busy="queue")
    server.agent("master", autonomous=False)
    held.release()
    assert server.approvals()[0]["run_id"] == second


def test_a_steering_message_waits_for_open_calls_then_joins_the_turn(server, model):
    model.script("go", use(call("shell_run", command="true")), say("ok"))
    run_id = server.send("go")
    [approval] = server.approvals()
    assert server.send("Also hurry", after=run_id, if_busy="steer") == run_id
    server.decide(approval)
    server.wait(run_id)
    assert said(model.requests[-1])[-2:] == [("tool", "[exit code 0]"), ("user", "Also hurry")]


def test_a_steering_message_that_crosses_the_answer_is_answered_too(server, model):
    model.script("go", held := Hold(say("first answer")))
    model.script("in French", say("deuxième"))
    run_id = server.send("go")
    until(lambda: held.arrivals)
    server.send("in French", after=run_id, if_busy="steer")
    held.release()
    assert server.wait(run_id)["reply"] == "deuxième"


def test_a_repeated_request_id_returns_the_first_run(server, model):
    with ThreadPoolExecutor() as pool:
        ids = set(pool.map(lambda _: server.send("hi", request_id="once"), range(6)))
    [run_id] = ids
    server.wait(run_id)
    server.restart()
    assert server.send("hi", request_id="once") == run_id
    assert len(model.requests) == 1
