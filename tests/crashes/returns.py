"""Files that a child and a job hand back, and an answer that is written beside a call."""

from tests.crashes.playing import Play
from tests.support.model import call, say, use
from tests.support.telegram import OWNER, TOKEN


class Returns(Play):
    def _furnish(self):
        crew = self.crew
        crew.configure(telegram={"allow": [OWNER], "api_url": self.telegram.url})
        crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}").chmod(0o600)
        crew.agent("helper", permissions={"workspace_write": "allow"})
        crew.put("draft", "teh cat")
        crew.put("logo", "the parent's own")
        crew.put("logo", b"\0\xff", "helper")

    def _write_the_models_part(self):
        script, fix = self.model.script, call("workspace_write", path="draft", content="the cat")
        script("Background job", say("The job is over."))
        script("be a child", use(fix), say("FILE: draft"))
        script("be a job", say("FILE: logo"))
        script(
            "begin",
            use(call("delegate", agent="helper", task="be a child", files=["draft"])),
            use(call("delegate", agent="helper", task="be a job", background=True)),
            use(call("memory_save", text="A note"), content="The answer."),
            say(""),
        )

    def _begin(self):
        self.telegram.write("begin")

    def _attend(self):
        for asking in self.crew.get("approvals")["approvals"]:
            decision = {"decision": "approve", "stamp": asking["stamp"]}
            self.crew.request("POST", f"/api/approvals/{asking['id']}", json=decision)

    def _check(self):
        crew = self.crew
        files = {path.name: path.read_bytes() for path in crew.file("").glob("[!.]*")}
        assert files == {"draft": b"the cat", "logo": b"the parent's own", "logo-2": b"\0\xff"}
        assert crew.sql("SELECT status, count(*) FROM run GROUP BY 1") == [("done", 4)]
        assert crew.sql("SELECT count(*) FROM approval") == [(2,)]
        assert "logo is now logo-2" in str(self.model.asked("Background job")[-1])
        for words in ("The answer.", "The job is over."):
            assert 1 <= self._told().count(words) <= 1 + self.kills
