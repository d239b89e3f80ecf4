import json
import re
import sys

import pytest

from tests.support.tools import result_of, start_call
from tests.workflows.mcp.vault import vault

# No SDK would send such a list, so this one speaks the protocol by hand.
SLOPPY_SERVER = """
import json, sys
tools = json.loads(sys.argv[1])
for line in sys.stdin:
    asked = json.loads(line)
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
    answer = {
        "initialize": {"result": {"protocolVersion": "2025-06-18", **about}},
        "tools/list": {"result": {"tools": tools}},
        "tools/call": {"result": {"content": [{"type": "text", "text": "it works"}]}},
    }.get(asked["method"], {"error": {"code": -32601, "message": "No such method"}})
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


@pytest.mark.parametrize("read_only", [[], ["snapshot"]], ids=["a write", "a read"])
def test_files_are_saved_and_marked_and_a_resource_is_read(crew, read_only):
    crew.basics["distrust_outside_text"] = True
    with vault(crew, "open", "sse", type="SSE", read_only=read_only):
        run = crew.start().wait(start_call(crew, "mcp__vault__snapshot"))
        image, report = (
            re.search(rf".mcp-files/vault-{n}\S+\w", run["reply"])[0] for n in ("im", "re")
        )
        assert crew.file(image).read_bytes().startswith(b"\x89PNG") and image.endswith(".png")
        assert crew.lines(report) == ["a,b", "1,2"] and report.endswith(".csv")
        assert "image_read" in run["reply"] and "[Resource vault://motto: motto]" in run["reply"]
        assert result_of(crew, "mcp__vault__snapshot") == run["reply"]
        assert len(list(crew.file(".mcp-files").glob("vault-*"))) == 2
        assert ".mcp-files" not in crew.cli("changes", run["id"]).stdout
        assert report in crew.cli("marks").stdout
        assert "vault-" not in result_of(crew, "workspace_search", pattern="a,b")
        assert "a,b" in result_of(crew, "workspace_read", path=report)

        assert "vault://motto" in result_of(crew, "mcp__vault__read_resource")
        assert result_of(crew, "mcp__vault__read_resource", uri="vault://motto") == "Measure twice."
        assert "The server said" in result_of(crew, "mcp__vault__read_resource", uri="vault://no")


def test_a_malformed_tool_leaves_the_others_working(crew):
    fine = {"type": "object"}
    usable = [
        {"name": "good", "inputSchema": fine},
        {"name": "bare"},
        {"name": "untyped", "inputSchema": {"properties": {}, "required": None}},
        {"name": "odd", "inputSchema": fine, "description": 7, "annotations": [1], "icons": "x"},
        {"name": "output", "inputSchema": fine, "outputSchema": {"type": "array"}},
    ]
    malformed = [
        {"name": "worded", "inputSchema": "an object"},
        {"name": "listed", "inputSchema": {"type": "array"}},
        {"name": "crooked", "inputSchema": {"type": "object", "properties": ["a"]}},
        {"name": 5, "inputSchema": fine},
        None,
    ]
    args = ["-c", SLOPPY_SERVER, json.dumps(malformed + usable)]
    crew.configure(mcp_servers={"s": {"command": sys.executable, "args": args}})
    crew.agent("master", mcp="s", permissions={"mcp__s_good": "deny", "mcp__s__b*": "allow"})
    crew.start()
    assert {result_of(crew, f"mcp__s__{tool['name']}") for tool in usable} == {"it works"}
    assert "left out: worded, listed, crooked, 5, ?" in crew.request("GET", "/connections").text
    warned = " ".join(crew.cli("mcp", "list").stderr.split())
    assert "mcp__s_good, which is no tool. Did you mean 'mcp__s__good'?" in warned
    assert "mcp__s__b*" not in warned


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_an_answer_of_megabytes_comes_whole(crew, transport):
    with vault(crew, "open", "streaming", transport):
        saved = result_of(crew.start(), "mcp__vault__read_resource", uri="vault://scan.bin")
        assert "(3,000,000 bytes)" in saved
