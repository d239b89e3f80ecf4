"""The event stream: "reload" when rows change, and the text of replies as they are written."""

import json
import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict
from functools import partial

import bottle

from crew.base.bus import Snapshot, bus
from crew.text import t
from web import auth
from web.http import Routes, TooManyStreams, query
from web.markdown import markdown

# Each stream holds one of the server's threads, and the API must always find a free one.
MOST_STREAMS = 48
HEARTBEAT_SECONDS = 5
PAUSE_SECONDS = 0.05

routes = Routes()
_streams = threading.BoundedSemaphore(MOST_STREAMS)


@routes.get("/api/events")
def events() -> Iterator[str]:
    bottle.response.content_type = "text/event-stream"
    bottle.response.set_header("X-Accel-Buffering", "no")
    is_logged_in = partial(auth.current().stands, auth.current().session())
    return holding_a_thread(_stream(query("conversation"), is_logged_in))


def holding_a_thread(stream: Iterator[str]) -> Generator[str, None, None]:
    if not _streams.acquire(blocking=False):
        raise TooManyStreams(
            t("{n} event streams are open already. Close some tabs.", n=MOST_STREAMS)
        )

    def held() -> Generator[str, None, None]:
        try:
            yield ""
            yield from stream
        finally:
            _streams.release()

    next(begun := held())  # Only a generator that has begun runs its `finally` when it is dropped.
    return begun


def _stream(conversation: str | None, is_logged_in: Callable[[], bool]) -> Iterator[str]:
    seen, sent_at = Snapshot(commits=-1), 0.0
    while not (current := bus.wait(seen, HEARTBEAT_SECONDS)).closed and is_logged_in():
        began = time.monotonic()
        news = "".join(_news(seen, current, conversation))
        rendering = time.monotonic() - began
        if news or time.monotonic() > sent_at + HEARTBEAT_SECONDS / 2:
            yield news or _event("alive", {})
            sent_at = time.monotonic()
        seen = current
        # A burst of changes becomes one event, and a long draft cannot take over the process.
        time.sleep(min(PAUSE_SECONDS + rendering * 4, HEARTBEAT_SECONDS))


def _news(seen: Snapshot, current: Snapshot, conversation: str | None) -> Iterator[str]:
    if current.commits != seen.commits:
        yield _event("reload", {})
    for draft in current.drafts:
        if draft in seen.drafts:
            continue
        if conversation == "*":  # The page: a browser's tabs share one stream.
            yield _event("draft", asdict(draft) | {"html": markdown(draft.text)})
        elif conversation == draft.conversation:
            yield _event("draft", asdict(draft))


def _event(name: str, data: dict[str, object]) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
