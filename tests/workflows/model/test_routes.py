import json

import pytest

from tests.support.crew import until, unused_port
from tests.support.model import (
    Hold,
    Model,
    by_model,
    call,
    delta_event,
    events,
    fail,
    respond,
    say,
    tries,
    use,
)

BOTH = ["local:one", "local:two"]
PARTIAL = delta_event({"content": "half an ans"})


def keep_alive(exchange):
    while not exchange.server.closing.wait(0.05):
        exchange.wfile.write(b": still here\n\n")


def retries(run):
    return [event["text"] for step in run["steps"] for event in step["events"]]


@pytest.mark.parametrize(
    ("trouble", "shown"),
    [
        (respond(502, "<html>Bad gateway</html>"), "error 502: an HTML page"),
        (respond(200, {"error": {"code": 503, "message": "overloaded"}}), "503: overloaded"),
        (respond(200, {"choices": []}), "no choices"),
        (events(PARTIAL, {"error": {"code": "server_error", "message": "died"}}), "died"),
        (events(PARTIAL), "broke off"),
        (events(PARTIAL, "{not json"), "no chat reply"),
        (events(PARTIAL, "Internal Server Error", "[DONE]"), "no chat reply"),
        (events(PARTIAL, '\nerror: {"message": "died"}', "[DONE]"), "no chat reply"),
        (events(PARTIAL, '\nevent: error\ndata: {"message": "died"}', "[DONE]"), "died"),
        (events(keep_alive), "no whole reply came within 1 s"),
        (Hold(), "no whole reply came within 1 s"),
        (say("", reasoning="thinking only"), "empty"),
        (say("<think>only this</think>"), "empty"),
    ],
)
def test_a_passing_fault_is_retried_and_leaves_no_partial_text(server, model, trouble, shown):
    server.configure(model_timeout_seconds=1 if "1 s" in shown else 60)
    model.script("go", tries(trouble, say("whole")))
    run = server.turn("go")
    assert run["reply"] == "whole"
    assert shown in retries(run)[0]
    assert server.sql("SELECT text FROM message") == [("go",), ("whole",)]


WHOLE = delta_event({"content": "whole"})


@pytest.mark.parametrize(
    "move",
    [
        events(WHOLE, "[DONE]"),
        events(WHOLE, "[DONE]", Hold()),
        events("ping", "null", "\nevent: ping\ndata: 2026-01-01 10:00:00", WHOLE, "[DONE]"),
        respond(200, f"\ufeffdata: {json.dumps(WHOLE)}\n\ndata: [DONE]"),
        events(json.dumps(WHOLE, indent=1).replace("\n", "\ndata: "), "[DONE]"),
    ],
    ids=["no finish_reason", "left open", "ping", "byte-order mark", "several lines"],
)
def test_an_odd_stream_that_is_whole_is_not_asked_for_again(server, model, move):
    model.script("go", move)
    assert (server.turn("go")["reply"], len(model.requests)) == ("whole", 1)


def test_stream_options_are_left_out_for_a_server_that_refuses_them(server, model):
    model.script("go", tries(fail(422, "Extra field: stream_options"), say("ok")))
    server.turn("go"), server.turn("go")
    assert ["stream_options" in body for body in model.requests] == [True, False, False]


def test_an_outage_that_mentions_stream_options_does_not_turn_metering_off(server, model):
    model.script("go", tries(fail(500, "While handling stream_options"), say("ok")))
    server.turn("go")
    assert all("stream_options" in body for body in model.requests)


@pytest.mark.parametrize(
    "refusal",
    [
        respond(429, {"error": {"type": "insufficient_quota", "code": None, "message": "No."}}),
        fail(403, "Key limit exceeded"),
        fail(400, "Your credit balance is too low"),
    ],
)
def test_no_credit_is_known_in_each_providers_words(server, model, refusal):
    model.script("go", refusal)
    assert "Add credit" in server.turn("go", "failed")["why"] and len(model.requests) == 1


def test_a_route_that_stays_down_falls_to_the_next_for_the_rest_of_the_turn(server, model):
    server.configure(routes=BOTH)
    model.script(
        "go", by_model(one=fail(503), two=use(call("workspace_list"))), by_model(two=say("ok"))
    )
    run = server.turn("go")
    assert [body["model"] for body in model.requests] == ["one", "one", "one", "two", "two"]
    assert retries(run)[-1].endswith("Falling back to local:two.")
    assert run["steps"][0]["route"] == "local:two"


def test_retry_after_is_waited_out_without_a_worker_and_can_be_cut_short(crew, model):
    crew.configure(workers=1)
    model.script("go", tries(fail(429, "slow down", Retry_After=600), say("ok")))
    run = crew.start().turn("go", "waiting")
    assert "attempt 2 is in 10 min" in run["why"] and "slow down" in run["why"]
    crew.turn("another turn")
    crew.restart()
    assert len(model.asked("go")) == 1
    crew.post(f"steps/{run['steps'][0]['id']}/retry")
    crew.wait(run["id"])


def test_with_no_network_a_turn_waits_says_so_and_then_goes_on(server):
    port = unused_port()
    server.configure(providers={"local": {"base_url": f"http://127.0.0.1:{port}/v1"}})
    run_id = server.send("hi")
    [step] = until(lambda: server.queue(stuck=1))
    assert step["attempts"] >= 4
    until(lambda: "cannot be reached" in server.run(run_id)["why"])
    revived = Model(port)
    try:
        assert server.wait(run_id)["reply"] == "Hello."
    finally:
        revived.close()


@pytest.mark.parametrize(("autonomous", "status"), [(False, "failed"), (True, "waiting")])
def test_a_chat_gives_up_after_an_hour_and_unattended_work_does_not(
    server, model, autonomous, status
):
    model.script("go", fail(503, Retry_After=2000))
    run = server.turn("go", "waiting", autonomous=autonomous)
    server.post(f"steps/{run['steps'][0]['id']}/retry")
    until(lambda: len(model.requests) == 2)
    assert ("within an hour" in server.wait(run["id"], status)["why"]) != autonomous


def test_replies_that_keep_breaking_off_are_not_paid_for_without_end(server, model):
    model.script("go", events(PARTIAL))
    run_id = server.send("go", autonomous=True)

    def has_failed():
        run = server.run(run_id)
        if run["status"] == "waiting":
            server.request("POST", "/api/steps/s1/retry")
        return run["status"] == "failed" and run

    assert until(has_failed)["unpriced_calls"] == len(model.requests) == 6


def test_empty_replies_get_bounded_retries_then_the_next_route_then_fail(server, model):
    server.configure(routes=BOTH)
    model.script("go", by_model(one=say(" "), two=say("", finish="length")))
    run = server.turn("go", "failed")
    assert [body["model"] for body in model.requests] == ["one", "one", "one", "two"]
    assert "local:one: the reply was empty" in run["why"] and "token limit" in run["why"]
    assert run["cost_usd"] == 0.004


def test_a_tool_call_written_as_text_is_asked_for_once_more(server, model):
    markup = say('Sure. <tool_call>{"name": "workspace_list"}</tool_call>')
    model.script("mends", tries(markup, say("Use `<tool_call>` tags.")))
    model.script("insists", markup)
    assert server.turn("mends")["reply"] == "Use `<tool_call>` tags."
    assert "Make a real tool call" in model.requests[-1]["messages"][-1]["content"]
    run = server.turn("insists", "failed")
    assert len(model.asked("insists")) == 2
    assert "<tool_call>" not in json.dumps(run)


def test_reasoning_goes_back_only_to_the_model_that_wrote_it(server, model):
    server.configure(routes=BOTH)
    details = [{"type": "reasoning.encrypted", "data": "opaque"}]
    signed = call("workspace_list") | {"extra_content": {"google": {"thought_signature": "sig"}}}
    first = use(signed, reasoning_details=details, reasoning_content="hm")
    model.script("go", first, by_model(one=fail(404, "gone"), two=say("ok")))
    server.turn("go")
    to_author, to_other = (body["messages"][2] for body in model.requests[1:])
    assert (to_author["reasoning_details"], to_author["reasoning_content"]) == (details, "hm")
    assert to_author["tool_calls"][0]["extra_content"] == signed["extra_content"]
    assert set(to_other) == {"role", "content", "tool_calls"}
    assert "extra_content" not in to_other["tool_calls"][0]


def test_a_server_that_does_not_stream_and_odd_characters(server, model):
    message = {"role": "assistant", "content": "whole"}
    model.script("plain", respond(200, {"choices": [{"message": message}], "usage": {"cost": 0}}))
    model.script("odd", say("a\u2028b\x85c \ud83d"))
    run = server.turn("plain")
    assert (run["reply"], run["cost_usd"]) == ("whole", 0)
    assert server.turn("odd")["reply"] == "a\u2028b\x85c \ufffd"


def test_a_kept_connection_that_the_server_drops_costs_no_retry(server, model):
    def answer_then_drop_the_next_request(exchange):
        body = json.dumps({"choices": [{"message": {"content": "first"}}]}).encode()
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        exchange.rfile.read(1)

    model.script("go", answer_then_drop_the_next_request)
    assert server.turn("go")["reply"] == "first"
    assert server.turn("hi")["steps"][0]["attempts"] == 1


def test_with_no_provider_the_server_starts_and_says_how_to_add_one(crew, model):
    (crew.home / "config.yaml").unlink()
    run = crew.start().turn("hi", "failed")
    assert "crew init" not in crew.log.read_text() and "crew init" in run["why"]
    crew.configure()
    crew.post(f"steps/{run['steps'][0]['id']}/retry")
    crew.wait(run["id"])


def test_openrouter_gets_one_session_id_for_a_conversation(crew, model):
    crew.configure(providers={"openrouter": model.url}, routes=["openrouter:a/b"])
    crew.write("env", "OPENROUTER_API_KEY=a-key-for-tests")
    crew.turn("again", after=crew.start().turn("hello")["id"])
    crew.turn("elsewhere")
    first, second, third = (body["session_id"] for body in model.requests)
    assert first == second != third
