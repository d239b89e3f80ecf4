"""The shapes that providers are known to send."""

import json
from contextlib import nullcontext

import pytest

from crew.models import client
from crew.models.faults import ModelFault, fault_from
from crew.models.messages import ModelRequest, Reply
from crew.models.protocols.chat import ChatCompletions, usage_in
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
    ],
)
def test_errors_are_sorted_by_what_to_do(home, error, status, headers, kind):
    assert fault_from(error, status, headers, Endpoint("p", "http://p")).kind == kind


def test_openrouters_own_fields_go_only_to_openrouter():
    plain, special = (
        json.loads(ChatCompletions().body(ModelRequest(f"{provider}:anthropic/x", [])))
        for provider in ("local", "openrouter")
    )
    assert special.keys() - plain.keys() == {"plugins", "cache_control"}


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
