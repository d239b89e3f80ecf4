import html
import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.crew import until, unused_port


class Vault:
    def __init__(self, port, path):
        self.origin = f"http://127.0.0.1:{port}"
        self.url = self.origin + path

    def control(self, *drop):
        """Its tokens, after it has forgotten those of the kinds named."""
        with suppress(httpx.TransportError):
            return visit(f"{self.origin}/control", params={"drop": drop}).json()


def visit(url, **options):
    return httpx.get(url, trust_env=False, follow_redirects=True, **options)


def consent(url, answer="Allow"):
    """The address that the browser is sent back to."""
    return html.unescape(re.search(rf'href="([^"]+)">{answer}', visit(url).text)[1])


@contextmanager
def vault(crew, *flags, **settings):
    """A running server, which the master has."""
    made = Vault(port := unused_port(), "/sse" if "sse" in flags else "/mcp")
    crew.configure(mcp_servers={"vault": {"url": made.url} | settings})
    crew.agent("master", mcp="vault")
    script = Path(__file__).with_name("vault_server.py")
    with subprocess.Popen([sys.executable, script, str(port), *flags]) as process:
        try:
            until(made.control)
            yield made
        finally:
            process.kill()
