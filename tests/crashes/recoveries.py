"""Work that stops in each way that the owner can mend, and what must hold once it has gone on."""

from collections import Counter

from tests.crashes.every_step import TOOLS
from tests.crashes.playing import Play
from tests.support.model import call, fail, say, use
from tests.support.telegram import OWNER, TOKEN
from tests.workflows.flows.helpers import logged

MARKS = ("child-1", "child-2", "job", "errand")
TOLD = ("All done.", "The job is over.", "The errand is over.")


class Recoveries(Play):
    def _furnish(self):
        self.crew.configure(
            telegram={"allow": [OWNER], "api_url": self.telegram.url},
            providers={"local": {"base_url": self.model.url, "api_key_env": "KEY"}},
            cost_cap_usd=0.5,
        )
        self._set_key("first-key")
        self.crew.agent("master", schedules=[{"id": "x", "at": "in 1s", "prompt": "be scheduled"}])
        self.crew.tools(TOOLS)
        self.is_refused = True

    def _set_key(self, key):
        self.crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}\nKEY={key}").chmod(0o600)

    def _write_the_models_part(self):
        def ends_the_job(exchange):
            if self.is_refused:
                return fail(400)(exchange)
            has_credit = exchange.headers["Authorization"] == "Bearer second-key"
            return (say("The job is done.") if has_credit else fail(402))(exchange)

        def job(task):
            return use(call("delegate", agent="master", task=task, background=True))

        script = self.model.script
        script("The errand is done.", say("The errand is over."))
        script("The job is done.", say("The job is over."))
        script("did not finish", say("The job has failed."))
        script("be an errand", use(call("mark", word="errand")), say("The errand is done."))
        script("be scheduled", job("be an errand"), say("NO_REPLY"))
        script("be a job", use(call("mark", word="job")), ends_the_job)
        marks = use(call("mark", word="child-1"), cost=0.5), use(call("mark", word="child-2"))
        script("be a child", *marks, say("The child is done."))
        child = use(call("delegate", agent="master", task="be a child"))
        script("begin", child, job("be a job"), say("All done."))

    def _begin(self):
        self.telegram.write("begin")

    def _attend(self):
        crew = self.crew
        for (run,) in crew.sql("SELECT id FROM run WHERE title = 'begin' AND status = 'halted'"):
            crew.request("POST", f"/api/runs/r{run}/resume")
        for step in crew.queue(stuck=1):
            if step["kind"] != "model_call":
                continue
            if step["status"] == "waiting":
                self._set_key("second-key")
            elif step["status"] == "failed" and "The job has failed." in self.telegram.texts():
                self.is_refused = False
                crew.request("POST", f"/api/steps/{step['id']}/retry")

    def _is_over(self):
        return super()._is_over() and not self.crew.sql("SELECT 1 FROM run WHERE status != 'done'")

    def _check(self):
        sql, effects, told = self.crew.sql, Counter(logged(self.crew)), self._told()
        # The turn, and one for each of its job's two endings. The occurrence, and its job's one.
        runs = {"turn": 3, "child": 1, "job": 2, "scheduled": 2}
        assert dict(sql("SELECT kind, count(*) FROM run GROUP BY 1")) == runs
        cut = sql("SELECT json_extract(arguments, '$.word') FROM call WHERE status = 'unknown'")
        assert max(effects.values()) == 1 and {*MARKS} - {word for (word,) in cut} <= set(effects)
        [(result,)] = sql("SELECT result FROM call WHERE arguments LIKE '%be a child%'")
        assert result.endswith("The child is done.")
        assert sql("SELECT count(*) FROM message WHERE text LIKE '%is stuck%'") == [(1,)]
        for words in (*TOLD, "is stuck"):
            assert 1 <= sum(words in text for text in told) <= 1 + self.kills, (words, told)
