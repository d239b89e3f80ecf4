"""One exchange with a provider over HTTP. It ends by its deadline, whatever the provider does."""

import codecs
import json
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from crew.base.version import VERSION
from crew.models.faults import ModelFault
from crew.models.routes import LOOPBACK
from crew.text import t

CONNECT_SECONDS = 10
WHOLE_REPLY_FACTOR = 20  # A reply that keeps coming may take this many times the limit on silence.
LARGEST_RESPONSE = 64_000_000  # Each token of a stream comes in some 300 bytes of JSON.
DONE = object()
_SIGNS_OF_LIFE = {b"ping", b"keep-alive", b"keepalive", b"heartbeat", b"null"}


class Content(NamedTuple):
    data: bytes
    type: str


class Deadline:
    """Only progress moves it, so keep-alives and trickled bytes cannot hold a call open."""

    def __init__(self, silence: float) -> None:
        self.silence, self._last = silence, time.monotonic() + silence * WHOLE_REPLY_FACTOR
        self.extend()

    def extend(self) -> None:
        self._at = min(time.monotonic() + self.silence, self._last)

    def end_soon(self) -> None:
        self._at = min(time.monotonic() + 1, self._at)

    def left(self) -> float:
        if (seconds := self._at - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def fault(self) -> ModelFault:
        if self._at < self._last:
            why = t(
                "no whole reply came within {silence} s of the last word",
                silence=f"{self.silence:g}",
            )
            return ModelFault("down", why, may_be_billed=True)
        seconds = self.silence * WHOLE_REPLY_FACTOR
        why = t(
            "the reply was still coming after {seconds} s. Raise model_timeout_seconds",
            seconds=f"{seconds:g}",
        )
        return ModelFault("rejected", why)


_deadline: ContextVar[Deadline] = ContextVar("deadline")


class _Timed:
    """httpcore's network backend, or one of its streams, with each read ended by the deadline."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def connect_tcp(self, *args: Any, **options: Any) -> "_Timed":
        return _Timed(self._inner.connect_tcp(*args, **options))

    def start_tls(self, *args: Any, **options: Any) -> "_Timed":
        return _Timed(self._inner.start_tls(*args, **options))

    def read(self, max_bytes: int, timeout: float | None = None) -> Any:
        return self._inner.read(max_bytes, _deadline.get().left())


class _Once(httpx.SyncByteStream):
    """A body that is let go once it is sent. As plain bytes, httpx would keep it in memory."""

    def __init__(self, data: bytes) -> None:
        self._pieces = iter([data])

    def __iter__(self) -> Iterator[bytes]:
        return self._pieces


@cache
def _transport(base_url: str) -> httpx.HTTPTransport:
    """Not a Client, whose cookies, redirects and merging of settings would be paid each round."""
    url, proxies = _url(base_url), getproxies()
    # A proxy from the environment cannot reach a server on this machine.
    excluded = re.sub(r"\w+://", "", proxies.get("no", ""))
    at = f"{url.host}:{url.port or (443 if url.scheme == 'https' else 80)}"
    is_direct = url.host in LOOPBACK or proxy_bypass_environment(at, {"no": excluded})
    proxy = None if is_direct else proxies.get(url.scheme) or proxies.get("all")
    transport = httpx.HTTPTransport(
        verify=url.scheme == "https",  # Loading certificates takes 0.1 s.
        limits=httpx.Limits(max_connections=None),
        proxy=proxy and (proxy if "://" in proxy else f"http://{proxy}"),
    )
    # httpx has only a limit for each read, and no public way to give its pool a backend.
    pool: Any = transport._pool
    pool._network_backend = _Timed(pool._network_backend)
    return transport


_url = cache(httpx.URL)


@contextmanager
def exchange(
    base_url: str, path: str, headers: dict[str, str], content: Content | None, deadline: Deadline
) -> Iterator[httpx.Response]:
    _deadline.set(deadline)
    try:
        with closing(_send(base_url, path, headers, content, deadline.silence)) as response:
            yield response
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise ModelFault(
            "down", t("{base_url} cannot be reached ({error})", base_url=base_url, error=error)
        ) from None
    except (httpx.TimeoutException, TimeoutError):
        raise deadline.fault() from None
    except httpx.HTTPError as error:
        was_sent = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError)
        raise ModelFault(
            "down", t("the connection broke ({error})", error=error), may_be_billed=was_sent
        ) from None


def _send(
    base_url: str, path: str, given: dict[str, str], content: Content | None, timeout: float
) -> httpx.Response:
    url = _url(base_url + path)
    headers = {"Host": url.netloc.decode(), "User-Agent": f"crew/{VERSION}", **given}
    if content is None:
        headers["Accept-Encoding"] = "gzip"  # A list of models can be a megabyte.
    else:
        headers |= {"Content-Type": content.type, "Content-Length": str(len(content.data))}
    events: list[str] = []
    waits = dict.fromkeys(("read", "write", "pool"), timeout)
    extensions = {
        "timeout": waits | {"connect": min(timeout, CONNECT_SECONDS)},
        "trace": lambda event, _: events.append(event),
    }
    while True:
        body = _Once(content.data if content else b"")
        request = httpx.Request(
            "POST" if content else "GET", url, headers=headers, stream=body, extensions=extensions
        )
        try:
            return _transport(base_url).handle_request(request)
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
            # llama.cpp hangs up after each stream without saying so. A pooled connection that
            # turns out to be dead is no fault of the route; a new one that breaks is.
            if "connection.connect_tcp.started" in events:
                raise


def lines_of(
    response: httpx.Response, on_data: Callable[[], None] = lambda: None
) -> Iterator[bytes]:
    # Not iter_lines(), which also splits at U+2028 and others that JSON may hold unescaped.
    pending, size = b"", 0
    is_plain = "content-encoding" not in response.headers
    for data in response.stream if is_plain else response.iter_bytes():  # type: ignore[union-attr]
        size += len(data)
        if size > LARGEST_RESPONSE:
            raise ModelFault("rejected", t("the reply passed {n} bytes", n=f"{LARGEST_RESPONSE:,}"))
        *lines, pending = (pending + data).split(b"\n")
        yield from lines
        on_data()
    yield pending


def events_in(lines: Iterator[bytes]) -> Iterator[Any]:
    """Each event of a stream or, from a server that ignores `stream`, the whole body."""
    plain, data, event = list[bytes](), b"", b""
    for line in lines:
        line = line.removeprefix(codecs.BOM_UTF8)
        if line.startswith(b"data:"):
            data = (data + line[5:]).strip()
            if data == b"[DONE]" and not plain:
                yield DONE
            elif data and not _SIGNS_OF_LIFE & {event, data.lower().strip(b'"')}:
                try:
                    chunk = json.loads(data)
                except ValueError:  # It may go on in the next line.
                    continue
                yield {"error": chunk.get("error") or chunk} if event == b"error" else chunk
            data = b""
        elif data:
            raise ValueError
        elif line.startswith(b"event:"):
            event = line[6:].strip()
        elif not line.strip():
            event = b""
        elif not line.startswith((b":", b"id:", b"retry:")):
            plain.append(line)
    if plain or data:
        yield json.loads(data or b"\n".join(plain))


def read_to_the_end(response: httpx.Response, lines: Iterator[bytes]) -> None:
    """So that the connection can be used again. The reply is whole, whatever happens here."""
    if "transfer-encoding" in response.headers or "content-length" in response.headers:
        _deadline.get().end_soon()
        with suppress(httpx.HTTPError, TimeoutError):
            deque(lines, maxlen=0)
