import json
from types import SimpleNamespace

import pytest

from crew.base.errors import ToolError
from crew.config.schema import McpServer
from crew.mcp import servers
from crew.mcp.results import text_of
from workflows.mcp.tools import tools_on

NOTES = {"notes": {"command": "notes-server"}}


@pytest.mark.parametrize(
    "file",
    [NOTES, {"$schema": "x"} | NOTES, {"servers": NOTES, "inputs": []}, {"mcpServers": {}} | NOTES],
)
def test_servers_are_found_at_the_top_of_the_file_too(home, file):
    (home / ".mcp.json").write_text(json.dumps(file))
    assert (list(servers.configured()), servers.problems()) == (["notes"], [])


@pytest.mark.parametrize("file", [{"mcpservers": NOTES}, NOTES["notes"], {"mcpServers": [NOTES]}])
def test_any_other_shape_is_shown_the_right_one(home, file):
    (home / ".mcp.json").write_text(json.dumps(file))
    assert '{"mcpServers": {"notes"' in servers.problems()[0]


@pytest.mark.parametrize(
    ("texts", "structured", "added"),
    [
        (["Found 1."], {"rows": ["é"]}, ['{"rows": ["é"]}']),
        ([], {"result": []}, ['{"result": []}']),
        (['{\n  "n": 1\n}'], {"n": 1}, []),
        (["7"], {"result": "7"}, []),
        (["a", "b"], {"result": ["a", "b"]}, []),
    ],
)
def test_structured_content_is_added_unless_the_text_repeats_it(texts, structured, added):
    content = [{"type": "text", "text": text} for text in texts]
    result = {"content": content, "structured_content": structured}
    assert text_of(result, save=None) == "\n".join(texts + added)


def test_null_leaves_an_argument_out_unless_the_schema_takes_it():
    text, maybe = {"type": "string"}, {"type": ["string", "null"]}
    inner = {"type": "object", "properties": {"tag": text, "due": maybe}}
    properties = {"id": text, "due": maybe, "sort": {"enum": ["new"]}, "tag": text}
    properties |= {"rows": {"items": inner}, "filter": {"anyOf": [inner, {"type": "null"}]}}
    listed = [{"name": "find", "input_schema": {"properties": properties, "required": ["id"]}}]
    [find] = tools_on(
        SimpleNamespace(name="notes", server=McpServer(), listed=listed, has_resources=False)
    ).values()
    nulls, kept = {"tag": None, "due": None}, {"due": None}
    given = {"id": "1", "sort": None, "rows": [dict(nulls)], "filter": dict(nulls)} | nulls
    assert find.convert(given) == {"id": "1", "rows": [kept], "filter": kept} | kept
    with pytest.raises(ToolError, match="'id' is a required"):
        find.convert({"id": None})


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "nullable": True},
        {"type": "string", "x-nullable": True},
        {"enum": ["an"], "nullable": True},
        {"allOf": [{"$ref": "#/$defs/name"}], "nullable": True},
        {"anyOf": [{"type": "integer"}, {"type": "string", "nullable": True}]},
    ],
)
def test_null_is_sent_where_the_schema_says_nullable(schema):
    properties = {"assignee": schema, "tag": {"type": "string", "nullable": False}}
    whole = {"properties": properties, "$defs": {"name": {"type": "string"}}}
    listed = [{"name": "assign", "input_schema": whole}]
    [assign] = tools_on(
        SimpleNamespace(name="notes", server=McpServer(), listed=listed, has_resources=False)
    ).values()
    assert assign.convert({"assignee": None, "tag": None}) == {"assignee": None}
    with pytest.raises(ToolError, match="assignee"):
        assign.convert({"assignee": []})


def test_a_file_that_cannot_be_kept_is_named_and_the_rest_of_the_result_stays():
    image = {"type": "image", "data": "data:image/gif;base64,R0lGODlhAQ", "mime_type": "x"}
    huge = image | {"data": "A" * 30_000_000}
    parts = [huge, image | {"data": "é"}, *[image] * 19, {"type": "text", "text": "end"}]
    lines = text_of({"content": parts}, save=lambda name, data: name).splitlines()
    assert "over 20 MB" in lines[0] and "not kept" in lines[1] and "image.gif" in lines[2]
    assert "may bring 20" in lines[-2] and lines[-1] == "end"
