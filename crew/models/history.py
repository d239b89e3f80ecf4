"""The stored history as the messages of a request, for the route that will receive it."""

import json
import re
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from crew.config.settings import config
from crew.db.tables import Call, Message, Run
from crew.models.wire import Fixed, size_of
from crew.text import timing
from crew.tools.outputs import shorten, stub

# Keeps the roles alternating, and keeps the model from taking up work that was stopped.
_UNANSWERED = "[No answer here: that turn was stopped, or went to sleep.]"
POSTS_KEPT = 5  # Of those that came since the owner last wrote.
POST_CHARS = 4000
HISTORIES_KEPT = 32


class Entry(NamedTuple):
    """A message with its calls and their results, which stay or go together."""

    message: Message
    calls: list[Call]


@dataclass(frozen=True)
class Trim:
    """How much of a history is sent. Each mark is a message id, and only moves forward."""

    stubbed_to: int = 0
    dropped_to: int = 0
    summary: str = ""  # Of what is dropped.
    clipped: int = 0  # A round that would not fit even alone.
    clip_chars: int = 0


class History:
    def __init__(self, run_id: int, route: str, trim: Trim, entries: Iterable[Entry] = ()) -> None:
        self.messages: list[Fixed] = []
        self.size = 0
        self.last_id = self.last_said = self.last_heard = 0
        self._run_id, self._route, self._trim = run_id, route, trim
        self._posted: deque[Message] = deque(maxlen=POSTS_KEPT)
        self._speaking: int | None = None
        self._has_request = False
        if trim.dropped_to:
            self._hear(f"[Crew] The start of this conversation, in short:\n{trim.summary}\n[End]")
        self.extend(entries)

    def extend(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.last_id = entry.message.id
            if self._is_request(entry.message) or entry.message.id > self._trim.dropped_to:
                self._add(*entry)

    def _is_request(self, message: Message) -> bool:
        """What started this turn, and what the owner has added to it."""
        if message.role != "user" or message.run_id != self._run_id:
            return False
        is_first, self._has_request = not self._has_request, True
        return is_first or not message.text.startswith("[Crew] ")

    def _add(self, message: Message, calls: list[Call]) -> None:
        if message.role == "posted":  # It joins the next user message, where no call is open.
            self._posted.append(message)
            return
        is_another_turn = self._speaking not in (None, message.run_id)
        self._speaking, self.last_said = message.run_id, message.id
        if message.role == "user":
            if is_another_turn and self.messages[-1]["role"] != "assistant":
                self._append(Fixed(role="assistant", content=_UNANSWERED))
            self._hear("\n\n".join([*map(_as_context, self._posted), _stamped(message)]))
            self._posted.clear()
            self.last_heard = message.id
            return
        longest = self._trim.clip_chars if message.id == self._trim.clipped else None
        said = Fixed(_from_assistant(message, calls, message.route == self._route, longest))
        self._append(said, *map(self._result_of, calls))

    def _hear(self, content: str) -> None:
        if self.messages and self.messages[-1]["role"] == "user":
            earlier = self.messages.pop()
            self.size -= len(earlier.encoded)
            content = f"{earlier['content']}\n\n{content}"
        self._append(Fixed(role="user", content=content))

    def _append(self, *messages: Fixed) -> None:
        self.messages += messages
        self.size += size_of(list(messages))

    def _result_of(self, call: Call) -> Fixed:
        result = call.result or ""
        if call.message_id <= self._trim.stubbed_to:
            result = stub(result, call.wire_id)
        elif call.message_id == self._trim.clipped:
            result = shorten(result, self._trim.clip_chars, call.wire_id)
        return Fixed(role="tool", tool_call_id=call.wire_id, content=result)


_kept: dict[object, History] = {}
_keeping = threading.Lock()


def history_for(run: Run, route: str, trim: Trim) -> History:
    """The history only grows, so each round adds to what the last one built."""
    key = run.id, run.created_at, route, trim, config().timezone
    with _keeping:
        history = _kept.pop(key, None)
    if history is None:
        history = History(run.id, route, trim, entries_for(run, trim))
    else:
        history.extend(entries_after(run, history.last_id))
    with _keeping:
        _kept[key] = history
        for stale in list(_kept)[:-HISTORIES_KEPT]:
            del _kept[stale]
    return history


def entries_for(run: Run, trim: Trim) -> list[Entry]:
    heard = Message.where(
        "run_id = ? AND role = 'user' AND id <= ? ORDER BY id", run.id, trim.dropped_to
    )
    return [Entry(message, []) for message in heard] + entries_after(run, trim.dropped_to)


def entries_after(run: Run, message_id: int) -> list[Entry]:
    said = "conversation_id = ? AND id > ? AND role IN ('user', 'assistant', 'posted')"
    found = Message.where(f"{said} ORDER BY id", run.conversation_id, message_id)
    return [Entry(m, Call.of_message(m.id) if m.role == "assistant" else []) for m in found]


def _as_context(post: Message) -> str:
    sent = timing.local(post.created_at, config().zone)
    return (
        f"[Crew] At {sent}, a scheduled job sent the owner this:\n{post.text[:POST_CHARS]}\n[End]"
    )


def _stamped(message: Message) -> str:
    """The clock rides on each message, so that nothing before it ever changes."""
    sent = datetime.fromtimestamp(message.created_at, config().zone)
    return f"{message.text}\n\n[Sent {sent:%a %Y-%m-%d %H:%M %Z}]"


def _from_assistant(
    message: Message, calls: list[Call], is_author: bool, longest: int | None
) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": "assistant", "content": message.text or None}
    if calls:
        wire["tool_calls"] = [
            {
                "id": call.wire_id,
                "type": "function",
                "function": {
                    "name": re.sub(r"[^A-Za-z0-9_-]", "_", call.tool)[:64] or "unnamed",
                    "arguments": json.dumps(_clipped(call.arguments, longest), ensure_ascii=False),
                },
                **(call.extra if is_author else {}),
            }
            for call in calls
        ]
    return wire | _reasoning(message.reasoning) if is_author else wire


def _clipped(arguments: dict[str, Any], longest: int | None) -> dict[str, Any]:
    def clip(value: Any) -> Any:
        is_long = longest and isinstance(value, str) and len(value) > longest
        return (
            f"{value[:longest]}… [You sent all of it; the rest is not shown.]" if is_long else value
        )

    return {name: clip(value) for name, value in arguments.items()}


def _reasoning(fields: dict[str, Any]) -> dict[str, Any]:
    if "reasoning_details" not in fields:
        return fields

    def is_replayable(item: dict[str, Any]) -> bool:
        must_be_signed = str(item.get("format")).startswith(("anthropic", "google"))
        return (
            bool(item.get("type") != "reasoning.text" or item.get("signature"))
            or not must_be_signed
        )

    details = list(filter(is_replayable, fields["reasoning_details"]))
    plain = fields if details or not fields["reasoning_details"] else {}
    return plain | {"reasoning_details": details}
