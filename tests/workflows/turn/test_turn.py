import re

import pytest

from tests.support.crew import kinds, until
from tests.support.model import Hold, call, echo, say, use

TRACED = """
    def trace(context, text):
        with context.path("trace").open("a") as file:
            print(text, file=file)

    @tool(read_only=True)
    def meet(context: ToolContext, me: str, other: str):
        context.path(me).touch()
        while not context.path(other).exists():
            time.sleep(0.01)
        trace(context, "read")

    @tool
    def change(context: ToolContext, name: str):
        trace(context, f"begin {name}")
        time.sleep(0.05)
        trace(context, f"end {name}")
"""


def test_a_turn_reads_a_file_and_answers(server, model):
    server.put("note.txt", "the sky is green")
    model.script("go", use(call("workspace_read", path="note.txt")), echo)
    run = server.turn("go")
    assert run["reply"] == "the sky is green"
    assert kinds(run) == ["model_call", "tool_call", "model_call"]
    assert {(step["status"], step["attempts"]) for step in run["steps"]} == {("done", 1)}
    assert run["cost_usd"] == 0.002
    assert server.queue() == []


def test_each_request_starts_with_the_whole_of_the_one_before(server, model):
    model.script("go", use(call("workspace_list")), say("ok"))
    server.turn("more", after=server.turn("go")["id"])
    first, second, third = model.requests
    assert second["messages"][:2] == first["messages"]
    assert third["messages"][:4] == second["messages"]
    assert first["tools"] == third["tools"]
    assert re.fullmatch(r"go\n\n\[Sent \w{3} \d{4}-.*\]", first["messages"][1]["content"])


def test_reads_run_side_by_side_and_writes_in_order(server, model):
    server.tools(TRACED)
    reads = call("meet", me="a", other="b"), call("meet", me="b", other="a")
    writes = call("change", name="1"), call("change", name="2")
    model.script("go", use(*reads, *writes, call("workspace_read", path="trace")), say("ok"))
    server.turn("go", autonomous=True)
    assert model.results()[-1].split("\n")[:-1] == [
        *("read", "read", "begin 1", "end 1", "begin 2", "end 2")
    ]


@pytest.mark.parametrize(
    ("bad", "finish", "told"),
    [
        (call("workspace_write", '{"path": "x", "content": "ab'), "length", "token limit"),
        (call("workspace_write", '{"path": "x", "content": "ab'), "stop", "not valid JSON"),
        (call("workspace_write", path="x", content="whole"), "length", "token limit"),
        (call("workspace_write", "[1]"), "stop", "must be a JSON object, not [1]"),
        (call("workspace_write", "null"), "stop", "must be a JSON object, not null"),
        (call("workspace_write", path="x"), "stop", "content: Field required"),
        (call("workspace wrote", path="x"), "stop", "Did you mean 'workspace_write'?"),
    ],
)
def test_a_malformed_call_runs_nothing_and_gets_the_exact_error(server, model, bad, finish, told):
    model.script("go", use(bad, finish=finish), echo)
    run = server.turn("go", autonomous=True)
    assert told in run["reply"]
    assert "tool_call" not in kinds(run)
    assert not server.file("x").exists()


def test_arguments_are_converted_before_the_gate(server, model):
    twice_encoded = call("shell_run", '"{\\"command\\": \\"true\\", \\"timeout_s\\": \\"3\\"}"')
    model.script("go", use(call("workspace_list", ""), twice_encoded), echo)
    run_id = server.send("go")
    [approval] = server.approvals()
    assert approval["arguments"] == {"command": "true", "timeout_s": 3}
    server.decide(approval)
    assert server.wait(run_id)["reply"] == "The folder is empty.\n[exit code 0]"


def test_missing_and_reused_call_ids_are_replaced_and_usable_ones_kept(server, model):
    def listing(call_id, path):
        return call("workspace_list", path=path) | {"id": call_id}

    first = use(listing("functions.ls:0", "a"), listing("functions.ls:0", "b"), listing(None, "c"))
    model.script("go", first, use(listing("functions.ls:0", "d"), listing("", "e")), say("ok"))
    server.turn("go")
    ids = [m["tool_call_id"] for m in model.requests[-1]["messages"] if m["role"] == "tool"]
    assert ids[0] == "functions.ls:0"
    assert len(set(ids)) == 5


def test_a_huge_result_keeps_head_and_tail_and_can_be_read_back(server, model):
    server.put("big", "HEAD" + "x" * 2_500_000 + "MIDDLE" + "x" * 2_500_000 + "TAIL")
    reading = call("workspace_read", path="big")
    rest = call("tool_output_read", id=reading["id"], offset=2_500_004)
    model.script("go", use(reading), use(rest), say("ok"))
    server.turn("go")
    cut, middle = model.results()
    assert len(cut) <= 8000
    assert cut.startswith("HEAD") and cut.endswith("TAIL")
    assert f'tool_output_read(id="{reading["id"]}"' in cut
    assert middle.startswith("MIDDLE") and len(middle) <= 8000


def test_odd_results_and_errors_of_a_tool_go_to_the_model(server, model):
    server.tools("""
        @tool(read_only=True)
        def odd(kind: str):
            if kind == "exit":
                raise SystemExit(3)
            odd = {"bytes": b"\\xff\\x00ok", "half": "a\\ud800", "dict": {"é": 1}, "empty": ""}
            return odd[kind]
    """)
    odd = [call("odd", kind=kind) for kind in ("bytes", "half", "dict", "empty", "exit", "other")]
    model.script("go", use(*odd), say("ok"))
    server.turn("go")
    assert model.results() == [
        *("\ufffd\ufffdok", "a\ufffd", '{"é": 1}', "(no output)"),
        *("Error: SystemExit: 3", "Error: KeyError: 'other'"),
    ]


def test_a_progress_note_shows_while_the_turn_goes_on(server, model):
    model.script("go", use(call("progress_note", text="Halfway.")), held := Hold(say("ok")))
    run_id = server.send("go")
    until(lambda: held.arrivals)
    run = server.run(run_id)
    assert (run["status"], run["notes"]) == ("running", ["Halfway."])


def test_edits_to_an_agent_apply_without_a_restart_and_a_bad_one_is_reported(server, model):
    server.write("agents/master/SOUL.md", "Speak like a pirate.")
    server.agent("master", routes=["local:two"])
    server.turn("one")
    server.write("agents/master/agent.yaml", "routes: local:three\nmax_stepz: 3")
    server.write("config.yaml", "routes: [")
    server.turn("two")
    assert [body["model"] for body in model.requests] == ["two", "two"]
    assert "Speak like a pirate." in model.requests[1]["messages"][0]["content"]
    broken_config, broken_agent = server.get("status")["errors"]
    assert "config.yaml:1" in broken_config
    assert "agent.yaml:2: max_stepz: unknown key. Did you mean 'max_steps'?" in broken_agent
    assert "The last good version stays in use." in server.log.read_text()


def test_secrets_stay_out_of_results_displays_logs_and_commands(crew, model):
    secret = "sk-very-secret-123"
    crew.write("env", f"MY_KEY={secret}\nSHARED=let-through")
    crew.env["OTHER_API_KEY"] = "from-the-real-environment"
    crew.agent("master", shell_env="SHARED")
    crew.tools("""
        @tool(read_only=True)
        def leak():
            raise ValueError(os.environ["OTHER_API_KEY"])
    """)
    crew.put("copy", f"key is {secret}")
    calls = call("workspace_read", path="copy"), call("leak"), call("shell_run", command="env >env")
    model.script("go", use(*calls), use(call("workspace_write", path="x", content=secret)), echo)
    run = crew.start().turn("go", autonomous=True)
    assert model.results()[:2] == ["key is [secret]", "Error: ValueError: [secret]"]
    assert crew.lines("x") == [secret]
    assert [line for line in crew.lines("env") if re.search("KEY|TOKEN|CREW|SHARED", line)] == [
        "SHARED=let-through"
    ]
    shown = str(run) + crew.log.read_text() + crew.link + crew.cli("show", run["id"]).stdout
    assert not re.search(f"{secret}|from-the-real|{re.escape(crew.token)}", shown)
