"""What comes back: a spoken answer, a child's and a job's files, and an answer beside a call."""

from tests.crashes.playing import Play
from tests.support.model import call, respond, say, use
from tests.support.telegram import OWNER, TOKEN

_CARD = "SELECT 1 FROM telegram_sent WHERE subject = ?"


class Returns(Play):
    def _furnish(self):
        crew = self.crew
        bot = {"allow": [OWNER], "api_url": self.telegram.url}
        crew.configure(telegram=bot, transcription_route="local:ears")
        self.has_spoken = False
        crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}").chmod(0o600)
        crew.agent("helper", permissions={"workspace_write": "allow"})
        crew.put("draft", "teh cat")
        crew.put("logo", "the parent's own")
        crew.put("logo", b"\0\xff", "helper")

    def _write_the_models_part(self):
        script, fix = self.model.script, call("workspace_write", path="draft", content="the cat")
        self.model.transcriber = respond(200, {"text": "the blue one"})
        script("Background job", say("The job is over."))
        script("be a child", use(fix), say("FILE: draft"))
        script("be a job", say("FILE: logo"))
        script(
            "begin",
            use(call("ask_user", question="Which?")),
            use(call("delegate", agent="helper", task="be a child", files=["draft"])),
            use(call("delegate", agent="helper", task="be a job", background=True)),
            use(call("memory_save", text="A note"), content="The answer."),
            say(""),
        )

    def _begin(self):
        self.telegram.write("begin")

    def _attend(self):
        for asking in self.crew.get("approvals")["approvals"]:
            if asking["kind"] == "approval":
                decision = {"decision": "approve", "stamp": asking["stamp"]}
                self.crew.request("POST", f"/api/approvals/{asking['id']}", json=decision)
            elif not self.has_spoken and self.crew.sql(_CARD, asking["id"]):
                self.has_spoken = True
                self.telegram.write(voice=self.telegram.file(b"OggS"))

    def _check(self):
        crew = self.crew
        files = {path.name: path.read_bytes() for path in crew.file("").glob("[dl]*")}
        assert files == {"draft": b"the cat", "logo": b"the parent's own", "logo-2": b"\0\xff"}
        assert crew.sql("SELECT status, count(*) FROM run GROUP BY 1") == [("done", 4)]
        assert crew.sql("SELECT answer FROM approval") == [("the blue one",), (None,), (None,)]
        assert "logo is now logo-2" in str(self.model.requests)
        for words in ("The answer.", "The job is over."):
            assert 1 <= self._told().count(words) <= 1 + self.kills
