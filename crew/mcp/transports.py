"""The three ways to reach a server: its own process, streamable HTTP, and the older SSE."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TextIO

import httpx2
from mcp import StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from crew.base.files import make_folder
from crew.config.schema import McpServer
from crew.mcp.servers import folder_of
from crew.models.routes import LOOPBACK

LARGEST_ANSWER = 100_000_000  # The SDK's own limit is less than one large screenshot.


def http_client(url: str, **options: Any) -> httpx2.AsyncClient:
    is_here = httpx2.URL(url).host in LOOPBACK
    timeout = httpx2.Timeout(None, connect=10)
    return httpx2.AsyncClient(timeout=timeout, trust_env=not is_here, **options)


def over_stdio(server: McpServer, errors: TextIO) -> Any:
    make_folder(folder := folder_of(server))
    given = server.model_dump(include={"command", "args", "env"})
    return stdio_client(StdioServerParameters(cwd=folder, **given), errors)


@asynccontextmanager
async def over_http(url: str, **options: Any) -> AsyncIterator[Any]:
    async with (
        http_client(url, **options) as http,
        streamable_http_client(url, http_client=http, max_sse_event_size=LARGEST_ANSWER) as streams,
    ):
        yield streams


def over_sse(url: str, **options: Any) -> Any:
    return sse_client(
        url,
        httpx_client_factory=lambda **_: http_client(url, **options),  # type: ignore[arg-type]
        max_sse_event_size=LARGEST_ANSWER,
    )
