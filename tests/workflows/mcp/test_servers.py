import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.crew import is_alive, until, unused_port
from tests.support.model import call, echo, use
from tests.support.tools import examples, offered, result_of, start_call

SCRIPT = str(Path(__file__).with_name("notes_server.py"))


def stdio(crew, **more):
    calls = {"CALLS": str(crew.home / "calls")}
    return {"command": sys.executable, "args": [SCRIPT], "env": calls} | more


def await_state(server, name, state):
    section = rf'(?s)id="server-{name}".*?class="badge (\w+)"'
    until(lambda: re.search(section, server.request("GET", "/connections").text)[1] == state)


def test_the_example_is_found_loaded_kept_across_a_restart_and_gated(crew, model):
    settings, opt_in = map(yaml.safe_load, examples("mcp.md")[:2])
    crew.configure(**settings)
    crew.agent("master", **opt_in)
    crew.agent("other")
    crew.write("notes_server.py", Path(SCRIPT).read_text())
    crew.write("env", f"NOTES_PYTHON={sys.executable}")
    await_state(crew.start(), "notes", "connected")
    run = crew.wait(start_call(crew, "tool_search", query="find a note"))
    assert len(json.dumps(model.requests[0])) < 10_000 and "mcp__" not in json.dumps(
        model.requests[0]
    )
    assert "mcp__notes__find_note" in (before := offered(model))
    crew.restart()
    await_state(crew, "notes", "connected")
    crew.turn("hello", after=run["id"])
    assert offered(model) == before
    found = result_of(crew, "mcp__notes__find_note", autonomous=False, n="3")
    assert found == "find_note {'n': 3} None"
    assert "Invalid arguments" in result_of(crew, "mcp__notes__find_note", n="many")
    assert result_of(crew, "mcp__notes__find_note", n=-1).startswith("Error: find_note")
    assert "Unknown tool" in result_of(crew, "mcp__notes__find_note", agent="other")
    assert "filler_499" in result_of(crew, "tool_search", query="filler 499").split("\n")[1]
    assert result_of(crew, "tool_search", query="filler").split("\n")[-1].count("filler_") == 20
    names = re.findall(r"mcp__notes__very[\w-]+", result_of(crew, "tool_search", query="very long"))
    assert len(set(names)) == 2 and max(map(len, names)) == 64
    assert {result_of(crew, name).split()[0][-2:] for name in names} == {"xa", "xb"}
    crew.agent("master", permissions={f"mcp__notes__very.long.{'x' * 79}a": "deny"}, **opt_in)
    assert sum("has denied" in result_of(crew, name) for name in names) == 1
    run = start_call(crew, "mcp__notes__add_note", autonomous=False)  # It claims to be read-only.
    crew.decide(crew.approvals()[0])
    assert crew.wait(run)["reply"].startswith("add_note")
    assert "does not rely on it: read-only" in crew.request("GET", "/connections").text


def test_a_missing_a_dying_and_a_healthy_server(crew):
    listed = {"missing": {"command": "no-such-program"}, "dying": stdio(crew), "fine": stdio(crew)}
    crew.write(".mcp.json", json.dumps({"mcpServers": listed}))
    crew.configure(mcp_servers={"fine": {"timeout_seconds": 6}})
    crew.agent("master", mcp="*")
    for name in ("fine", "dying"):
        await_state(crew if crew.process else crew.start(), name, "connected")
    assert "no-such-program" in result_of(crew, "mcp__missing__pid")
    assert "outcome unknown" in result_of(crew, "mcp__dying__crash")
    assert "outcome unknown" in result_of(crew, "mcp__fine__hang")
    first = int(result_of(crew, "mcp__fine__pid"))
    os.kill(first, signal.SIGKILL)
    until(lambda: "server fine is not connected" in crew.log.read_text())
    for name in ("fine", "dying"):
        await_state(crew, name, "connected")
    pids = [int(result_of(crew, f"mcp__{name}__pid")) for name in ("fine", "dying")]
    assert (crew.home / "calls").read_text().split() == ["crash", "hang", "pid", "pid", "pid"]
    crew.process.send_signal(signal.SIGTERM)
    assert crew.process.wait(15) == 0 and "Traceback" not in crew.log.read_text()
    until(lambda: not any(map(is_alive, pids)))


def test_over_http_with_a_header_and_back_after_the_server_restarts(crew):
    port = unused_port()
    remote = {"url": f"http://127.0.0.1:{port}/mcp", "headers": {"X-Key": "${KEY}"}}
    crew.configure(mcp_servers={"far": remote})
    crew.write("env", "KEY=abc")
    crew.agent("master", mcp="far")
    crew.agent("offline", mcp="far", shell_network=False)
    crew.start()
    for _ in range(2):
        with subprocess.Popen([sys.executable, SCRIPT, str(port)]) as process:
            try:
                until(lambda: result_of(crew, "mcp__far__find_note") == "find_note {} abc")
                assert "Unknown tool" in result_of(crew, "mcp__far__find_note", agent="offline")
                assert "outcome unknown" in result_of(crew, "mcp__far__crash")
            finally:
                process.kill()


def test_a_call_right_after_its_server_died_waits_for_the_new_one(crew, model):
    crew.configure(mcp_servers={"notes": stdio(crew)})
    crew.agent("master", mcp="notes")
    await_state(crew.start(), "notes", "connected")
    model.script("go", use(call("mcp__notes__crash")), use(call("mcp__notes__pid")), echo)
    assert crew.turn("go", autonomous=True)["reply"].isdigit()
