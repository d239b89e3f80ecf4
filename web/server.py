"""Serves the app with cheroot."""

import threading

from cheroot import wsgi

from crew.base.bus import bus
from crew.base.errors import BadInput
from web.app import make_app
from web.auth import Auth

THREADS = 64


class Server:
    def __init__(self, host: str, port: int) -> None:
        """Takes the port at once, so that a clash is reported before any step runs."""
        auth = Auth(host)
        self._server = wsgi.Server(
            (host, port), make_app(auth), THREADS, request_queue_size=256, shutdown_timeout=1
        )
        self._server.max_request_header_size = 64_000
        try:
            self._server.prepare()
        except OSError as error:
            cause = str(error).rpartition("] ")[2].rstrip(")")
            raise BadInput(
                f"Cannot listen on {host}:{port} ({cause}). Choose another --port or --host."
            ) from None
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        name = f"[{reachable}]" if ":" in reachable else reachable
        self.url = f"http://{name}:{self._server.bind_addr[1]}"
        self.login_link = f"{self.url}/login?token={auth.link_code}"

    def start(self) -> None:
        threading.Thread(target=self._server.serve, name="http", daemon=True).start()

    def stop(self) -> None:
        bus.close()  # Open event streams would keep their threads, and stop() would hang.
        self._server.stop()
