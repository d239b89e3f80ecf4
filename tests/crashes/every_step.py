"""A Telegram message that leads to every kind of work, and what must then hold."""

import json
from collections import Counter

from tests.crashes.playing import Play
from tests.support.crew import is_alive, until
from tests.support.model import call, say, use
from tests.support.telegram import OWNER, TOKEN
from tests.workflows.flows.helpers import answer, define, logged, role

TOOLS = """
    def write(context, word):
        with (context.agent.folder.parent.parent / "log").open("a") as log:
            print(word, file=log)

    @tool(asks=False)
    def mark(context: ToolContext, word: str) -> None:
        write(context, word)

    @tool
    def pay(context: ToolContext, word: str) -> None:
        write(context, word)

    @tool(asks=False, timeout=0.1)
    def dawdle(context: ToolContext, word: str) -> None:
        from crew.db.tables import Call
        while Call.get_or_none(tool="dawdle", result=None):  # Until its claim is taken away.
            time.sleep(0.05)
        write(context, word)
"""
SCRIPT = """
for word in ("script-1", "script-2"):
    try:
        tools.mark(word=word)
    except RuntimeError:
        pass
store("seen", load("seen", 0) + 1)
"""
WATCH = {"id": "watch", "at": "in 1s", "script": "store('seen', 1)\nprint('It has changed.')"}
ENDLESS = "echo $$ > pid.new; mv pid.new pid; exec sleep 600"
EFFECTS = ("approved", "late", "child", "job", "script-1", "script-2", "scheduled")
TOLD = ("All done.", "The job is over.", "Nothing was paid.", "Drink water", "It has changed.")


class EveryStep(Play):
    def _furnish(self):
        crew = self.crew
        crew.configure(telegram={"allow": [OWNER], "api_url": self.telegram.url}, workers=4)
        crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}").chmod(0o600)
        # Only the schedule has this short deadline: a Telegram chat has its own.
        rules = {"pay": "ask", "shell_run": "allow"}
        terms = {"script_calls": "gated", "approval_ttl_seconds": 1, "permissions": rules}
        crew.agent("master", schedules=[WATCH], **terms)
        crew.agent("terse", tools=["workspace_list"], context_window=3000, script_calls="none")
        crew.write("agents/master/memory/2020-01-01.md", "- An old note")
        crew.tools(TOOLS)
        crew.put("a", "A")
        hook = [{"matcher": "Bash", "hooks": [{"command": "true"}]}]
        hooks = {"hooks": {"PreToolUse": hook, "PostToolUse": hook}}
        crew.write(".agents/settings.json", json.dumps(hooks))
        roles = {
            "poet": role("inputs", "poem", instructions="Write.", checks={"function": "fine"}),
            "clerk": role("poem", "copy", function="copy", save="copy.md"),
        }
        code = "def fine(work): return []\ndef copy(work): return work['poem']"
        define(crew, roles, code, publish={"content": "copy.text"})

    def _write_the_models_part(self):
        script = self.model.script
        script("has grown too long", say("It was wordy."))
        script("It was wordy.", say("The story is told."))
        script("long-term memory of an assistant", say("Remembered."))
        script("be wordy", use(call("workspace_list"), content="Words. " * 600))
        script("be endless", use(call("shell_run", command=ENDLESS)))
        script("Background job", say("The job is over."))
        script("sleep is over", say("The child is done."))
        script("the poet", answer(text="Roses"))
        script("be a child", use(call("mark", word="child"), call("sleep", seconds=0)))
        script("be a job", use(call("mark", word="job")), say("The job is done."))
        both = use(call("mark", word="scheduled"), call("pay", word="never approved"))
        script("be scheduled", both, say("Nothing was paid."))
        script(
            "begin",
            use(
                call("workspace_read", path="a"),
                call("workspace_list"),
                call("pay", word="approved"),
            ),
            use(
                call("dawdle", word="late"),
                call("shell_run", command="echo command >> ../../../log"),
            ),
            use(
                call("schedule_create", prompt="be scheduled", at="in 1s"),
                call("schedule_create", message="Drink water", at="in 1s"),
                call("delegate", agent="master", task="be a child"),
                call("delegate", agent="master", task="be a job", background=True),
                call("delegate", agent="terse", task="be wordy"),
                call("delegate", agent="master", task="be endless"),
                call("flow_run", name="mine"),
            ),
            use(
                call("tool_script", script=SCRIPT),
                call("memory_save", text="A note"),
                call("canvas_create", title="Plan", content="A plan"),
            ),
            say("All done."),
        )

    def _begin(self):
        self.telegram.write(caption="begin", document=self.telegram.file(b"A", file_name="a.txt"))
        self.telegram.write("/memory consolidate")

    def _attend(self):
        parked = "SELECT run_id FROM step WHERE kind = 'tool_call' AND status = 'waiting'"
        endless = f"SELECT id FROM run WHERE title = 'be endless' AND id IN ({parked})"
        for (run,) in self.crew.sql(endless) if self.crew.file("pid").exists() else ():
            self.crew.request("POST", f"/api/runs/r{run}/cancel")
        for asking in self.crew.get("approvals")["approvals"]:
            cards = [each for each in self.telegram.sent if f"{asking['id']} ·" in each["text"]]
            if asking["arguments"].get("word") == "approved":
                if cards and not cards[0].get("pressed"):
                    cards[0]["pressed"] = True
                    self.telegram.press(cards[0], "Approve")
            elif asking["tool"] != "pay":
                self.crew.request(
                    "POST", f"/api/approvals/{asking['id']}", json={"decision": "approve"}
                )

    def _check(self):
        overdue = self.crew.sql("SELECT status FROM call WHERE tool = 'dawdle'")
        assert overdue == [("unknown",)], "A late result replaced what the model was told."
        self._check_that_all_is_finished()
        self._check_that_nothing_was_done_twice()

    def _check_that_all_is_finished(self):
        sql, texts = self.crew.sql, self._told()
        # The turn, its three children, job, flow and poet, the job's result, three occurrences,
        # and the consolidation.
        assert sql("SELECT status, count(*) FROM run GROUP BY 1") == [
            ("cancelled", 1),
            ("done", 11),
        ]
        until(lambda: not is_alive(int(self.crew.file("pid").read_text())))
        assert sql("SELECT tool FROM call WHERE result IS NULL") == []
        for words in TOLD:
            assert any(text.endswith(words) and "Reminder set" not in text for text in texts), words
        in_done = "run_id IN (SELECT id FROM run WHERE status = 'done')"
        unknown = sql(f"SELECT tool, arguments FROM call WHERE status = 'unknown' AND {in_done}")
        assert {"dawdle"} <= {tool for tool, _ in unknown} <= {"dawdle", "mark", "pay"}
        assert sum("outcome unknown" in text for text in texts) >= len(unknown)
        excused = {json.loads(arguments)["word"] for _, arguments in unknown}
        assert {*EFFECTS, "command"} - excused <= set(logged(self.crew))

    def _check_that_nothing_was_done_twice(self):
        sql, effects = self.crew.sql, Counter(logged(self.crew))
        assert max(effects.values()) == 1 and "never approved" not in effects, effects
        assert sql("SELECT count(*) FROM approval WHERE status = 'expired'") == [(1,)]
        notes = self.crew.home.glob("agents/master/memory/*.md")
        assert sum(each.read_text().count("A note") for each in notes) == 1
        assert [path.name for path in self.crew.file("inbox").glob("[!.]*")] == ["a.txt"]
        assert sql("SELECT kept FROM script_store") == [('{"seen":1}',)] * 2
        for table, count in {
            "canvas_version": 1,
            "schedule": 3,
            "occurrence": 3,
            "memory_proposal": 1,
            "artifact": 2,
        }.items():
            assert sql(f"SELECT count(*) FROM {table}") == [(count,)], table
        # Only what was in flight at the kill may be asked or sent again.
        asking = "kind IN ('model_call', 'summarise', 'memory_upkeep')"
        [(calls, attempts)] = sql(f"SELECT count(*), sum(attempts) FROM step WHERE {asking}")
        assert attempts <= calls + 4 * self.kills
        # A consolidation takes a second batch if the new note lands while it runs.
        assert calls == 19 <= len(self.model.requests) <= attempts + 1
        told = Counter(text for text in self._told() if text.endswith(TOLD))
        assert told.total() - len(told) <= self.kills, told
