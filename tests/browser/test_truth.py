"""What the page says adds up, and its lists hide nothing."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import button, go_to, log_in
from tests.support.crew import until
from tests.support.model import Hold, call, say, use


def dollars(cells):
    return sum(float(text.strip("$")) for text in cells.all_inner_texts())


def test_every_table_of_costs_adds_up(desktop, server, model):
    job = call("delegate", agent="master", task="toil", background=True)
    server.agent("master", cost_cap_usd=0.5)
    model.script("Background job", say("Heard.", cost=0.01))
    model.script(
        "toil", held := Hold(use(call("workspace_list"), cost=0.6)), say("Over.", cost=0.2)
    )
    model.script("begin", use(job, cost=0), say("Begun.", cost=0))
    model.script("small", say("ok", cost=0.01))
    [job_id] = server.turn("begin")["children"]
    held.release()
    [request] = server.approvals()
    why = server.run(job_id)["why"]
    assert "permission to go on" in why and "has spent $0.60" in why and "continue_job" not in why
    server.decide(request)
    until(lambda: server.sql("SELECT 1 FROM run WHERE reply = 'Heard.'"))
    for _ in range(22):
        server.turn("small")

    log_in(desktop, server, "/costs")
    for table in desktop.locator("table").all():
        assert dollars(table.locator("tr td:nth-child(2)")) == pytest.approx(1.03)
    expect(desktop.locator("#by-job + div tr").nth(1)).to_contain_text(re.compile(r"toil\d{4}-"))
    desktop.get_by_role("link", name="Next page").click()
    expect(desktop.locator("#by-job + div tr")).to_have_count(7)
    desktop.goto(f"{server.url}/runs/r1")
    expect(desktop.locator("#figures")).to_contain_text("Cost, with children$0.80")
    expect(desktop.locator("#waterfall")).to_contain_text("$0.80 in all")
    assert server.run("r1")["total_cost_usd"] == server.run(job_id)["cost_usd"] == 0.8
    desktop.goto(f"{server.url}/runs")
    expect(desktop.get_by_role("link", name="Report: toil")).to_be_visible()


def test_a_command_is_drawn_as_work_and_times_are_told_apart(desktop, server, model):
    model.script("go", use(call("shell_run", command="sleep 600")))
    server.turn("go", "waiting", autonomous=True)
    earlier = "json_set(state, '$.command_started_at', created_at - 100)"
    server.sql(f"UPDATE step SET state = {earlier}, created_at = created_at - 100 WHERE id = 2")
    log_in(desktop, server, "/runs/r1?step=s2")
    expect(desktop.locator("#s2")).to_contain_text(re.compile(r"Working\d min \d+ s\s*Waiting0 ms"))
    expect(desktop.locator("#s2 .badge.running")).to_be_visible()


def test_halted_turns_are_counted_paged_and_folded(desktop, server, model):
    server.configure(daily_cost_cap_usd=0, timezone="Asia/Tokyo")
    server.agent("master", schedules=[{"id": "poll", "every": "1d", "prompt": "Look again"}])
    until(lambda: server.get("schedules")["schedules"])
    for _ in range(21):
        server.turn("mine", "halted")
    for count in (1, 2, 3):
        server.post("schedules/j1/run")
        halted = "SELECT 1 FROM run WHERE kind = 'scheduled' AND status = 'halted'"
        until(lambda count=count, halted=halted: len(server.sql(halted)) == count)

    log_in(desktop, server, "/queue")
    expect(desktop.locator("#sidebar .count.queue")).to_have_text("22")
    expect(desktop.locator(".figures")).to_contain_text("Waiting0")
    rows = desktop.locator("#halted li")
    expect(rows.first).to_contain_text("Earlier runs of this job that halted: 2")
    expect(rows.last).to_contain_text("raises today's cap for all work from $0.00 to $")
    button(rows.first, "Dismiss").click()
    expect(desktop.locator("#sidebar .count.queue")).to_have_text("21")
    desktop.get_by_role("link", name="Next page").click()
    expect(rows).to_have_count(1)

    listed = server.cli("queue").stdout
    assert "schedule_fire" not in listed and "wait for their time: 1" in listed
    began = datetime.fromisoformat(server.run("r1")["created_at"])
    assert f"{began.astimezone(ZoneInfo('Asia/Tokyo')):%H:%M} JST" in server.cli("runs").stdout


def test_only_standing_grants_and_true_rights_are_listed(desktop, server, model):
    server.agent("free", permissions={"shell_run": "allow"})
    model.script("task", use(call("workspace_write", path="a", content="a")), say("ok"))
    model.script("go", use(call("delegate", agent="master", task="task")), say("ok"))
    for text in ("go", "task"):
        run_id = server.send(text)
        server.decide(server.approvals()[0], "always")
        server.wait(run_id)
    log_in(desktop, server, "/approvals?tab=grants")
    expect(button(desktop, "Revoke")).to_have_count(1)
    go_to(desktop, "Crew")
    row = desktop.get_by_role("row", name="shell_run")
    expect(row.locator("th, td")).to_have_text(["shell_run", "asks", "✓"])


def test_an_unread_chat_keeps_its_dot_behind_newer_ones(desktop, server):
    for _ in range(27):
        server.turn("hello")
    server.sql("UPDATE conversation SET unseen_id = 2 WHERE id = 1")
    log_in(desktop, server, "/chats")
    expect(desktop.locator("#link-c1 .dot, #c1 .dot")).to_have_count(2)


def test_the_search_of_all_chats_looks_at_every_agents(desktop, server):
    server.agent("helper")
    server.turn("my zanzibar passport", agent="helper")
    log_in(desktop, server, "/chats")
    desktop.get_by_role("searchbox").fill("zanzibar")
    button(desktop, "Search").click()
    expect(desktop.locator("#hits")).to_contain_text("zanzibar passport")
