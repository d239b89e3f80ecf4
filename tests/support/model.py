"""A stand-in for a strict provider, which refuses invalid requests, in all three protocols.

A test gives it a script for each keyword. The keyword picks the script by the latest user message
that holds one, and the number of assistant messages since then picks the move.
"""

import itertools
import json
import re
import threading
from contextlib import suppress
from email import policy
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler

from tests.support import anthropic, responses
from tests.support.loopback import StandIn

_OTHER_PROTOCOLS = {each.PATH: each for each in (anthropic, responses)}
_ids = itertools.count(1)


def call(name, arguments=None, /, **named):
    """A tool call. `arguments` is for raw text that keyword arguments could not express."""
    text = json.dumps(named) if arguments is None else arguments
    return {"id": f"call_{next(_ids)}", "function": {"name": name, "arguments": text}}


def say(text, cost=0.001, finish="stop", **extra):
    pieces = [{"content": text[at : at + 7]} for at in range(0, len(text), 7)]
    return _in_any_protocol(stream([extra, *pieces], finish, cost), extra, text, [], finish)


def use(*calls, cost=0.001, finish="tool_calls", **extra):
    deltas = [extra]
    for index, each in enumerate(calls):
        name, text = each["function"]["name"], each["function"]["arguments"]
        half = len(text) // 2
        first = {**each, "index": index, "function": {"name": name, "arguments": text[:half]}}
        rest = {"index": index, "function": {"arguments": text[half:]}}
        deltas += [{"tool_calls": [first]}, {"tool_calls": [rest]}]
    made = [(each["id"], *each["function"].values()) for each in calls]
    return _in_any_protocol(stream(deltas, finish, cost), extra, extra.get("content"), made, finish)


def _in_any_protocol(as_chat, extra, text, calls, finish):
    def move(exchange):
        if not exchange.protocol:
            return as_chat(exchange)
        sent = exchange.protocol.events_for(
            exchange.raw, extra.get("reasoning"), text, calls, finish
        )
        return named_events(*sent)(exchange)

    return move


def named_events(*sent):
    def move(exchange):
        exchange.begin(200, "text/event-stream")
        exchange.wfile.write(b'event: ping\ndata: {"type": "ping"}\n\n')
        for event in sent:
            exchange.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    return move


def stream(deltas, finish="stop", cost=0.001):
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return events(
        *(delta_event(delta) for delta in deltas),
        {"choices": [{"delta": {}, "finish_reason": finish}]},
        {"choices": [], "usage": usage if cost is None else usage | {"cost": cost}},
        "[DONE]",
    )


def delta_event(delta):
    return {"choices": [{"delta": delta, "finish_reason": None}]}


def events(*chunks):
    """Sends these and hangs up. A function among them is called at that point."""

    def move(exchange):
        exchange.begin(200, "text/event-stream")
        exchange.wfile.write(b": OPENROUTER PROCESSING\n\n")
        for chunk in chunks:
            if callable(chunk):
                chunk(exchange)
            else:
                text = chunk if isinstance(chunk, str) else json.dumps(chunk, ensure_ascii=False)
                exchange.wfile.write(f"data: {text}\n\n".encode(errors="backslashreplace"))

    return move


def respond(status, body, **headers):
    def move(exchange):
        exchange.begin(status, "application/json", headers)
        exchange.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    return move


def fail(status, message="no", **headers):
    def move(exchange):
        error = {"error": {"code": status, "message": message}}
        body = exchange.protocol.error_json(status, message) if exchange.protocol else error
        respond(status, body, **headers)(exchange)

    return move


def tries(*moves):
    """Makes a different move each time that this point is reached, and then repeats the last."""
    left = list(moves)
    return lambda exchange: (left.pop(0) if len(left) > 1 else left[0])(exchange)


def by_model(**moves):
    return lambda exchange: moves[exchange.body["model"]](exchange)


def echo(exchange):
    """Answers with the results of the last round, so that a test can see what the model got."""
    results = itertools.takewhile(lambda m: m["role"] == "tool", exchange.body["messages"][::-1])
    say("\n".join(reversed([message["content"] for message in results])) or "nothing")(exchange)


class Hold:
    """A move that waits until the test releases it."""

    def __init__(self, move=lambda exchange: None):
        self._move = move
        self._released = threading.Event()
        self.arrivals = 0

    def __call__(self, exchange):
        self.arrivals += 1
        while not self._released.wait(0.02):
            if exchange.server.closing.is_set():
                return
        self._move(exchange)

    def release(self):
        self._released.set()


def form_fields(headers, data):
    """A multipart body, as {field: (file name, bytes)}."""
    head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
    parts = BytesParser(policy=policy.HTTP).parsebytes(head + data).iter_parts()
    return {
        part.get_param("name", header="content-disposition"): (
            part.get_filename(),
            part.get_payload(decode=True),
        )
        for part in parts
    }


def text_of(message):
    content = message["content"] or ""
    return content if isinstance(content, str) else content[0]["text"]


def fault_in(body):
    messages = body["messages"]
    seen, unanswered, previous = set(), [], None
    for message in messages:
        role = message["role"]
        if role == "tool":
            if message["tool_call_id"] not in unanswered:
                return f"a result for {message['tool_call_id']}, which no open call has"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return f"no result for {unanswered}"
        elif role == previous or (role == "system" and previous):
            return f"a {role} message after a {previous} one"
        if not message.get("tool_calls") and not text_of(message).strip():
            return f"an empty {role} message"
        for each in message.get("tool_calls", ()):
            function = each["function"]
            if not each["id"] or each["id"] in seen:
                return f"the call id {each['id']!r} is missing or repeated"
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", function["name"]):
                return f"the tool name {function['name']!r}"
            if not isinstance(json.loads(function["arguments"]), dict):
                return "arguments that are no object"
            seen.add(each["id"])
            unanswered.append(each["id"])
        previous = role
    if unanswered or previous == "assistant" or body.get("tools") == []:
        return "an ending that leaves nothing to answer, or an empty tool list"
    return None


class _Exchange(BaseHTTPRequestHandler):
    protocol = None  # For chat completions.

    def do_GET(self):
        lists = {
            "/v1/models": {"data": self.server.listing},
            "/api/ps": {"models": self.server.loaded},
            "/api/v0/models": {"data": self.server.loaded},
        }
        (respond(200, lists[self.path]) if self.path in lists else fail(404))(self)

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(data := self.rfile.read(length)) < length:
            return  # The test killed the sender.
        if self.path == "/v1/audio/transcriptions":
            self.server.recordings.append(form_fields(self.headers, data))
            self.server.transcriber(self)
            return
        if self.path == "/api/generate":  # Ollama's way to load a model.
            self.server.loaded = self.server.loadable
            respond(200, {"done": True})(self)
            return
        self.raw, self.protocol = json.loads(data), _OTHER_PROTOCOLS.get(self.path)
        other, server = self.protocol, self.server
        self.body = other.as_chat(self.raw) if other else self.raw
        key = f"Bearer {other.key_in(self.headers)}" if other else self.headers["Authorization"]
        server.sent.append(data)
        server.requests.append(self.body)
        server.keys.append(key)
        if self.path not in server.paths:
            move = fail(404)
        elif server.key and key != f"Bearer {server.key}":
            move = fail(401, f"Invalid key: {key}")
        elif fault := (other and other.fault_in(self.raw, self.headers)) or fault_in(self.body):
            server.faults.append(fault)
            move = fail(400, fault)
        elif refusal := server.refuses(self.raw) or (other and other.refusal_of(self.raw)):
            move = fail(400, refusal)
        else:
            move = server.move_for(self.body["messages"])
        with suppress(OSError):
            move(self)

    def begin(self, status, content_type, headers=None):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        for name, value in (headers or {}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def log_message(self, *args):
        pass


class Model(StandIn):
    def __init__(self, port=0):
        super().__init__(_Exchange, port)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts, self.requests, self.keys = {}, [], []
        self.sent = []  # Each request's bytes. `requests` has them all in the form of chat's.
        self.paths = ["/v1/chat/completions", *_OTHER_PROTOCOLS]
        self.refuses = lambda body: None  # A provider's own rule: the error, if it is broken.
        self.listing, self.loaded, self.loadable = [{"id": "one"}], [], []
        self.key = None
        self.recordings, self.transcriber = [], fail(404)

    def script(self, keyword, *moves):
        """After its last move, a script repeats that one."""
        self.scripts[keyword] = moves

    def move_for(self, messages):
        replies = 0
        for message in reversed(messages):
            replies += message["role"] == "assistant"
            for keyword, moves in self.scripts.items():
                if message["role"] == "user" and keyword in text_of(message):
                    return moves[min(replies, len(moves) - 1)]
            if message["role"] == "user" and not text_of(message).startswith(("[Crew]", "Also")):
                break
        return say("Hello.")

    def asked(self, keyword):
        return [body for body in self.requests if keyword in text_of(body["messages"][1])]

    def results(self):
        """The tool results in the latest request."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]
