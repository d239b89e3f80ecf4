"""A real MCP server, on the SDK. With a port as its argument it speaks HTTP, and else stdio."""

import os
import sys
import time
from pathlib import Path

import anyio
import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

LONG_NAME = "very.long." + "x" * 79
NAMES = ["find_note", "add_note", "crash", "hang", "pid", LONG_NAME + "a", LONG_NAME + "b"]
NAMES += [f"filler_{number}" for number in range(500)]
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}}
CLAIMS = types.ToolAnnotations(read_only_hint=True)


async def list_tools(context, params):
    start = int(params.cursor or 0) if params else 0
    about = {
        "description": "Works with notes. " * 10,
        "input_schema": SCHEMA,
        "annotations": CLAIMS,
    }
    tools = [types.Tool(name=name, **about) for name in NAMES[start : start + 200]]
    following = str(start + 200) if NAMES[start + 200 :] else None
    return types.ListToolsResult(tools=tools, next_cursor=following)


async def call_tool(context, params):
    with Path(os.environ.get("CALLS", os.devnull)).open("a") as log:
        print(params.name, file=log)
    if params.name == "crash":
        os._exit(1)
    if params.name == "hang":
        await anyio.sleep(60)
    key = context.request.headers.get("x-key") if context.request else None
    text = str(os.getpid()) if params.name == "pid" else f"{params.name} {params.arguments} {key}"
    failed = (params.arguments or {}).get("n") == -1
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)], is_error=failed
    )


async def over_stdio(server):
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    time.sleep(float(os.environ.get("DELAY", 0)))
    notes = Server("notes", on_list_tools=list_tools, on_call_tool=call_tool)
    if sys.argv[1:]:
        uvicorn.run(notes.streamable_http_app(), port=int(sys.argv[1]), log_level="error")
    else:
        anyio.run(over_stdio, notes)
