"""One session with a server, on the SDK. It runs in its connection's thread."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import exceptions
from mcp.types import INTERNAL_ERROR

from crew.base.errors import CutOff, ToolError
from crew.base.home import home
from crew.config.schema import McpServer
from crew.mcp.results import text_of
from crew.mcp.servers import SILENT_SECONDS
from crew.models.routes import LOOPBACK

CONNECT_SECONDS = 120  # npx and uvx may have to download it first.
LISTING_SECONDS = 60  # Listing the tools again also shows that the server is alive.
MOST_TOOLS = 5000


class Session:
    def __init__(self, server: McpServer, errors: Any, on_silence: Callable[[], None]) -> None:
        self._server, self._errors, self._on_silence = server, errors, on_silence
        self._loop = asyncio.new_event_loop()
        self._over = asyncio.Event()
        self._listing_due = asyncio.Event()
        self._is_ending = False
        self._client: Client

    def run(self, on_tools: Callable[[list[dict[str, Any]]], None]) -> None:
        """Returns or raises when the session is over."""
        try:
            self._loop.run_until_complete(self._attend(on_tools))
        finally:
            for task in asyncio.all_tasks(self._loop):
                task.cancel()
            self._loop.run_until_complete(asyncio.sleep(0.01))
            self._loop.close()

    @property
    def is_over(self) -> bool:
        return self._is_ending or self._over.is_set()

    def end(self) -> None:
        self._is_ending = True
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._over.set)

    def list_now(self) -> None:
        with suppress(RuntimeError):  # Its loop has closed.
            self._loop.call_soon_threadsafe(self._listing_due.set)

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        """From any other thread. A call is never sent twice."""
        seconds = self._server.timeout_seconds
        if self.is_over:
            raise ToolError("The server has just gone away, so nothing was sent. Try again.")
        sending = self._client.call_tool(name, arguments, read_timeout_seconds=seconds)
        try:
            result = asyncio.run_coroutine_threadsafe(sending, self._loop).result(seconds + 2)
        except (exceptions.RequestTimeoutError, TimeoutError):
            raise CutOff(f"The server did not answer within {seconds:g} s") from None
        except exceptions.SessionNotFoundError:
            self.end()
            raise ToolError("The server had restarted, and ran nothing. Try again.") from None
        except BaseException as error:
            is_lost = isinstance(error, exceptions.ConnectionClosedError)
            if isinstance(error, exceptions.MCPError) and not is_lost:
                if error.code == INTERNAL_ERROR:  # A gateway's timeout comes as this too.
                    raise CutOff(f"The server failed during this call ({error})") from None
                raise ToolError(f"The server said: {error}") from None
            self.end()
            raise CutOff("The connection to the server broke during this call") from None
        text = text_of(result.model_dump(mode="json"))
        if result.is_error:
            raise ToolError(text)
        return text

    async def _attend(self, on_tools: Callable[[list[dict[str, Any]]], None]) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._stay_connected, on_tools)
            await self._over.wait()
            await asyncio.sleep(0.05)  # Lets the SDK say why first.
            group.cancel_scope.cancel()

    async def _stay_connected(self, on_tools: Callable[[list[dict[str, Any]]], None]) -> None:
        async with Client(
            self._transport(), read_timeout_seconds=CONNECT_SECONDS, validate_tool_results=False
        ) as self._client:
            while True:
                tools = await self._tools()
                self._listing_due.clear()
                on_tools(tools)
                with anyio.move_on_after(LISTING_SECONDS):
                    await self._listing_due.wait()

    async def _tools(self) -> list[dict[str, Any]]:
        tools: list[dict[str, Any]] = []
        cursor = None
        for _ in range(MOST_TOOLS):
            # Silence does not end the session, since the server may be busy with a long call.
            alarm = self._loop.call_later(SILENT_SECONDS, self._on_silence)
            page = await self._client.list_tools(cursor=cursor, cache_mode="bypass")
            alarm.cancel()
            tools += [tool.model_dump(mode="json", exclude_none=True) for tool in page.tools]
            if (cursor := page.next_cursor) is None or len(tools) >= MOST_TOOLS:
                break
        return tools[:MOST_TOOLS]

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        server = self._server
        async with AsyncExitStack() as stack:
            if server.url:
                timeout = httpx2.Timeout(None, connect=10)
                is_here = httpx2.URL(server.url).host in LOOPBACK
                http = httpx2.AsyncClient(
                    headers=server.headers, timeout=timeout, trust_env=not is_here
                )
                transport = streamable_http_client(
                    server.url, http_client=await stack.enter_async_context(http)
                )
            else:
                given = server.model_dump(include={"command", "args", "env"})
                transport = stdio_client(
                    StdioServerParameters(cwd=home.root, **given), self._errors
                )
            incoming, outgoing = await stack.enter_async_context(transport)
            # The SDK does not say when an idle server exits, so its messages pass through here.
            passing, passed = anyio.create_memory_object_stream[Any]()
            stack.enter_context(passing)
            stack.enter_context(passed)
            group = await stack.enter_async_context(anyio.create_task_group())
            stack.callback(group.cancel_scope.cancel)
            group.start_soon(self._pass_on, incoming, passing)
            yield passed, outgoing

    async def _pass_on(self, incoming: Any, passing: Any) -> None:
        with passing:
            async for message in incoming:
                await passing.send(message)
        self._over.set()
