"""One history, through every protocol and every provider's rules."""

import io
import itertools
import json
import re

import PIL.Image
import pytest

from tests.support.crew import until
from tests.support.model import Hold, by_model, call, echo, fail, named_events, say, tries, use

PROTOCOLS = ("chat", "responses", "anthropic")


def set_up(crew, *routes, **settings):
    providers = {name: {"base_url": crew.model.url, "protocol": name} for name in PROTOCOLS}
    crew.configure(providers=providers, routes=list(routes), **settings)


def work(word):
    return use(
        call("shell_run", command=f"echo {word} >> log"),
        call("workspace_list"),
        reasoning=f"On {word}.",
        content="At it.",
    )


@pytest.mark.parametrize(("first", "second"), list(itertools.product(PROTOCOLS, repeat=2)))
def test_a_delegated_turn_finishes_through_a_kill_and_a_fallback(crew, model, first, second):
    set_up(crew, f"{first}:one", f"{second}:two")
    cut = tries(held := Hold(), fail(404))
    model.script("the child", work("a"), by_model(one=cut, two=work("b")), say("Child done."))
    delegating = use(call("delegate", agent="master", task="the child"), reasoning="Delegate.")
    model.script("top", delegating, by_model(one=fail(404), two=echo))
    run_id = crew.start().send("top", autonomous=True)
    until(lambda: held.arrivals)
    crew.restart()
    assert crew.wait(run_id)["reply"].endswith("Child done.") and crew.lines("log") == ["a", "b"]
    for data in model.sent:  # Reasoning goes back to its own route, and to no other.
        own, foreign = (b"On a.", b"On b.") if b'"model":"one"' in data else (b"On b.", b"On a.")
        assert foreign not in data and (own in data) == (b"echo " + own[3:4] in data)
    # The call that the kill cut may have been billed.
    assert crew.sql("SELECT count(*), count(prompt_tokens) FROM spend") == [(6, 5)]


@pytest.mark.parametrize("protocol", ["responses", "anthropic"])
def test_images_params_a_cut_answer_and_the_caches_share(crew, model, protocol):
    route = f"{protocol}:one"
    price = {"input": 2000, "cached_input": 200, "output": 10_000}
    set_up(crew, route, vision_routes=[route], prices={route: price})
    params = "{temperature: 0.5, metadata: {user_id: '12'}, top_k: 3, verbose: true, effort: none}"
    crew.write(
        "config.yaml", f'{(crew.home / "config.yaml").read_text()}params: {{"{route}": {params}}}'
    )
    PIL.Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "PNG")
    crew.put("a.png", picture.getvalue())
    model.script("look", say("Half of", finish="length"))
    run = crew.start().turn("look\nFILE: a.png")
    sent = json.loads(model.sent[0])
    assert b"iVBOR" in model.sent[0] and "cut this answer short" in run["notes"][0]
    given = {
        "temperature": 0.5,
        "metadata": {"user_id": "12"},
        "top_k": 3,
        "verbose": True,
        "effort": "none",
    }
    assert given.items() <= sent.items()
    assert run["cost_usd"] == pytest.approx((10 * 2000 + 70 * 200 + 20 * 2500 + 10 * 10_000) / 1e6)
    assert run["steps"][0]["cached_tokens"] == 70
    for page in ("/costs", "/runs/r1"):
        assert "Input from the cache</dt><dd>70%" in crew.request("GET", page).text


STARTED = {"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}


@pytest.mark.parametrize(
    ("protocol", "events"),
    [
        ("anthropic", [STARTED, {"type": "error", "error": {"type": "overloaded_error"}}]),
        ("anthropic", [STARTED]),
        ("responses", [{"type": "response.output_text.delta", "delta": "Half"}]),
        (
            "responses",
            [{"type": "response.failed", "response": {"error": {"code": "server_error"}}}],
        ),
    ],
)
def test_a_stream_that_breaks_is_asked_again_and_its_cost_is_unknown(crew, model, protocol, events):
    set_up(crew, f"{protocol}:one", prices={f"{protocol}:one": {"input": 1, "output": 1}})
    model.script("go", tries(named_events(*events), say("Whole.")))
    run = crew.start().turn("go")
    assert (run["reply"], run["unpriced_calls"]) == ("Whole.", 1)


def test_thinking_that_a_new_tool_has_unbound_is_left_out(crew, model):
    crew.basics["providers"]["local"]["protocol"] = "anthropic"  # A gateway, with no late tools.
    crew.configure()
    model.script(
        "go", use(call("tool_search", query="wiki_read"), reasoning="Hm."), work("a"), say("Done.")
    )
    run = crew.start().turn("go", autonomous=True)
    assert "earlier reasoning" in run["notes"][0] and len(model.sent) == 4
    assert b"Hm." not in model.sent[-1] and b"On a." in model.sent[-1]


def test_thinking_with_a_budget_waits_for_a_turn_of_its_own(crew, model):
    thinking = {"thinking": {"type": "enabled", "budget_tokens": 20_000}}
    set_up(crew, "chat:one", "anthropic:two", params={"anthropic:two": thinking})
    model.script("go", work("a"), by_model(one=fail(404), two=say("Done.")))
    model.script("again", by_model(one=fail(404), two=say("Done.")))
    crew.start().turn("go", autonomous=True), crew.turn("again", after="r1")
    midway, afresh = (json.loads(data) for data in model.sent if b'"two"' in data)
    assert "thinking" not in midway and afresh["max_tokens"] > afresh["thinking"]["budget_tokens"]


def rounds_in(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


def gemini(body):
    if not all("extra_content" in each["tool_calls"][0] for each in rounds_in(body)):
        return "Function call is missing a thought_signature in functionCall parts."
    return None


def deepseek(body):
    if not all("reasoning_content" in each for each in rounds_in(body)):
        return "The `reasoning_content` in the thinking mode must be passed back to the API."
    return None


def mistral(body):
    for each in (each["id"] for said in rounds_in(body) for each in said["tool_calls"]):
        if not re.fullmatch(r"[a-zA-Z0-9]{9}", each):
            return f"Tool call id was {each} but must be a-z, A-Z, 0-9, with a length of 9."
    if ("tool", "user") in itertools.pairwise(message["role"] for message in body["messages"]):
        return "Unexpected role 'user' after role 'tool'"
    return None


@pytest.mark.parametrize(
    ("rule", "model_id"),
    [(gemini, "gemini-3"), (deepseek, "deepseek-chat"), (mistral, "mistral-small")],
)
@pytest.mark.parametrize("known_by", ["name", "model", "complaint"])
def test_another_routes_calls_are_fitted_to_the_fallback(crew, model, rule, model_id, known_by):
    name = rule.__name__ if known_by == "name" else "gateway"
    second, refusals = model_id if known_by == "model" else "two", []
    crew.basics["providers"][name] = {"base_url": model.url}
    crew.configure(routes=["local:one", f"{name}:{second}"])
    model.refuses = lambda body: (
        body["model"] == second and (why := rule(body)) and (refusals.append(why) or why)
    )
    model.script("go", work("a"), by_model(one=fail(404), **{second: say("Done.")}))
    run_id = crew.start().send("go")
    [approval] = crew.approvals()
    crew.cli("steer", run_id, "Also hurry.")
    crew.decide(approval)
    run = crew.wait(run_id)
    assert (run["reply"], run["notes"], bool(refusals)) == ("Done.", [], known_by == "complaint")


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_released_provider_of_that_name_keeps_its_protocol_and_gets_no_key(crew, model, name):
    crew.configure(providers={name: {"base_url": model.url}}, routes=[f"{name}:one"])
    crew.write("env", f"{name.upper()}_API_KEY=the-makers-key")
    model.paths = ["/v1/chat/completions"]
    assert (crew.cli("ask", "hi").stdout, model.keys) == ("Hello.\n", [None])
