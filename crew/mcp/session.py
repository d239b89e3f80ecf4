"""One session with a server, on the SDK. It runs in its connection's thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.shared import exceptions
from mcp.types import INTERNAL_ERROR, METHOD_NOT_FOUND, ListToolsResult
from pydantic import BaseModel, ValidationError

from crew.base.errors import CutOff, ToolError
from crew.base.secrets import has_keys
from crew.config.schema import McpServer
from crew.mcp import causes, listing, oauth, servers, transports
from crew.mcp.results import as_result

CONNECT_SECONDS = 120  # npx and uvx may have to download it first.
LISTING_SECONDS = 60  # Listing the tools again also shows that the server is alive.
MOST_TOOLS = 5000


class Session:
    def __init__(
        self, name: str, server: McpServer, errors: Any, on_silence: Callable[[], None]
    ) -> None:
        self._name, self._server, self._errors, self._on_silence = name, server, errors, on_silence
        self.left_out: list[str] = []  # The tools whose entries are malformed.
        self.has_resources = False
        self.wants_sign_in = False  # For some call, though it lists its tools without one.
        self.is_sse = server.type == "sse"
        self._has_connected = False
        self._may_sign_in = servers.may_sign_in(server)
        self._status: int | None = None  # Of the last answer, if that was an HTTP error.
        self._loop = asyncio.new_event_loop()
        self._over = asyncio.Event()
        self._listing_due = asyncio.Event()
        self._is_ending = False
        self._client: Client

    def run(self, on_tools: Callable[[list[dict[str, Any]]], None]) -> BaseException | None:
        """Returns why the session is over."""
        try:
            self._loop.run_until_complete(self._attend(on_tools))
        except BaseException as error:
            return self._cause_of(error)
        else:
            return None if self._is_ending else self._cause_of(None)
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

    def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """From any other thread. A call is never sent twice."""
        seconds = self._server.timeout_seconds
        return self._send(partial(self._client.call_tool, name, arguments, seconds))

    def read(self, uri: str) -> dict[str, Any]:
        return as_result(self._send(partial(self._client.read_resource, uri, cache_mode="bypass")))

    def resources(self) -> dict[str, Any]:
        """The first page of them, as links."""
        page = self._send(partial(self._client.list_resources, cache_mode="bypass"))
        return {"content": [each | {"type": "resource_link"} for each in page["resources"]]}

    def _send(self, request: Callable[[], Coroutine[Any, Any, BaseModel]]) -> dict[str, Any]:
        seconds = self._server.timeout_seconds
        if self.is_over:
            raise ToolError("The server has just gone away, so nothing was sent. Try again.")
        try:
            result = asyncio.run_coroutine_threadsafe(request(), self._loop).result(seconds + 2)
        except (exceptions.RequestTimeoutError, TimeoutError):
            raise CutOff(f"The server did not answer within {seconds:g} s") from None
        except exceptions.SessionNotFoundError:
            self.end()
            raise ToolError("The server had restarted, and ran nothing. Try again.") from None
        except OAuthError as error:
            self.list_now()  # So that the page shows it too.
            raise ToolError(f"Not run. {self._advice_on(error)}") from None
        except ValidationError:
            raise CutOff("The server's answer to this call was malformed") from None
        except BaseException as error:
            is_lost = isinstance(error, exceptions.ConnectionClosedError)
            if isinstance(error, exceptions.MCPError) and not is_lost:
                if error.code == INTERNAL_ERROR:  # A gateway's timeout comes as this too.
                    raise CutOff(f"The server failed during this call ({error})") from None
                raise ToolError(f"The server said: {error}") from None
            self.end()
            raise CutOff("The connection to the server broke during this call") from None
        return result.model_dump(mode="json")

    def _advice_on(self, error: OAuthError) -> str:
        if not isinstance(error, AuthorizationRequiredError):
            return f"The sign-in could not be renewed just now: {error}."
        if error.challenge and error.challenge.insufficient_scope:
            return (
                f"It needs the scopes: {' '.join(error.challenge.scopes)}. The owner can add them "
                f"to mcp_servers.{self._name}.sign_in.scopes in config.yaml, and sign in again."
            )
        return causes.how_to_sign_in(self._name)

    def _cause_of(self, error: BaseException | None) -> BaseException | None:
        """In terms that need no SDK. None if the server simply went away."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, AuthorizationRequiredError) or self._needs_sign_in():
            return causes.SignInNeeded()
        if isinstance(error, exceptions.RequestTimeoutError):
            return TimeoutError()
        for each in (error, error and error.__cause__):
            if isinstance(each, httpx2.TransportError):
                return causes.Unreachable(str(each) or type(each).__name__)
        if self._status and isinstance(error, exceptions.MCPError | httpx2.HTTPStatusError | None):
            return causes.Refused(self._status)
        return None if isinstance(error, exceptions.ConnectionClosedError) else error

    async def _attend(self, on_tools: Callable[[list[dict[str, Any]]], None]) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._connect, on_tools)
            await self._over.wait()
            await asyncio.sleep(0.05)  # Lets the SDK say why first.
            group.cancel_scope.cancel()

    async def _connect(self, on_tools: Callable[[list[dict[str, Any]]], None]) -> None:
        """A URL with no type may speak either. MCP says to try SSE if the first POST is refused."""
        try:
            await self._stay_connected(on_tools)
        except Exception as error:
            first = self._status
            if self._server.type or self._has_connected or first not in (400, 404, 405):
                raise
            self.is_sse = True
            try:
                await self._stay_connected(on_tools)
            except Exception:
                if self._has_connected or self._status in (401, 403):
                    raise
                self.is_sse, self._status = False, first
                raise error from None

    async def _stay_connected(self, on_tools: Callable[[list[dict[str, Any]]], None]) -> None:
        async with Client(
            self._transport(),
            mode="legacy" if self.is_sse else "auto",
            read_timeout_seconds=CONNECT_SECONDS,
            validate_tool_results=False,
            middleware=[self._sift],
        ) as self._client:
            self._has_connected = True
            self.has_resources = self._client.server_capabilities.resources is not None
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
            alarm = self._loop.call_later(servers.SILENT_SECONDS, self._on_silence)
            page = await self._page(cursor)
            alarm.cancel()
            tools += [tool.model_dump(mode="json", exclude_none=True) for tool in page.tools]
            if (cursor := page.next_cursor) is None or len(tools) >= MOST_TOOLS:
                break
        return tools[:MOST_TOOLS]

    async def _page(self, cursor: str | None) -> ListToolsResult:
        try:
            return await self._client.list_tools(cursor=cursor, cache_mode="bypass")
        except exceptions.MCPError as error:
            if error.code == METHOD_NOT_FOUND and self.has_resources:  # It has only those.
                return ListToolsResult(tools=[])
            raise

    async def _sift(self, message: Any, send: Any) -> dict[str, Any]:
        result: dict[str, Any] = await send(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        usable, left_out = listing.sifted(result["tools"])
        earlier = self.left_out if "cursor" in message.params else []
        self.left_out = (earlier + left_out)[:MOST_TOOLS]
        return result | {"tools": usable}

    async def _note(self, response: httpx2.Response) -> None:
        """Sees every HTTP answer, since the SDK reports all errors alike, and some not at all."""
        is_post = response.request.method == "POST"
        if is_post or self.is_sse:
            self._status = response.status_code if response.is_error else None
        if self._may_sign_in and "authorization" in response.request.headers:
            self.wants_sign_in = False
            if oauth.is_about_the_token(response):
                return
        elif (
            is_post
            and self._has_connected
            and self._needs_sign_in()
            and oauth.is_about_the_token(response)
        ):
            self.wants_sign_in = True
            raise AuthorizationRequiredError
        if is_post and self.is_sse and response.is_error:
            self._over.set()  # The SDK would send nothing more, and not say so.

    def _needs_sign_in(self) -> bool:
        return self._status == 401 and self._may_sign_in and not has_keys(self._server.headers)

    def _streams(self) -> Any:
        if not (url := self._server.url):
            return transports.over_stdio(self._server, self._errors)
        auth = oauth.WhenSignedIn(self._name, url) if self._may_sign_in else None
        connect = transports.over_sse if self.is_sse else transports.over_http
        hooks = {"response": [self._note]}
        return connect(url, headers=self._server.headers, auth=auth, event_hooks=hooks)

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        async with AsyncExitStack() as stack:
            incoming, outgoing = await stack.enter_async_context(self._streams())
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
        if self._has_connected:  # Until then, the handshake fails by itself.
            self._over.set()
