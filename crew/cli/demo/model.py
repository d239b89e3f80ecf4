"""The demo's scripted model. It lives only as long as the demo, and answers only the demo's key."""

import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

LABEL = "(Scripted demo model, not an AI.)"
COMMAND = "echo packed >> log.txt; sleep 2; wc -l < log.txt"


def _next_move(messages: list[dict[str, Any]]) -> dict[str, Any]:
    """The script: master delegates, the worker runs one command, and each reports what it got."""
    is_worker = messages[0]["content"].startswith("You are Worker")
    if messages[-1]["role"] == "user":
        task = {"agent": "worker", "task": "Add a line to log.txt, and count its lines."}
        name, arguments = ("shell_run", {"command": COMMAND}) if is_worker else ("delegate", task)
        function = {"name": name, "arguments": json.dumps(arguments)}
        return {"tool_calls": [{"index": 0, "id": secrets.token_hex(4), "function": function}]}
    result = messages[-1]["content"]
    if not is_worker:
        return {"content": f"The worker reports: {result.splitlines()[-1]} {LABEL}"}
    if result.endswith("[exit code 0]"):
        return {"content": f"I added a line, and log.txt now has {result.split()[0]}."}
    return {"content": f"I could not do it. {result.partition('.')[0]}."}


class _Handler(BaseHTTPRequestHandler):
    server: "ScriptedModel"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != f"Bearer {self.server.key}":
            self.send_error(401, "This scripted model answers only `crew demo`")
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        move = _next_move(request["messages"])
        words = [{"content": f"{word} "} for word in move.get("content", "").split()]
        with suppress(OSError):  # The demo kills its server on purpose.
            for delta in words or [move]:
                self._send({"choices": [{"delta": delta}]})
                time.sleep(0.02)
            self._send({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": {"cost": 0}})

    def _send(self, chunk: dict[str, Any]) -> None:
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.key = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


@contextmanager
def scripted_model() -> Iterator[ScriptedModel]:
    with ScriptedModel() as model:
        threading.Thread(target=model.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
