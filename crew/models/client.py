"""The one HTTP client for models."""

import codecs
import json
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from crew.base.files import decode
from crew.base.version import VERSION
from crew.config.settings import config
from crew.models.faults import ModelFault, fault_from
from crew.models.messages import ModelRequest, Reply
from crew.models.protocols.base import ModelProtocol
from crew.models.protocols.chat import ChatCompletions, usage_in
from crew.models.routes import LOOPBACK, Endpoint, provider_of

PROTOCOLS: dict[str, ModelProtocol] = {"chat": ChatCompletions()}
CONNECT_SECONDS = 10
LARGEST_RESPONSE = 64_000_000  # Each token of a stream comes in some 300 bytes of JSON.
_DONE = object()
_SIGNS_OF_LIFE = {b"ping", b"keep-alive", b"keepalive", b"heartbeat", b"null"}


class _Content(NamedTuple):
    data: bytes
    type: str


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
    return httpx.HTTPTransport(
        verify=url.scheme == "https",  # Loading certificates takes 0.1 s.
        limits=httpx.Limits(max_connections=None),
        proxy=proxy and (proxy if "://" in proxy else f"http://{proxy}"),
    )


_url = cache(httpx.URL)


def complete(
    at: Endpoint,
    request: ModelRequest,
    reply: Reply,
    timeout: float,
    on_progress: Callable[[], None] = lambda: None,
) -> None:
    """Fills `reply`, or raises ModelFault. Even then, `reply` holds whatever was billed."""
    protocol = protocol_of(request.route)
    content = _Content(protocol.body(request), "application/json")
    with _exchange(at, protocol.path, content, timeout, on_progress, protocol.fault) as (
        response,
        lines,
    ):
        try:
            for chunk in _chunks(lines):
                if chunk is _DONE:
                    reply.finish = reply.finish or ("stop" if reply.began else None)
                    _read_to_the_end(response, lines)
                    break
                if error := protocol.absorb(chunk, reply):
                    raise protocol.fault(error, response.status_code, response.headers, at)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            raise ModelFault("down", "it sent something that is no chat reply") from None
    if reply.finish in (None, "error"):
        raise ModelFault("down", "the reply broke off" if reply.began else "it sent no choices")


def transcribe(at: Endpoint, model: str, name: str, audio: bytes, timeout: float) -> Reply:
    form = httpx.Request("POST", at.base_url, data={"model": model}, files={"file": (name, audio)})
    content = _Content(form.read(), form.headers["Content-Type"])
    answer = _json_from(at, "/audio/transcriptions", content, timeout)
    if not isinstance(answer, dict) or not isinstance(answer.get("text"), str):
        raise ModelFault("rejected", "it sent no transcript")
    usage = answer.get("usage")
    return Reply(
        answer["text"], usage=usage_in(usage if isinstance(usage, dict) else {}), began=True
    )


def get_json(at: Endpoint, path: str, timeout: float = 30) -> Any:
    return _json_from(at, path, None, timeout)


def _json_from(at: Endpoint, path: str, content: _Content | None, timeout: float) -> Any:
    with _exchange(at, path, content, timeout, lambda: None) as (_, lines):
        try:
            return json.loads(b"\n".join(lines))
        except ValueError:
            raise ModelFault("rejected", f"{at.base_url}{path} does not answer in JSON") from None


@contextmanager
def _exchange(
    at: Endpoint,
    path: str,
    content: _Content | None,
    timeout: float,
    on_progress: Callable[[], None],
    classify: Callable[[object, int, httpx.Headers, Endpoint], ModelFault] = fault_from,
) -> Iterator[tuple[httpx.Response, Iterator[bytes]]]:
    deadline = time.monotonic() + timeout
    try:
        with closing(_send(at, path, content, timeout)) as response:
            lines = _lines(response, deadline, on_progress)
            if response.status_code != 200:
                error = _error_in(b"\n".join(lines))
                raise classify(error, response.status_code, response.headers, at)
            yield response, lines
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise ModelFault("down", f"{at.base_url} cannot be reached ({error})") from None
    except (httpx.TimeoutException, TimeoutError):
        raise ModelFault("down", f"no whole reply came within {timeout:g} s") from None
    except httpx.HTTPError as error:
        raise ModelFault("down", f"the connection broke ({error})") from None


def _send(at: Endpoint, path: str, content: _Content | None, timeout: float) -> httpx.Response:
    url = _url(at.base_url + path)
    headers = {"Host": url.netloc.decode(), "User-Agent": f"crew/{VERSION}", **at.headers}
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
            return _transport(at.base_url).handle_request(request)
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
            # llama.cpp hangs up after each stream without saying so. A pooled connection that
            # turns out to be dead is no fault of the route; a new one that breaks is.
            if "connection.connect_tcp.started" in events:
                raise


def _lines(
    response: httpx.Response, deadline: float, on_progress: Callable[[], None]
) -> Iterator[bytes]:
    # Not iter_lines(), which also splits at U+2028 and others that JSON may hold unescaped.
    pending, size = b"", 0
    is_plain = "content-encoding" not in response.headers
    for data in response.stream if is_plain else response.iter_bytes():  # type: ignore[union-attr]
        size += len(data)
        if time.monotonic() > deadline:  # Keep-alives would defeat the read timeout.
            raise TimeoutError
        if size > LARGEST_RESPONSE:
            raise ModelFault("rejected", f"the reply passed {LARGEST_RESPONSE:,} bytes")
        *lines, pending = (pending + data).split(b"\n")
        yield from lines
        on_progress()
    yield pending


def _chunks(lines: Iterator[bytes]) -> Iterator[Any]:
    """Each event of a stream or, from a server that ignores `stream`, the whole body."""
    plain, data, event = list[bytes](), b"", b""
    for line in lines:
        line = line.removeprefix(codecs.BOM_UTF8)
        if line.startswith(b"data:"):
            data = (data + line[5:]).strip()
            if data == b"[DONE]" and not plain:
                yield _DONE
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


def _read_to_the_end(response: httpx.Response, lines: Iterator[bytes]) -> None:
    """So that the connection can be used again. The reply is whole, whatever happens here."""
    if "transfer-encoding" in response.headers or "content-length" in response.headers:
        with suppress(httpx.HTTPError, TimeoutError):
            deque(lines, maxlen=0)


def _error_in(body: bytes) -> Any:
    try:
        parsed = json.loads(body)
        parsed = parsed[0] if isinstance(parsed, list) else parsed
        return parsed.get("error") or parsed.get("detail") or parsed
    except (ValueError, AttributeError, LookupError):
        text = decode(body[:2000])
        return "an HTML page" if text.lstrip().startswith("<") else text


def protocol_of(route: str) -> ModelProtocol:
    provider = config().providers.get(provider_of(route))
    return PROTOCOLS[provider.protocol if provider else "chat"]
