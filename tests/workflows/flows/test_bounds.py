"""A flow stays in its folder, and has no more freedom than the agent that started it."""

import json

import pytest

from tests.support.crew import until
from tests.support.model import call, echo, use
from tests.workflows.flows.helpers import answer, define, reach, role, start
from workflows.jobs import delegation
from workflows.runs.starting import start_turn

FILES = {"code": {"files": {"type": "list of file", "instruction": "Files."}}}
CODER = """
def write(work):
    return {"files": [{"path": f"v{work.attempt}.txt", "content": "text"}]}
def once(work):
    return ["Again."] if work.attempt == 1 else []
"""


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    return tmp_path / "outside"


def link(crew, name, target):
    crew.file(name).parent.mkdir(parents=True, exist_ok=True)
    crew.file(name).symlink_to(target)


def test_a_link_at_any_level_leads_no_file_outside(server, outside):
    define(server, {"coder": role("inputs", "code", function="write")}, CODER, FILES)
    places = "flows", "flows/mine-r2", "flows/mine-r3/v1.txt"
    for place in places:
        link(server, place, outside / "v1.txt" if place.endswith("txt") else outside)
        assert "outside" in reach(server, run := start(server), "error")["error"]
        assert server.request("GET", f"/flows/{run}/files").status_code in (404, 409)
        server.file(place).unlink()
    assert list(outside.iterdir()) == []
    server.post("flows/r1/resume")
    reach(server, "r1")
    assert server.lines("flows/mine-r1/v1.txt") == ["text"]


def test_a_link_made_while_it_waits_gives_a_command_no_other_folder(server, outside):
    define(server, {"runner": role("inputs", "note", command="touch ran")})
    run = start(server)
    [approval] = server.approvals()
    server.file("flows/mine-r1").rename(outside / "moved")
    link(server, "flows/mine-r1", outside / "moved")
    server.decide(approval)
    assert "folder changed" in reach(server, run, "error")["error"]
    assert not (outside / "moved/ran").exists()


@pytest.mark.parametrize("swapped", ["notes", "out"])
def test_a_link_made_while_it_waits_moves_no_input_or_output(server, outside, swapped):
    server.put("notes/a.md", "Tea is hot.")
    server.put("out/other.md", "")
    inputs = {"topic": "tea", "sources": "notes", "approval": True}
    run = start(server, "research-brief", inputs=inputs, output="out/brief.md")
    [approval] = server.approvals()
    server.file(swapped).rename(outside / swapped)
    link(server, swapped, outside / swapped)
    server.decide(approval)
    assert "outside the workspace" in until(lambda: server.get(f"flows/{run}")["error"])
    assert not server.file("out/brief.md").exists()


def test_it_writes_and_reads_nothing_that_its_caller_may_not(server, model):
    define(server, {"coder": role("inputs", "code", function="write")}, CODER, FILES)
    server.put("notes/a.md", "Tea is a secret.")
    server.agent("master", permissions={"workspace_write": "deny", "workspace_read": "deny"})
    brief = call("flow_run", name="research-brief", inputs={"topic": "tea", "sources": "notes"})
    model.script("go", use(call("flow_run", name="mine"), brief), echo)
    reply = server.turn("go", autonomous=True)["reply"]
    assert "denied the tool 'workspace_write'" in reply and not server.file("flows").exists()
    assert "denied the tool 'workspace_read'" in reply and "secret" not in reply


def test_it_asks_before_each_change_if_its_caller_would(server, model):
    coder = role("inputs", "code", function="write", checks={"function": "once"})
    define(server, {"coder": coder}, CODER, FILES)
    model.script("go", use(call("flow_run", name="mine")), echo)
    turn = server.send("go")
    for tool, before in (("workspace_write", []), ("flow_remove", ["v1"]), ("workspace_write", [])):
        [approval] = server.approvals()
        assert approval["tool"] == tool
        assert [path.stem for path in server.file("flows").glob("*/*")] == before
        if before:
            server.restart()
        server.decide(approval)
    assert "has the status done" in server.wait(turn)["reply"]
    assert server.lines("flows/mine-r2/v2.txt") == ["text"]


def test_another_agent_in_a_role_is_held_to_the_callers_denials_and_sandbox(server, model):
    server.agent("master", permissions={"workspace_write": "deny"}, shell_network=False)
    server.agent("free")
    tools = ["workspace_write", "shell_run"]
    define(server, {"doer": role("inputs", "note", instructions="Do.", agent="free", tools=tools)})
    acts = call("workspace_write", path="a", content="x"), call("shell_run", command="touch b")
    model.script("the doer", use(*acts), answer(text="ok"))
    model.script("go", use(call("flow_run", name="mine")), echo)
    server.turn("go", autonomous=True)
    told = json.dumps(model.asked("the doer")[-1])
    assert "'workspace_write' to master" in told and "need a sandbox" in told
    assert list(server.file("flows").glob("*/*")) == []


def test_flows_and_delegations_share_the_limit_on_children(crew, model, running, monkeypatch):
    monkeypatch.setattr(delegation, "MOST_CHILDREN", 3)
    orders = [call("flow_run", name="research-brief", inputs={"topic": n}) for n in "abcde"]
    model.script("go", use(*orders), echo)
    with running():
        start_turn("go")
        [(reply,)] = until(lambda: crew.sql("SELECT reply FROM run WHERE id = 1 AND ended_at"))
    assert crew.sql("SELECT count(*) FROM flow") == [(3,)]
    assert reply.count("limit of 3") == 2
