"""No call goes uncounted, and none is paid for twice."""

import itertools
import json
import time

import pytest

from tests.support.caching import hold_chat
from tests.support.crew import until
from tests.support.model import Hold, call, delta_event, events, fail, say, text_of, tries, use


def affording(tokens):
    def move(exchange):
        if (asked := exchange.body["max_tokens"]) <= tokens:
            return say("Fine.")(exchange)
        why = f"You requested up to {asked} tokens, but can only afford {tokens}."
        return fail(402, f"This request requires more credits, or fewer max_tokens. {why}")(
            exchange
        )

    return move


def test_a_small_balance_gets_a_shorter_reply_and_none_is_no_credit(crew, model):
    crew.configure(providers={"openrouter": {"base_url": model.url}}, routes=["openrouter:one"])
    crew.write("env", "OPENROUTER_API_KEY=some-key")
    model.script("go", affording(3000))
    crew.start().turn("go"), crew.turn("go")
    assert [body["max_tokens"] for body in model.requests] == [16_000, 2700, 2700]
    model.script("go", affording(20))
    assert "Add credit" in crew.turn("go", "failed")["why"]


def test_a_slow_reply_that_keeps_coming_is_asked_for_once(server, model):
    server.configure(model_timeout_seconds=2)
    slowly = [(delta_event({"reasoning": "hm"}), lambda _: time.sleep(0.2)) for _ in range(15)]
    model.script(
        "go", events(*itertools.chain(*slowly), delta_event({"content": "Fine."}), "[DONE]")
    )
    assert (server.turn("go")["reply"], len(model.requests)) == ("Fine.", 1)


def test_each_call_that_was_cut_or_fell_silent_is_counted_but_a_refusal_is_not(server, model):
    model.script("go", tries(held := Hold(), held, fail(503), held, say("Fine.")))
    run_id = server.send("go")
    for kills in (1, 2):
        until(lambda: held.arrivals == kills)  # noqa: B023
        server.kill()
        server.configure(model_timeout_seconds=300 if kills == 1 else 1)
        server.start()
    run = server.wait(run_id)
    assert (run["unpriced_calls"], run["cost_usd"]) == (3, 0.001)


def test_a_paid_route_with_no_price_is_warned_of_once(crew, model):
    crew.basics["providers"]["local"]["api_key_env"] = "KEY"
    crew.configure()
    crew.write("env", "KEY=some-key").chmod(0o600)
    model.script("go", say("Fine.", cost=None))
    assert "no cost cap covers it" in crew.cli_json("check")["warnings"][0]
    assert "no cost cap covers it" in crew.start().turn("go")["notes"][0]
    crew.restart()
    assert crew.turn("go")["notes"] == [] and "no cost cap" in crew.request("GET", "/costs").text
    crew.configure(prices={"local:one": {"input": "$1", "output": 2}})
    assert crew.cli_json("check")["warnings"] == []


@pytest.mark.parametrize(
    ("name", "protocol"), [("local", "chat"), ("openai", "responses"), ("anthropic", "anthropic")]
)
def test_saving_and_loading_leave_the_start_of_the_request_alone(crew, model, name, protocol):
    crew.configure(
        providers={name: {"base_url": model.url, "protocol": protocol}}, routes=[f"{name}:one"]
    )
    hold_chat(crew.start(), 7)
    crew.restart()
    crew.turn("more", after="r1")
    assert len({text_of(body["messages"][0]) for body in model.requests}) == 1
    shown = [
        [t for t in json.loads(data)["tools"] if not t.get("defer_loading")] for data in model.sent
    ]
    assert b"Read a page of your wiki" in model.sent[-1]
    assert shown[-1][: len(shown[0])] == shown[0] and (shown[-1] == shown[0]) == (
        protocol != "chat"
    )


@pytest.mark.parametrize(
    "change", ["the owner's", "another chat's", "forgetting", "correcting", "a trim"]
)
def test_the_prompt_shows_any_memory_that_the_history_does_not(server, model, change):
    def prompt():
        server.turn("hi", after="r1")
        return text_of(model.requests[-1]["messages"][0])

    model.script("keep", use(call("fact_save", name="tea", text="Likes oolong.")), say("Kept."))
    server.turn("keep")
    assert "oolong" not in prompt()
    if change == "the owner's":
        server.write("users/owner/USER.md", "Tall.")
    elif change == "another chat's":
        model.script("note", use(call("memory_save", text="Tall.")), say("Noted."))
        server.turn("note")
    elif change in ("forgetting", "correcting"):
        server.write("users/owner/USER.md", "Tall.")
        assert "oolong" in prompt()
        instead = "Likes mint." if change == "correcting" else ""
        model.script("forget", use(call("fact_save", name="tea", text=instead)), say("Gone."))
        server.turn("forget", after="r1")
    else:
        server.configure(context_window=8000)
        for _ in range(3):
            server.turn("word " * 1200, after="r1")
    assert ("oolong" in prompt()) == (change not in ("forgetting", "correcting"))


@pytest.mark.parametrize("then", ["retry", "cancel"])
def test_a_cut_call_is_counted_once_whatever_follows(server, model, then):
    model.script("go", tries(held := Hold(), fail(404), say("Fine.")))
    server.send("go")
    until(lambda: held.arrivals)
    server.kill()
    if then == "retry":
        server.start().wait("r1", "failed")
    server.cli(then, "r1")
    if then == "retry":
        server.wait("r1")
    assert server.sql("SELECT route FROM spend WHERE cost IS NULL") == [("local:one",)]


def test_slips_in_prices_and_params_are_pointed_out(crew, model):
    by_the_token = {"input": 0.000002, "output": 0.00001}
    crew.configure(prices={"local:ONE": by_the_token}, params={"local:one": {"temprature": 1}})
    misnamed, tiny = crew.cli_json("check")["warnings"]
    assert "Did you mean local:one?" in misnamed and "by the million" in tiny
    model.refuses = lambda body: "Unknown parameter: temprature"
    assert "temprature under params" in crew.cli("ask", "hi", expect=1).stderr
    crew.configure(params={"local:one": {"temperature:0.2": None}})
    assert "space after the colon" in crew.cli("check", expect=2).stderr
