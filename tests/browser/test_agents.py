from playwright.sync_api import expect

from tests.browser.helpers import button, log_in
from tests.support.crew import until
from tests.support.model import call, use


def test_an_agent_is_deleted_with_all_that_goes_with_it_and_restored(page, server, model):
    server.agent("coach")
    server.agent("other")
    callers = server.write("agents/master/agent.yaml", "# mine\ndelegates: [coach, other]\n")
    server.put("plan", "run", "coach")
    server.cli("schedule", "add", "--agent", "coach", "--message", "Stretch", "--at", "in 2d")
    model.script("wait", use(call("ask_user", question="Ready?")))
    waiting = server.turn("wait", "waiting", agent="coach")["id"]
    [before] = server.get("schedules")["schedules"]
    assert server.request("POST", "/crew/coach/delete").status_code == 409

    log_in(page, server, "/crew/coach/AGENTS.md")
    page.get_by_role("link", name="Delete").click()
    for words in ("turn is cancelled: wait", "Stretch", "master can no longer delegate"):
        expect(page.locator("#content")).to_contain_text(words)
    button(page, "Delete").click()
    expect(page.get_by_text("coach is now in the trash folder")).to_be_visible()
    assert server.run(waiting)["status"] == "cancelled" and server.get("status")["errors"] == []
    assert "coach" not in callers.read_text()
    old_tab = server.request("POST", "/crew/coach/AGENTS.md", data={"text": "x", "version": ""})
    assert old_tab.status_code == 404 and not (server.home / "agents/coach").exists()

    button(page, "Restore").click()
    expect(page.get_by_text("coach is back.")).to_be_visible()
    assert callers.read_text() == "# mine\ndelegates: [coach, other]\n"
    assert server.lines("plan", "coach") == ["run"]
    until(
        lambda: [s["next_at"] for s in server.get("schedules")["schedules"]] == [before["next_at"]]
    )

    assert "Stretch" in server.cli("agent", "delete", "coach", "--yes").stdout
    server.agent("coach")
    assert "another agent called coach" in server.cli("agent", "restore", "coach", expect=1).stderr
