"""OpenAI's chat completions, with each agent as a model."""

import base64
import json
import re
import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import bottle
from pydantic import ConfigDict, Field

from crew import agents
from crew.admin.tokens import Scope
from crew.base.bus import bus
from crew.base.errors import BadInput
from crew.base.secrets import redact
from crew.db.enums import MessageRole, RunStatus
from crew.workspace import attachments
from web.api.answering import Answering
from web.auth import is_limited
from web.events import holding_a_thread
from web.http import Body, Routes, json_body, openai_error
from workflows import completions
from workflows.completions import Said
from workflows.views import View
from workflows.views.runs import tokens_of

LARGEST_BODY = 30_000_000
PATIENCE_SECONDS = 590  # Without a stream, there is no knowing that the client has left.
routes = Routes()


class Lenient(Body):
    """An agent has its own tools and settings, so those of the client are passed over."""

    model_config = ConfigDict(extra="ignore")


class Message(Lenient):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[dict[str, Any]] | None = None


class Completion(Lenient):
    model: str
    messages: Annotated[list[Message], Field(min_length=1, max_length=5000)]
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    n: Literal[1] | None = 1


@routes.get("/v1/models", scope=Scope.ASK)
def list_models() -> View:
    return {"object": "list", "data": list(map(get_model, agents.agent_ids()))}


@routes.get("/v1/models/<agent_id>", scope=Scope.ASK)
def get_model(agent_id: str) -> View:
    if agent_id not in agents.agent_ids():
        agents.agent(agent_id)  # It says which there are.
    return {"id": agent_id, "object": "model", "created": 0, "owned_by": "crew"}


@routes.post("/v1/chat/completions", scope=Scope.ASK)
def complete() -> View | str | Iterator[str]:
    body, headers = json_body(Completion, LARGEST_BODY), bottle.request.headers
    is_retry = headers.get("X-Stainless-Retry-Count", "0") != "0"
    run = completions.turn_for(_request_in(body), is_retry, headers.get("Idempotency-Key"))
    answering = Answering(
        run, f"{bottle.request.urlparts.scheme}://{bottle.request.urlparts.netloc}"
    )
    if not body.stream:
        return _whole(answering)
    bottle.response.content_type = "text/event-stream"
    bottle.response.set_header("X-Accel-Buffering", "no")
    with_usage = bool((body.stream_options or {}).get("include_usage"))
    return holding_a_thread(_chunks(answering, with_usage))


def _request_in(body: Completion) -> completions.Request:
    agent = agents.agent(body.model)
    if body.messages[-1].role != "user":
        raise BadInput("The last message must be the user's. An agent runs its own tools.")
    history = [_said(each) for each in body.messages if each.role in ("user", "assistant")]
    system = [each for each in body.messages if each.role in ("system", "developer")]
    if any(map(_files_in, system)):
        raise BadInput("A system message can hold only text. Send files in a user's message.")
    instructions = "\n".join(map(_text_of, system)).strip()
    kept = [each for each in history[:-1] if each.text.strip() or each.files]
    return completions.Request(agent.id, [*kept, history[-1]], instructions, not is_limited())


def _said(message: Message) -> Said:
    return Said(MessageRole(message.role), _text_of(message), _files_in(message))


def _files_in(message: Message) -> tuple[tuple[str, bytes], ...]:
    parts = message.content if isinstance(message.content, list) else []
    return tuple(_file_in(each) for each in parts if each.get("type") not in ("text", "refusal"))


def _text_of(message: Message) -> str:
    if not isinstance(parts := message.content or "", list):
        return parts
    return "\n".join(str(each.get("text", "")) for each in parts if each.get("type") == "text")


def _file_in(part: dict[str, Any]) -> tuple[str, bytes]:
    inner = given if isinstance(given := part.get(str(part.get("type"))), dict) else {}
    inline = re.fullmatch(
        r"(?s)data:\w+/(\w+)[^,]*;base64,(.*)", str(inner.get("url") or inner.get("file_data"))
    )
    try:
        data = base64.b64decode(inline[2]) if inline else b""
    except ValueError:
        data = b""
    if not (inline and 0 < len(data) <= attachments.LARGEST_UPLOAD):
        raise BadInput("Send a picture or a file of up to 20 MB, as a base64 data: address.")
    return str(inner.get("filename") or f"image.{inline[1]}"), data


def _whole(answering: Answering) -> View | str:
    end, bottle.response.content_type = time.monotonic() + PATIENCE_SECONDS, "application/json"
    for _ in (waiting := holding_a_thread(answering.pieces())):
        if time.monotonic() > end:
            waiting.close()
            bottle.response.status = 504
            return openai_error(504, "StillAtWork", answering.standing)
    if failure := _failure_of(answering):
        bottle.response.status = 502 if answering.run.ended else 503
        bottle.response.set_header("X-Should-Retry", str(not answering.run.ended).lower())
        return failure
    text = redact(answering.run.reply or answering.standing)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    return _about(answering, "chat.completion") | {
        "choices": [choice | {"finish_reason": _finish_of(answering)}],
        "usage": _usage_of(answering),
    }


def _chunks(answering: Answering, with_usage: bool) -> Iterator[str]:
    about = _about(answering, "chat.completion.chunk")

    def chunk(delta: dict[str, str], finish: str | None = None) -> str:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return f"data: {json.dumps(about | {'choices': choices})}\n\n"

    yield chunk({"role": "assistant", "content": ""})
    for piece in answering.pieces():
        yield chunk({"content": piece}) if piece else ": alive\n\n"
    if failure := _failure_of(answering):
        yield f"data: {failure}\n\n"
        return
    if answering.run.status != RunStatus.DONE:
        yield chunk({"content": f"\n\n{answering.standing}"})
    yield chunk({}, _finish_of(answering))
    if with_usage:
        yield f"data: {json.dumps(about | {'choices': [], 'usage': _usage_of(answering)})}\n\n"
    yield "data: [DONE]\n\n"


def _failure_of(answering: Answering) -> str | None:
    """It also notes that the client has heard how the turn stands."""
    if bus.snapshot.closed and not answering.run.ended:
        return openai_error(503, "Stopping", "Crew is stopping. The turn goes on when it is back.")
    completions.mark_heard(answering.run)
    has_failed = answering.run.status in (RunStatus.FAILED, RunStatus.CANCELLED)
    return openai_error(502, "NoAnswer", answering.standing) if has_failed else None


def _finish_of(answering: Answering) -> str:
    return "length" if answering.run.status == RunStatus.HALTED else "stop"


def _about(answering: Answering, kind: str) -> View:
    run = answering.run
    return {
        "id": f"chatcmpl-{run.ref}",
        "object": kind,
        "created": int(run.created_at),
        "model": run.agent,
    }


def _usage_of(answering: Answering) -> View:
    read, written = tokens_of(answering.run)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
