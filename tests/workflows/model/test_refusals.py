"""Whatever a provider refuses in a conversation, that conversation goes on."""

import json

import pytest

from tests.support.model import by_model, call, fail, respond, say, tries, use
from tests.support.tools import offered

TOOLS = "".join(
    f"@tool(read_only=True)\ndef {name}() -> str:\n    'A tool.'\n    return 'ok'\n"
    for name in ("first_one", "odd_one", "odd_two", "last_one")
)


def refusing(word, why="Bad request"):
    return lambda body: why if word in json.dumps(body) else None


@pytest.mark.parametrize(
    "wording",
    [
        "Invalid schema for function '{name}'",
        "tools.{at}.custom.input_schema: bad",
        "* GenerateContentRequest.tools[0].function_declarations[{at}].parameters: bad",
        "Unsupported schema",
    ],
)
def test_refused_tools_are_dropped_with_a_notice_and_stay_dropped(crew, model, wording):
    def refuses(body):
        names = (tool["function"]["name"] for tool in body["tools"])
        odd = (wording.format(name=name, at=at) for at, name in enumerate(names) if "odd" in name)
        return next(odd, None)

    crew.tools(TOOLS if "{" in wording else TOOLS.replace("odd_two", "fine_two"))
    model.refuses = refuses
    [notice] = crew.start().turn("hi")["notes"]
    assert "odd_one" in notice and {"first_one", "last_one", "workspace_list"} <= {*offered(model)}
    asked = len(model.requests)
    crew.restart()
    assert crew.turn("again", after="r1")["notes"] == [] and len(model.requests) == asked + 1


def test_a_refused_message_is_left_out_of_the_next_turn_and_nothing_else_is(server, model):
    model.refuses = refusing("poison")
    server.turn("the start")
    assert "leaves that out" in server.turn("some poison", "failed", after="r1")["why"]
    assert len(model.requests) == 2
    assert "“some poison”" in server.turn("and now?", after="r1")["notes"][0]
    assert "the start" in json.dumps(model.requests[-1]) and "Hello." in json.dumps(
        model.requests[-1]
    )
    assert server.turn("and then?", after="r1")["notes"] == []


@pytest.mark.parametrize("how", ["write", "retry"])
def test_a_refused_result_is_left_out_but_the_model_knows_of_its_call(server, model, how):
    server.put("page", "poison")
    model.refuses = refusing("poison")
    model.script("read it", use(call("workspace_read", path="page")), say("Read."))
    server.turn("read it", "failed")
    if how == "retry":
        server.cli("retry", "r1")
    run = server.wait("r1") if how == "retry" else server.turn("and now?", after="r1")
    assert "workspace_read" in run["notes"][0] and "(status: ok)" in model.results()[0]


def test_a_filtered_result_is_left_out_at_once_and_the_one_beside_it_stays(server, model):
    server.put("bad", "poison"), server.put("good", "wholesome")
    model.refuses = refusing("poison", "Content Exists Risk")
    reads = (call("workspace_read", path=name) for name in ("good", "bad"))
    model.script("read them", use(*reads), say("Read."))
    assert "workspace_read “bad”" in server.turn("read them")["notes"][0]
    assert model.results()[0] == "wholesome" and "hidden" in model.results()[1]


def test_what_was_taken_long_ago_costs_only_the_turns_up_to_it(server, model):
    for text in ("one", "poison", "three", "four"):
        server.turn(text, after="r1" if text != "one" else None)
    model.refuses = refusing("poison")
    server.turn("five", "failed", after="r1")
    assert "the messages up to" in server.turn("six", after="r1")["notes"][0]
    assert all(word in json.dumps(model.requests[-1]["messages"][1:]) for word in ("three", "five"))


def test_a_refusal_of_everything_takes_nothing_from_the_chat(server, model):
    server.turn("the start")
    model.refuses = lambda body: "That model is not for you"
    for _ in range(3):
        assert "not for you" in server.turn("hello?", "failed", after="r1")["why"]
    model.refuses = lambda body: None
    assert server.turn("hi", after="r1")["notes"] == []
    assert json.dumps(model.requests[-1]).count("hello?") == 3


def test_a_route_that_takes_it_all_is_asked_before_anything_is_left_out(server, model):
    server.configure(routes=["local:one", "local:two"])
    model.script("hi", by_model(one=fail(400), two=say("Fine.")))
    server.turn("the start")
    assert [server.turn("hi", after="r1")["notes"] for _ in range(2)] == [[], []]


@pytest.mark.parametrize("status", [413, 429])
def test_one_long_message_does_not_end_a_chat(server, model, status):
    too_large = fail(status, "Request too large for model `x` on tokens per minute (TPM)")
    model.script(
        "", lambda exchange: (too_large if len(model.sent[-1]) > 30_000 else say("Fine."))(exchange)
    )
    assert "too long" in server.turn("word " * 20_000, "failed")["why"]
    assert server.turn("hi", after="r1")["reply"] == "Fine."


def test_a_malformed_call_that_the_provider_caught_is_asked_for_again(server, model):
    error = {"message": "Failed to call a function.", "code": "tool_use_failed"}
    model.script("go", tries(respond(400, {"error": error}), say("Fine.")))
    run = server.turn("go")
    assert (run["reply"], run["unpriced_calls"]) == ("Fine.", 1)


def test_what_was_left_out_does_not_come_back_in_a_summary(server, model):
    server.configure(context_window=8000)
    model.refuses = refusing("poison")
    server.turn("the start"), server.turn("some poison", "failed", after="r1")
    notes = [server.turn("word " * 1200, after="r1")["notes"] for _ in range(3)]
    assert list(map(len, notes)) == [1, 0, 0] and "in short" in json.dumps(model.requests[-1])


@pytest.mark.parametrize("finish", ["content_filter: PROHIBITED_CONTENT", "stop"])
def test_a_history_that_gets_only_empty_replies_does_not_end_a_chat(server, model, finish):
    def answer(exchange):
        is_spoiled = b"poison" in model.sent[-1]
        return (say("", finish=finish) if is_spoiled else say("Fine."))(exchange)

    model.script("", answer)
    server.turn("poison", "failed")
    assert server.turn("hi", after="r1")["reply"] == "Fine."


def test_an_answer_that_a_filter_stopped_is_said_to_be_cut(server, model):
    model.script("go", say("Step one is to", finish="content_filter"))
    assert "content filter" in server.turn("go")["notes"][0]


def test_a_tool_that_is_searched_for_again_gets_another_try(server, model):
    model.refuses = refusing(
        'Read a page of your wiki or, with no title, list the pages.", "par',
        "'wiki_read' at input[3].tools[0]",
    )
    model.script("load", use(call("tool_search", query="wiki_read")), say("Loaded."))
    server.turn("load")
    assert "wiki_read" not in offered(model) and "workspace_list" in offered(model)
    model.refuses = lambda body: None
    server.turn("load", after="r1")
    assert "wiki_read" in offered(model)


def test_a_search_that_finds_nothing_does_not_cost_the_next_message(server, model):
    model.refuses = refusing("poison")
    server.turn("the start"), server.turn("poison 1", "failed", after="r1")
    assert "other words" in server.turn("poison 2", "failed", after="r1")["why"]
    assert server.turn("harmless", after="r1")["reply"] == "Hello."
