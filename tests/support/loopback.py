import sys
import threading
from http.server import ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    """An HTTP server on loopback. Its test fails if `faults` is not empty at the end."""

    request_queue_size = 256

    def __init__(self, handler, port=0):
        super().__init__(("127.0.0.1", port), handler)
        self.faults = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(error := sys.exception(), OSError):  # Tests kill their clients.
            self.faults.append(repr(error))
