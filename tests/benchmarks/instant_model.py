"""A model that answers at once, and times the gap from each reply to the whole next request."""

import json
import re
import socket
import threading
import time

FILES = [f"file-{number}.txt" for number in range(4)]
CONTENT = "x" * 199 + "\n"


class InstantModel:
    """On bare sockets, and parsing no JSON, so that its own time hardly counts."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/v1"
        self.expect(0)
        threading.Thread(target=self._accept, daemon=True).start()

    def expect(self, rounds):
        self.gaps, self.sizes, self.finished = [], [], threading.Event()
        self._rounds, self._replied_at = rounds, None

    def _accept(self):
        while True:
            connection, _ = self._listener.accept()
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection):
        with connection, connection.makefile("rb") as incoming:
            while first := incoming.readline():
                head = b"".join(iter(incoming.readline, b"\r\n"))
                length = re.search(rb"(?i)content-length: (\d+)", head)
                body = incoming.read(int(length[1]) if length else 0)
                is_call = first.startswith(b"POST")
                answer = self._answer(body, time.perf_counter()) if is_call else b'{"data": []}'
                reply = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(answer), answer)
                self._replied_at = time.perf_counter() if is_call else self._replied_at
                connection.sendall(reply)
                if is_call and len(self.sizes) > self._rounds:
                    self.results_in_last = body.count(b"Wrote 200 characters")
                    self.finished.set()

    def _answer(self, body, arrived_at):
        number = len(self.sizes)
        self.gaps += [arrived_at - self._replied_at] if number else []
        self.sizes.append(len(body))
        arguments = json.dumps({"path": FILES[number % len(FILES)], "content": CONTENT})
        function = {"name": "workspace_write", "arguments": arguments}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        said = (
            {"content": None, "tool_calls": [call]}
            if number < self._rounds
            else {"content": "Done."}
        )
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.000001}
        ending = {"finish_reason": "tool_calls" if number < self._rounds else "stop"}
        if b'"stream":true' not in body[-200:]:
            whole = {"message": {"role": "assistant", **said}, **ending}
            return json.dumps({"choices": [whole], "usage": usage}).encode()
        chunks = {"choices": [{"delta": said, **ending}]}, {"choices": [], "usage": usage}
        return "".join(
            f"data: {text}\n\n" for text in (*map(json.dumps, chunks), "[DONE]")
        ).encode()
