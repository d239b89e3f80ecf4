"""The shapes that providers are known to send."""

import json
import threading
from contextlib import nullcontext, suppress

import pytest

from crew.config.schema import Price
from crew.models import client
from crew.models.faults import ModelFault, fault_from
from crew.models.messages import ModelMessage, ModelRequest, Reply
from crew.models.protocols.chat import ChatCompletions
from crew.models.protocols.usage import usage_in
from crew.models.routes import Endpoint


def assembled(*deltas):
    reply = Reply()
    for delta in deltas:
        ChatCompletions().absorb({"choices": [{"delta": delta}]}, reply)
    return reply


def piece(name=None, arguments="", **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


@pytest.mark.parametrize(
    "deltas",
    [
        [
            piece("a", "{", index=0),
            piece("b", "{", index=1),
            piece(None, "}", index=0),
            piece(None, "}", index=1),
        ],
        [piece("a", "{}"), piece("b", "{}")],
        [piece("a", "{}", index=0, id="1"), piece("b", {}, index=0, id="2")],
        [
            piece("a", "{", index=0, id="1"),
            piece("a", "}", index=0, id="1"),
            piece("b", "{}", index=1),
        ],
        [piece("a", index=0), piece(None, "{}"), piece("b", index=1), piece(None, "{}")],
        [piece("a", "{", id="1"), piece("a", "}", id="1"), piece("b", "{}", id="2")],
        [piece("a", "{}", index=0, id=""), piece("b", "{}", index=0, id="")],
    ],
    ids=["interleaved", "no index", "one index", "name again", "index once", "id again", "no ids"],
)
def test_calls_are_joined(deltas):
    assert [(c.name, c.arguments) for c in assembled(*deltas).calls] == [("a", "{}"), ("b", "{}")]


@pytest.mark.parametrize(("second", "calls"), [("{}", ["{}"]), ('{"n":2}', ["{}", '{"n":2}'])])
def test_under_one_index_and_id_only_other_arguments_are_another_call(second, calls):
    pieces = (piece("a", arguments, index=0, id="x") for arguments in ("{}", second))
    assert [each.arguments for each in assembled(*pieces).calls] == calls


def test_reasoning_text_is_joined_and_keeps_its_late_signature():
    def details(**item):
        return {"reasoning_details": [{"type": "reasoning.text"} | item]}

    sealed = {"type": "reasoning.encrypted", "data": "x"}
    reply = assembled(
        details(text="a"),
        details(text="b"),
        {"content": "Hi"},
        details(signature="s"),
        details(**sealed),
    )
    assert reply.reasoning == {
        "reasoning_details": [{"type": "reasoning.text", "text": "ab", "signature": "s"}, sealed]
    }


def test_the_cost_of_the_owners_own_upstream_key_counts():
    usage = {"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}
    assert Reply(usage=usage_in(usage)).cost(None) == pytest.approx(0.21)
    assert Reply(usage=usage_in({"cost": -1})).cost(None) is None


@pytest.mark.parametrize(
    ("error", "status", "headers", "kind"),
    [
        ({"code": 402, "message": "credits"}, 402, {}, "account"),
        ({"code": 402, "message": "in flight"}, 402, {"retry-after": "3"}, "down"),
        ({"code": "insufficient_quota"}, 429, {}, "account"),
        ({"code": 500, "metadata": {"error_type": "authentication"}}, 200, {}, "account"),
        ({"code": "429"}, 200, {"retry-after": "soon"}, "down"),
        ({"message": "the request exceeds the available context size"}, 500, {}, "overflow"),
        ({"message": "flagged"}, 403, {}, "rejected"),
        ("plain text", 504, {}, "down"),
        (
            {"message": "Request too large for model x", "code": "rate_limit_exceeded"},
            413,
            {},
            "overflow",
        ),
        ({"message": "Request too large for gpt in organization o"}, 429, {}, "overflow"),
        ({"message": "Rate limit for this context window tier"}, 429, {}, "down"),
        ({"message": "Shorten it", "code": "context_length_exceeded"}, 400, {}, "overflow"),
        ({"code": "bio_policy", "message": "No."}, 200, {}, "rejected"),
        ("an HTML page", 413, {}, "overflow"),
        ({"message": "Failed to call a function", "code": "tool_use_failed"}, 400, {}, "garbled"),
        ({"type": "invalid_request_error", "code": "tool_use_failed"}, 200, {}, "garbled"),
        ({"type": "overloaded_error", "message": "Overloaded"}, 200, {}, "down"),
        ({"type": "authentication_error", "message": "invalid x-api-key"}, 401, {}, "account"),
        ({"message": "JSON schema conversion failed"}, 500, {}, "rejected"),
    ],
)
def test_errors_are_sorted_by_what_to_do(home, error, status, headers, kind):
    assert fault_from(error, status, headers, Endpoint("p", "http://p")).kind == kind


@pytest.mark.parametrize("model_id", ["anthropic/x", "~anthropic/claude-sonnet-latest"])
def test_openrouters_own_fields_go_only_to_openrouter(model_id):
    def fields(provider, url="http://p"):
        protocol = client.protocol_at(Endpoint(provider, url))
        return json.loads(protocol.body(ModelRequest(f"{provider}:{model_id}", [])))

    assert fields("openrouter").keys() - fields("local").keys() == {
        "plugins",
        "cache_control",
        "max_tokens",
    }
    assert fields("mine", "https://openrouter.ai/api/v1") == fields("openrouter")


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"prompt_tokens": 35, "completion_tokens": 12, "total_tokens": 109}, 35 * 2 + 74 * 10),
        ({"prompt_tokens": 100, "completion_tokens": 0, "prompt_cache_hit_tokens": 90}, 20 + 45),
        (
            {
                "input_tokens": 100,
                "output_tokens": 1,
                "input_tokens_details": {"cached_tokens": 50, "cache_write_tokens": 40},
            },
            20 + 25 + 100 + 10,
        ),
        (
            {
                "prompt_tokens": 9,
                "completion_tokens": 5,
                "total_tokens": 14,
                "completion_tokens_details": {"reasoning_tokens": 4},
            },
            18 + 50,
        ),
    ],
)
def test_thinking_and_cached_tokens_have_their_prices(usage, dollars):
    price = Price(input=2e6, cached_input=0.5e6, output=10e6)
    assert Reply(usage=usage_in(usage)).cost(price) == pytest.approx(dollars)


def test_trickled_headers_end_at_the_deadline_and_close_the_socket(model):
    hung_up = threading.Event()

    def trickle(exchange):
        with suppress(OSError):
            exchange.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not exchange.server.closing.wait(0.02):
                exchange.wfile.write(b"x")
        hung_up.set()

    model.script("go", trickle)
    request = ModelRequest("p:one", [ModelMessage("user", "go")])
    with pytest.raises(ModelFault, match="no whole reply"):
        client.complete(Endpoint("p", model.url), request, reply := Reply(), 0.3)
    assert hung_up.wait(60) and reply.may_be_billed


def test_a_reply_that_never_ends_is_not_asked_for_again(model, monkeypatch):
    def endless(exchange):
        exchange.begin(200, "text/event-stream")
        while not exchange.server.closing.wait(0.01):
            exchange.wfile.write(b'data: {"choices": [{"delta": {"reasoning": "hm"}}]}\n\n')

    monkeypatch.setattr("crew.models.http.WHOLE_REPLY_FACTOR", 1.2)
    model.script("go", endless)
    request = ModelRequest("p:one", [ModelMessage("user", "go")])
    with pytest.raises(ModelFault, match="still coming") as caught:
        client.complete(Endpoint("p", model.url), request, Reply(), 1)
    assert caught.value.kind == "rejected"


@pytest.mark.parametrize(
    ("no_proxy", "is_direct"),
    [("other.test", False), ("127.1", True), ("127.1:PORT", True), ("http://127.1", True)],
)
def test_a_proxy_is_used_unless_the_host_is_excluded(model, monkeypatch, no_proxy, is_direct):
    # The stand-in is the proxy too, and answers a proxy's request with 404.
    monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", no_proxy.replace("PORT", str(model.server_port)))
    at = Endpoint("p", model.url.replace("127.0.0.1", "127.1"))
    with nullcontext() if is_direct else pytest.raises(ModelFault, match="404"):
        assert client.get_json(at, "/models") == {"data": model.listing}


@pytest.mark.parametrize(
    ("said", "limit"),
    [
        ("max_tokens: 16000 > 8192, which is the maximum allowed", 8192),
        ("input length and `max_tokens` exceed context limit: 199000 + 16000 > 200000", None),
        ("max_tokens must be at most 64000", None),
    ],
)
def test_a_reply_limit_is_only_ever_lowered(home, said, limit):
    at = Endpoint("p", "http://p", protocol="anthropic")
    better = client.refitted(at, ModelRequest("p:m", []), fault_from(said, 400, {}, at))
    assert (better and better.reply_limit) == limit
