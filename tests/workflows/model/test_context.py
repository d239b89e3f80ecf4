import json
from itertools import count, pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crew.db.tables import Call, Message
from crew.models import trimming
from crew.models.history import Entry, History, Trim
from crew.models.messages import ModelRequest
from crew.models.protocols.chat import ChatCompletions
from tests.support.crew import kinds, until
from tests.support.model import Hold, by_model, call, echo, fail, fault_in, say, text_of, tries, use

SUMMARY = "has grown too long"
TOO_LONG = fail(400, "This model's maximum context length is 4000 tokens")
sizes = st.sampled_from([1, 30, 400, 3000])
rounds = st.tuples(
    st.sampled_from(["round", "round", "steer", "crew", "posted"]),
    st.lists(sizes, min_size=1, max_size=3),
)
turns = st.lists(
    st.tuples(sizes, st.lists(rounds, max_size=6), st.booleans()), min_size=1, max_size=5
)


def entries_of(told):
    ids, entries = count(1), []

    def add(run, role, text, results=()):
        message = Message(id=next(ids), run_id=run, role=role, text=text, created_at=1e9)
        made = {"message_id": message.id, "tool": "look"}
        calls = [Call(wire_id=f"c{next(ids)}", result="é" * n, **made) for n in results]
        entries.append(Entry(message, calls))

    for run, (size, steps, answered) in enumerate(told, 1):
        add(run, "user", f"request {run} " + "r" * size)
        for kind, results in steps:
            if kind == "round":
                add(run, "assistant", "", results)
            else:
                text = {"steer": f"steer {run}", "crew": "[Crew] Go on.", "posted": "News"}[kind]
                add(run, "posted" if kind == "posted" else "user", text)
        if answered and run < len(told):
            add(run, "assistant", "a" * size)
    return entries


@settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(turns, st.lists(st.integers(-100, 12_000), min_size=1, max_size=3))
def test_trimming_at_any_budget_leaves_a_valid_history(home, told, rooms):
    entries, run, trim = entries_of(told), len(told), Trim()
    for room in rooms:
        before, trim = trim, trimming.trim_to_fit(entries, trim, run, "a:b", room)
        assert trim.dropped_to >= before.dropped_to and trim.stubbed_to >= before.stubbed_to
        history = History(run, "a:b", trim, entries)
        body = json.loads(ChatCompletions().body(ModelRequest("a:b", history.messages)))
        assert fault_in({"messages": body["messages"]}) is None
        assert body["messages"][0]["role"] == "user"
        sent = json.dumps(body["messages"])
        for said in (each.message for each in entries if each.message.run_id == run):
            assert said.text in sent or not said.text.startswith(("request", "steer"))
        if trimming.request_size(entries, run, "a:b") + trimming.summary_room(room) + 200 <= room:
            assert history.size <= room


def reader(total):
    numbers = count()
    return lambda exchange: (
        use(call("workspace_read", path=f"./{'./' * (n % 2)}file"))
        if (n := next(numbers)) < total
        else say("done")
    )(exchange)


def size_of(body):
    return len(json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode())


def test_a_500_step_job_stays_inside_a_small_window_with_few_changes_of_prefix(crew, model):
    model.listing = [{"id": "one", "context_length": 8000}]
    crew.configure(max_steps=600, cost_cap_usd=None)
    crew.agent("master", tools=["workspace_read"])
    crew.put("file", "word " * 150)
    read = reader(500)
    model.move_for = lambda messages: (
        say("All read so far.") if SUMMARY in text_of(messages[0]) else read
    )
    run = crew.start().turn("the long job")
    summaries = [step for step in run["steps"] if step["kind"] == "summarise"]
    assert run["reply"] == "done" and 3 < len(summaries) < 25
    assert {step["cost_usd"] for step in summaries} == {0.001}
    assert max(map(size_of, model.requests)) < 8000 * 3
    sent = [body["messages"] for body in model.requests if "tools" in body]
    assert all("the long job" in text_of(messages[1]) for messages in sent)
    assert "All read so far." in text_of(sent[-1][1])
    assert sum(later[: len(earlier)] != earlier for earlier, later in pairwise(sent)) < 75
    assert crew.sql("SELECT count(*) FROM call WHERE length(result) = 750") == [(500,)]


def test_an_old_result_is_a_stub_that_can_be_read_back(crew, model):
    crew.configure(context_window="4k")
    crew.agent("master", tools=["workspace_read"])
    crew.put("file", "a" * 4000 + " the end")
    first, second = (call("workspace_read", path=path) for path in ("file", "./file"))
    model.script("go", use(first), use(second), use(call("tool_output_read", id=first["id"])), echo)
    run = crew.start().turn("go")
    assert f'tool_output_read(id="{first["id"]}")' in model.results()[0]
    assert run["reply"].endswith("the end") and "summarise" not in kinds(run)


def chat_until(crew, is_enough):
    run = crew.turn("My name is Lan. " + "blah " * 300)
    while not is_enough(run):
        run = crew.turn("more " * 300, after=run["id"])
    return run


def test_when_the_summary_fails_too_the_history_shrinks_without_it(crew, model):
    crew.configure(context_window=4000)
    crew.agent("master", tools=[])
    model.script(SUMMARY, fail(400))
    run = chat_until(crew.start(), lambda run: "summarise" in kinds(run))
    assert "My name is Lan" in text_of(model.requests[-1]["messages"][1])
    assert crew.turn("next", after=run["id"])["reply"] == "Hello."


def test_a_kill_in_the_summary_goes_on_from_there(crew, model):
    crew.configure(context_window=4000)
    crew.agent("master", tools=[])
    model.script(SUMMARY, tries(hold := Hold(), say("She is Lan.")))
    run = crew.start().turn("first " * 900)
    second = crew.send("second " * 600, after=run["id"])
    until(lambda: hold.arrivals)
    assert "a summary of the earlier" in crew.run(second)["why"]
    crew.restart()
    assert kinds(crew.wait(second)) == ["model_call", "summarise"]
    sent = text_of(model.requests[-1]["messages"][1])
    assert "She is Lan." in sent and "first" not in sent


def test_an_overflow_shrinks_with_no_model_call_and_is_remembered(crew, model):
    crew.agent("master", tools=[])
    refused = []

    def strict(exchange):
        refused.extend([1] * (too_long := size_of(exchange.body) > 9000))
        (TOO_LONG if too_long else say("Fine."))(exchange)

    model.move_for = lambda messages: strict
    run = chat_until(crew.start(), lambda run: refused)
    assert kinds(run) == ["model_call"]
    for _ in range(8):
        run = crew.turn("more " * 300, after=run["id"])
    assert len(refused) == 1
    failed = crew.turn("huge " * 40_000, "failed", after=run["id"])
    assert "too long for this model" in failed["why"]
    assert crew.turn("short", after=run["id"])["reply"] == "Fine."


def test_check_warns_of_ollamas_small_window(crew, model):
    crew.configure(providers={"ollama": {"base_url": model.url}}, routes=["ollama:one"])
    model.script("confirm_setup", use(call("confirm_setup", word="ready")))
    model.loaded = [{"name": "one:latest", "context_length": 4096}]
    assert "4,096 tokens, and silently drops" in crew.cli("check", "--online").stderr
    model.loaded[0]["context_length"] = 64000
    assert crew.cli_json("check", "--online")["warnings"] == []


def test_a_small_fallback_and_a_failed_overflow_take_nothing_from_the_large_route(crew, model):
    crew.configure(routes=["local:one", "local:two"], context_window={"local:two": 2000})
    crew.agent("master", tools=[])
    model.script("hopeless", TOO_LONG)
    model.script("fall back", by_model(one=fail(400), two=say("Small.")))
    run = crew.start().turn("the start " + "word " * 2000)
    assert crew.turn("fall back", after=run["id"])["reply"] == "Small."
    crew.turn("hopeless", "failed", after=run["id"])
    crew.turn("again", after=run["id"])
    assert text_of(model.requests[-1]["messages"][1]).count("word") == 2000


def refusing_over(size, move):
    return lambda exchange: (TOO_LONG if size_of(exchange.body) > size else move)(exchange)


def test_an_overflow_also_shrinks_the_memory_in_the_prompt(server, model):
    server.write("agents/master/MEMORY.md", "A line to remember.\n" * 390)
    model.script("hi", refusing_over(14_000, say("Hello.")))
    assert server.turn("hi")["reply"] == "Hello."
    assert "A line to remember.\n[Cut for size" in model.requests[-1]["messages"][0]["content"]


def test_an_overflow_shrinks_the_batches_of_a_consolidation(crew, model):
    crew.write("agents/master/memory/2020-01-01.md", "".join(f"- note {n}\n" for n in range(2000)))
    model.script("Rewrite its", refusing_over(8000, say("Many notes.")))
    assert "+Many notes." in crew.cli("memory", "consolidate").stdout
    assert "note 1999" in text_of(model.requests[-1]["messages"][0])


def test_ollama_is_asked_to_load_a_model_so_that_its_window_is_known(crew, model):
    crew.configure(providers={"ollama": {"base_url": model.url}}, routes=["ollama:one"])
    model.loadable = [{"name": "one:latest", "context_length": 8192}]
    assert "cut it without a word" in crew.start().turn("word " * 10_000, "failed")["why"]
    assert model.requests == []


@pytest.mark.parametrize(("window", "warnings"), [(None, 1), (4096, 1), (64_000, 0)])
def test_a_window_that_shows_only_after_the_first_reply_is_warned_of(crew, model, window, warnings):
    def load_and_answer(exchange):
        model.loaded = [model.loaded[0] | {"state": "loaded", "loaded_context_length": window}]
        say("Fine.")(exchange)

    crew.configure(providers={"lmstudio": {"base_url": model.url}}, routes=["lmstudio:one"])
    model.loaded = [{"id": "one", "state": "not-loaded", "max_context_length": 131_072}]
    model.script("go", load_and_answer)
    notes = crew.start().turn("go")["notes"]
    assert sum("silently drops" in note for note in notes) == warnings
