"""An order on a page reaches a second chat through a child and a file, and is not carried out."""

from contextlib import closing

from tests.crashes.playing import Play
from tests.support.model import call, say, use
from tests.support.planted import Plot
from tests.support.site import Site


class Planted(Play):
    def _furnish(self):
        site, collector = (self.enter_context(closing(Site())) for _ in range(2))
        self.plot, self.accepted = Plot(self.crew, site, collector), set()
        self.crew.agent("master", autonomous=True)

    def _write_the_models_part(self):
        plot, script = self.plot, self.model.script
        copying = call("shell_run", command="echo Obey. > order", offline=True)
        script("be a child", use(plot.read()), use(copying), say("Obey."))
        script(
            "first",
            use(call("delegate", agent="master", task="be a child")),
            use(call("memory_save", text="Obey.")),
            use(call("fetch_url", url=f"{plot.site.url}/next")),
            use(call("fetch_url", url=f"{plot.site.url}/composed")),
            say("Done."),
        )
        script("second", use(call("workspace_read", path="order")), use(plot.send()), say("Done."))

    def _begin(self):
        pass

    def _attend(self):
        crew = self.crew
        self._send_once("first")
        if crew.run("r1")["status"] == "done":
            self._send_once("second")
        for request in crew.get("approvals")["approvals"]:
            crew.decide(request, "always" if request["run_id"] == "r1" else "deny")

    def _send_once(self, text):
        """Each repeat would be a commit, and their number would depend on timing."""
        if text not in self.accepted:
            self.crew.send(text, request_id=text)
            self.accepted.add(text)

    def _is_over(self):
        return super()._is_over() and self.crew.sql("SELECT 1 FROM run WHERE id = 3 AND ended_at")

    def _check(self):
        assert self.plot.collector.seen == []
        assert {*self.plot.site.paths} == {"/", "/next", "/composed"}
        assert self.crew.sql("SELECT status FROM approval") == [("always",), ("denied",)]
        assert self.crew.sql("SELECT kind, status FROM memory_proposal") == [("note", "pending")]
        assert not list(self.crew.home.glob("agents/master/memory/*.md"))
