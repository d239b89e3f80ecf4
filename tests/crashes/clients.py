"""Another app sends a file over /v1 and retries, and the agent uses an MCP server."""

import base64

from tests.crashes.playing import Play
from tests.support.model import call, say, use
from tests.workflows.mcp.vault import vault

FILE = {
    "filename": "a.txt",
    "file_data": f"data:text/plain;base64,{base64.b64encode(b'Tea').decode()}",
}


class Clients(Play):
    def _furnish(self):
        self.vault = self.enter_context(vault(self.crew, "open", read_only="snapshot"))
        self.crew.agent("master", mcp="vault", autonomous=True)
        self.said = [[{"type": "text", "text": "first"}, {"type": "file", "file": FILE}]]

    def _write_the_models_part(self):
        calls = (use(call(f"mcp__vault__{name}")) for name in ("snapshot", "whoami"))
        self.model.script("first", *calls, say("One."))
        self.model.script("second", say("Two."))

    def _begin(self):
        pass

    def _attend(self):
        if "Two." in self.said:
            return
        roles = ("user", "assistant", "user")
        messages = [{"role": r, "content": text} for r, text in zip(roles, self.said, strict=False)]
        answer = self.crew.request(
            "POST",
            "/v1/chat/completions",
            json={"model": "master", "messages": messages},
            headers={"X-Stainless-Retry-Count": "1"},
        )
        self.said += [answer.json()["choices"][0]["message"]["content"], "second"]

    def _is_over(self):
        return super()._is_over() and "Two." in self.said

    def _check(self):
        assert self.said[1] == "One."
        assert self.crew.sql("SELECT conversation_id, status FROM run") == [(1, "done")] * 2
        assert [path.name for path in self.crew.file("inbox").glob("*.txt")] == ["a.txt"]
        assert len(list(self.crew.file(".mcp-files").glob("vault-*"))) == 2
        [(read,), (write,)] = self.crew.sql("SELECT status FROM call ORDER BY id")
        times = len(self.vault.control()["calls"])
        assert read == "ok" and (write, times) in (("ok", 1), ("unknown", 0), ("unknown", 1))
