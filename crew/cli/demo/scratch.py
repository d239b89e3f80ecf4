"""A throwaway home with its own real `crew serve`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crew.base.errors import CrewError
from crew.cli.demo.model import scripted_model


class ScratchServer:
    def __init__(self, root: Path, key: str) -> None:
        self.root = root
        self.login_link = ""
        inherited = {name: value for name, value in os.environ.items() if name != "CREW_TOKEN"}
        self._environment = inherited | {"CREW_HOME": str(root), "CREW_DEMO_KEY": key}
        self._process: subprocess.Popen[str] | None = None

    @property
    def url(self) -> str:
        return self.login_link.partition("/login")[0]

    @property
    def token(self) -> str:
        return (self.root / "token").read_text().strip()

    def start(self) -> int:
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crew.cli", "serve", "--port", "0"],
            env=self._environment,
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        for line in process.stdout or ():
            if line.startswith("Log in: "):
                self.login_link = line.split()[-1]
                return process.pid
        raise CrewError("The demo's server did not start. Its error is above.")

    def kill(self) -> None:
        if self._process:
            with self._process as process:
                process.kill()
            self._process = None


@contextmanager
def scratch_server() -> Iterator[ScratchServer]:
    with (
        scripted_model() as model,
        tempfile.TemporaryDirectory(prefix="crew-demo-", ignore_cleanup_errors=True) as folder,
    ):
        root = Path(folder)
        (root / "config.yaml").write_text(
            f"providers:\n  demo: {{base_url: '{model.url}', api_key_env: CREW_DEMO_KEY}}\n"
            "routes: ['demo:scripted-not-an-ai']\n"
            "prices: {'demo:scripted-not-an-ai': {input: 0, output: 0}}\n"
        )
        (root / "agents/worker").mkdir(parents=True)
        (root / "agents/worker/agent.yaml").write_text("name: Worker\ntools: [shell_run]\n")
        server = ScratchServer(root, model.key)
        try:
            yield server
        finally:
            server.kill()
