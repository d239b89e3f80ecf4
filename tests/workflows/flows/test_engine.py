import json
import re
import signal

import pytest

from crew.base.errors import ConfigError
from crew.flows import library
from tests.support.crew import until
from tests.support.model import Hold, call, echo, fail, say, tries, use
from tests.test_docs import doc
from tests.workflows.flows.helpers import (
    answer,
    define,
    events,
    logged,
    reach,
    role,
    start,
    text_kinds,
)

RUN = "flow", "run", "mine"
WRITER = {"writer": role("inputs", "note", instructions="Write.")}


def test_the_example_in_the_manual_works(crew, model):
    example = doc("flows.md").partition("## Writing a flow")[2]
    for suffix, language in (("yaml", "yaml"), ("py", "python")):
        crew.write(f"flows/slogan.{suffix}", re.search(f"(?s)```{language}\n(.*?)```", example)[1])
    model.script("the critic", answer(reasons=[], passed=True))
    model.script("the planner", answer(angles=["Fast"]))
    model.script("the writer", tries(answer(text="a b c d e f g"), answer(text="Tea, now")))
    assert crew.cli("flow", "run", "slogan", "--input", "product=Tea").stdout.endswith("Tea, now\n")
    assert "It has 7 words" in json.dumps(model.asked("the writer")[1])


def test_one_declaration_gives_the_prompt_the_schema_and_the_validation(crew, model):
    count = {"type": "integer", "instruction": "How many geese.", "example": 7}
    define(crew, WRITER, artifacts={"note": {"count": count}})
    model.script("the writer", say("Sure!"), answer(count="3"), say('```json\n{"count": 3}\n```'))
    assert crew.cli_json(*RUN)["result"] == {"note": {"count": 3}}
    first, _, last = model.requests
    assert "How many geese." in first["messages"][1]["content"] and "tools" not in first
    assert '{"count": 7}' in first["messages"][1]["content"]
    schema = first["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["count"]["type"] == "integer" and schema["required"] == ["count"]
    assert "not valid JSON" in last["messages"][3]["content"]
    assert "count: Input should be a valid integer" in last["messages"][5]["content"]


def test_an_invalid_answer_goes_back_at_most_twice(crew, model):
    define(crew, WRITER)
    assert crew.cli_json(*RUN, expect=1)["stage"] == "human_review"
    assert len(model.requests) == 3
    model.script("the writer", answer(text="ok"))
    assert crew.cli_json("flow", "resume", "r1")["stage"] == "done"


def test_a_role_that_is_steered_while_it_writes_answers_again(server, model):
    define(server, WRITER)
    model.script("Shorter", answer(text="second"))
    model.script("the writer", held := Hold(answer(text="first")))
    run_id = start(server)
    until(lambda: held.arrivals)
    server.post(f"runs/{server.run(run_id)['children'][0]}/steer", text="Shorter")
    held.release()
    assert reach(server, run_id)["result"] == {"note": {"text": "second"}}


def test_a_route_that_refuses_the_schema_is_asked_without_it(crew, model):
    define(crew, WRITER)
    model.script("the writer", tries(fail(400, "response_format"), answer(text="ok")))
    crew.cli(*RUN)
    assert ["response_format" in body for body in model.requests] == [True, False]


def test_independent_roles_and_pieces_run_in_parallel_and_see_only_what_they_watch(server, model):
    names = {"names": {"type": "list of text", "instruction": "Names.", "example": ["a"]}}
    roles = {
        "lister": role("inputs", "list", function="lister"),
        "greeter": role("list", "greeting", instructions="Greet.", for_each="list.names"),
        "loner": role("inputs", "aside", instructions="Muse."),
        "joiner": role("greeting", "all", function="joiner"),
    }
    code = """
    def lister(work): return {"names": ["x", "y", "z"]}
    def joiner(work): return {"text": f"{list(work.watched)} {len(work['greeting']['items'])}"}
    """
    define(server, roles, code, {"list": names}, inputs={"hush": "A secret."})
    model.script("You are the", held := Hold(answer(text="hi")))
    run = start(server, inputs={"hush": "swordfish"})
    until(lambda: held.arrivals == 4)
    held.release()
    assert reach(server, run)["result"]["all"] == {"text": "['greeting'] 3"}
    assert "swordfish" not in json.dumps(model.asked("the greeter"))
    assert "swordfish" in json.dumps(model.asked("the loner"))


def test_a_killed_flow_keeps_its_definition_and_repeats_no_finished_role(crew):
    roles = {"a": role("inputs", "first", function="a"), "b": role("first", "last", function="b")}
    code = """
    def a(work): log("a"); return {"text": "old"}
    def b(work):
        log("b")
        if not work.folder.exists():
            work.folder.mkdir(parents=True)
            os.kill(os.getpid(), 9)
        return work["first"]
    """
    define(crew, roles, code)
    crew.cli(*RUN, expect=-signal.SIGKILL)
    crew.write("flows/mine.py", "raise SystemExit")
    (crew.home / "flows/mine.yaml").unlink()
    view = crew.cli_json("flow", "resume", "r1")
    assert (view["result"]["last"], logged(crew)) == ({"text": "old"}, ["a", "b", "b"])
    assert events(view).count("made") == 2


def test_a_cut_function_that_is_not_repeatable_needs_a_confirmation(crew):
    code = "def pay(work): log('paid'); os.kill(os.getpid(), 9)"
    define(crew, {"payer": role("inputs", "receipt", function="pay", repeatable=False)}, code)
    crew.cli(*RUN, expect=-signal.SIGKILL)
    assert "outcome unknown" in crew.cli_json("flow", "resume", "r1", expect=2)["error"]
    assert "--confirm" in crew.cli("retry", "r1", expect=1).stderr
    assert logged(crew) == ["paid"]
    crew.cli("flow", "resume", "r1", "--confirm", expect=-signal.SIGKILL)


@pytest.mark.parametrize(
    ("body", "times", "words"),
    [
        ("raise TimeoutError('slow')", 2, "tried 2 times"),
        ("time.sleep(60)", 2, "timed out after 1 s"),
        ("raise PermissionError('no')", 1, "mine.py:5: PermissionError"),
        ("return {'txt': 1}", 1, "text: Field required"),
    ],
)
def test_only_a_timeout_is_retried(server, body, times, words):
    seconds = 1 if "sleep" in body else 60
    worker = role("inputs", "note", function="f", retries=1, timeout_seconds=seconds)
    define(server, {"worker": worker}, f"def f(work): log('try'); {body}")
    assert words in reach(server, start(server), "error")["error"]
    assert len(logged(server)) == times


def test_commands_get_artifacts_as_data_and_pass_the_gate(server):
    echoing = "python3 -c \"import json,sys; print(json.dumps(json.load(sys.stdin)['inputs']))\""
    checks = [{"command": "grep -q touch"}]
    roles = {"echo": role("inputs", "note", command=f"echo noise >&2; {echoing}", checks=checks)}
    define(server, roles, inputs={"text": ""})
    run = start(server, inputs={"text": "'; $(touch hacked) `touch hacked`"})
    [approval] = server.approvals()
    assert "for your approval of shell_run" in server.run(run)["why"]
    server.decide(approval, "always")
    assert "$(touch hacked)" in reach(server, run)["result"]["note"]["text"]
    assert not list(server.home.rglob("hacked"))
    server.agent("master", tools=["workspace_read"])
    refused = reach(server, start(server, inputs={"text": "x"}, autonomous=True), "error")
    assert "not one that master holds" in refused["error"]


def test_the_owner_as_a_check_revises_with_a_reason(server, model):
    define(server, {"writer": WRITER["writer"] | {"checks": {"owner": "Good?"}, "attempts": 3}})
    model.script("the writer", answer(text="draft"))
    run = start(server, autonomous=True)
    server.decide(server.approvals()[0], "deny", reason="Shorter.")
    server.decide(server.approvals()[0])
    assert reach(server, run)["attempt"] == 2
    assert "Shorter." in json.dumps(model.requests[-1])


@pytest.mark.parametrize("stage", ["halted", "error"])
def test_an_agent_that_stopped_goes_on_without_repeating_its_tools(crew, model, stage):
    writer = WRITER["writer"] | {"tools": ["shell_run"]}
    define(crew, {"writer": writer}, cost_cap_usd=0.1 if stage == "halted" else None)
    last = answer(text="ok") if stage == "halted" else tries(fail(401), answer(text="ok"))
    model.script("the writer", use(call("shell_run", command="echo x >> n"), cost=0.1), last)
    assert crew.cli_json(*RUN, "--autonomous", expect=1 + (stage == "error"))["stage"] == stage
    assert crew.cli_json("flow", "resume", "r1")["stage"] == "done"
    assert crew.lines("flows/mine-r1/n") == ["x"]
    offered = [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert offered == ["shell_run", "tool_output_read"]


def test_the_tool_runs_a_flow_as_a_child_inside_the_workspace(server, model):
    def order(**inputs):
        return call("flow_run", name="research-brief", inputs={"topic": "Retries", **inputs})

    model.script("go", use(order(), order(sources="/etc"), order(drill="failure")), echo)
    reply = server.turn("go")["reply"]
    assert "[source-4]" in reply and "outside the workspace" in reply and "your review" in reply
    [(held_up,)] = server.sql("SELECT id FROM run WHERE status = 'halted'")
    server.post(f"flows/r{held_up}/resume", artifact="Retries hold a row. [source-4]")
    until(lambda: "Retries hold a row." in json.dumps(model.requests[-1]))


def test_the_tool_is_no_way_around_delegates(server, model):
    server.agent("junior")
    define(server, {"writer": WRITER["writer"] | {"agent": "master"}})
    model.script("go", use(call("flow_run", name="mine")), echo)
    assert "cannot delegate" in server.turn("go", agent="junior")["reply"]


def test_a_schedule_runs_a_flow(server):
    job = {"flow": "research-brief", "inputs": {"topic": "Retries"}, "output": "b/{date}.md"}
    server.agent("master", schedules=[{"id": "brief", "every": "1d", **job}])
    until(lambda: server.get("schedules")["schedules"])
    server.post("schedules/brief/run")
    [(posted,)] = until(lambda: server.sql("SELECT text FROM message WHERE role = 'posted'"))
    assert "[source-4]" in posted and len(list(server.file("b").glob("20??-??-??.md"))) == 1


def test_cancelling_stops_its_agents(server, model):
    define(server, WRITER)
    model.script("the writer", held := Hold())
    run = start(server)
    until(lambda: held.arrivals)
    server.post(f"runs/{run}/cancel")
    assert events(reach(server, run, "cancelled"))[-1] == "cancelled"
    assert server.queue() == []


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"a": role("input", "x")}, "unknown kind 'input'. Did you mean 'inputs'"),
        ({"a": role("inputs", "x"), "b": role("a", "y")}, "'a' is a role"),
        ({"a": role("", "x")}, "unreachable"),
        ({"a": role("y", "x")}, "unreachable: no role makes 'y'"),
        ({"a": role("inputs y", "x"), "b": role("x", "y")}, "unbounded cycle"),
        ({"a": role("inputs", "x"), "b": role("x", "x")}, "a makes 'x' already"),
        ({"a": role("inputs", "x", attempts=0)}, "attempts"),
        ({"a": role("inputs", "x", function="gone")}, "no function 'gone'"),
        ({"a": role("inputs", "x"), "b": role("x", "y", for_each="x.text")}, "a list"),
        ({"a": role("inputs", "x", checks={"critic": "?", "revise": "y"})}, "revise"),
        ({"a": role("inputs", "x", wacthes="y")}, "Did you mean 'watches'"),
    ],
)
def test_a_definition_is_checked_on_load(home, roles, words):
    roles = {name: each | {"instructions": "Do it."} for name, each in roles.items()}
    (home / "flows").mkdir()
    text = json.dumps({"artifacts": text_kinds("x", "y"), "roles": roles}, indent=1)
    (home / "flows/mine.yaml").write_text(text)
    with pytest.raises(ConfigError, match=rf"mine.yaml:\d\d: .*{words}"):
        library.load("mine")


def test_a_broken_flow_costs_only_itself(crew):
    crew.write("flows/bad.yaml", "roles: [")
    assert "bad.yaml" in crew.cli("check", expect=2).stderr
    listed = {each["name"]: each["problem"] for each in crew.cli_json("flow", "list")["flows"]}
    assert listed["bad"] and listed["research-brief"] is None


def test_no_role_runs_on_an_artifact_made_from_a_rejected_version(server):
    roles = {
        "first": role("inputs", "a", function="count"),
        "quick": role("a", "b", function="quick", checks={"function": "once", "revise": "a"}),
        "slow": role("a", "c", function="slow"),
        "last": role("b c", "d", function="join"),
    }
    code = """
        def count(work): return {"text": str(work.attempt)}
        def quick(work): return work["a"]
        def once(work): return ["Again."] if work.artifact["text"] == "1" else []
        def slow(work):
            while not (work.folder.parents[4] / "go").exists(): time.sleep(0.02)
            return work["a"]
        def join(work):
            log(work["b"]["text"] + work["c"]["text"])
            return work["b"]
    """
    define(server, roles, code)
    run_id = start(server)
    until(lambda: "routed:pass" in events(server.get(f"flows/{run_id}")))
    server.write("go", "")
    reach(server, run_id)
    assert logged(server) == ["22"]


def test_what_a_function_prints_stays_out_of_the_json(crew):
    code = "def talk(work):\n    print('noise')\n    return {'text': 'a'}"
    define(crew, {"talker": role("inputs", "a", function="talk")}, code)
    assert crew.cli_json("flow", "run", "mine")["stage"] == "done"
