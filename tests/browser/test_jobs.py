import re

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import button, log_in, send
from tests.support.model import Hold, call, say, use


def test_scheduling_a_reminder_and_waking_a_sleeper(page, server, model):
    model.script("[Crew] The owner woke", say("Awake."))
    model.script("nap", use(call("sleep", seconds=3600)))
    log_in(page, server, "/jobs")
    page.get_by_label("Kind").select_option("message")
    page.get_by_label("What to do or say").fill("Drink tea")
    page.get_by_label("Repeat").select_option("cron")
    for line in ("0 0 30 2 *", "0 9 * * *"):
        page.get_by_label("When").fill(line)
        button(page, "Add schedule").click()
        told = page.get_by_role("alert") if "30" in line else page.locator("#j1")
        expect(told).to_contain_text("never comes" if "30" in line else "At 09:00 every day")
    button(page, "Pause").click()
    expect(page.locator("#j1 .badge").first).to_have_text("paused")
    button(page, "Run now").click()
    expect(page.locator("#link-c2")).to_be_attached()

    page.goto(f"{server.url}/chats/c2")
    button(page, "Snooze").click()
    expect(page.locator(".message.posted")).to_contain_text("Snoozed for 10 min")
    expect(button(page, "Done")).to_have_count(0)
    send(page, "nap")
    button(page, "Wake now").click()
    expect(page.locator(".message.assistant .prose")).to_have_text("Awake.")
    assert len(server.get("schedules")["schedules"]) == 2


def test_a_reminder_is_marked_until_its_chat_is_looked_at(page, server, model):
    reminders = (call("schedule_create", message=text, at="in 2h") for text in ("Tea", "No"))
    model.script("remind", use(*reminders), say("Set."))
    server.turn("remind")
    log_in(page, server, "/queue")
    expect(page.locator("#timers")).to_contain_text("2")
    expect(page.locator("#content li, .dot")).to_have_count(0)
    server.post("schedules/j1/run")
    expect(page).to_have_title(re.compile("^• Queue"))
    expect(page.locator("#link-c1 .dot, #topbar .dot")).to_have_count(2)
    server.request("POST", "/chats/c1/seen", data={"message": "1"})  # From a page that is behind.
    assert server.request("GET", "/approvals/count").json()["prefix"] == "• "
    page.goto(f"{server.url}/chats/c1")
    expect(page.locator(".dot")).to_have_count(0)
    button(page, "Undo").last.click()
    expect(page.locator("#thread")).to_contain_text("This reminder has been removed.")


def test_a_jobs_approval_and_result_show_in_its_chat(desktop, server, model):
    job = call("delegate", agent="helper", task="child job", background=True)
    server.agent("helper")
    model.script("Background job", say("Passed on."))
    model.script("go", use(job), say("Started."))
    model.script("child job", use(call("shell_run", command="true")), say("Over."))
    server.turn("go")
    log_in(desktop, server, "/chats/c1")
    expect(desktop.locator("#link-c1 .pulse.waiting")).to_be_visible()
    desktop.locator("#job-r2").get_by_role("link", name="Decide").click()
    expect(desktop).to_have_url(f"{server.url}/approvals")
    expect(desktop.locator(".approval")).to_contain_text("until this task ends")
    button(desktop, "Always").click()
    expect(desktop.locator("#link-c1 .dot")).to_be_visible()


def test_a_schedule_is_edited_and_keeps_its_history(desktop, server):
    for name in ("tea", "taken"):
        typed = {"id": name, "text": "Hello", "timing": "every", "when": "1d"}
        server.request("POST", "/schedules", data=typed)
    server.wait(server.post("schedules/tea/run")["occurrences"][0]["run_id"])
    log_in(desktop, server, "/jobs")
    desktop.locator("#edit-j1").click()
    expect(desktop.get_by_label("When")).to_have_value("1d")
    desktop.get_by_label("What to do or say").fill("Green tea")
    desktop.get_by_label("Repeat").select_option("at")
    desktop.get_by_label("When").fill("tomorrow 9am")
    desktop.get_by_label("Name (optional)").fill("taken")
    button(desktop, "Save").click()
    expect(desktop.get_by_role("alert")).to_contain_text("already a schedule called taken")
    desktop.get_by_label("Name (optional)").fill("tea")
    button(desktop, "Save").click()
    expect(desktop.locator("#j1")).to_contain_text("09:00")
    edited = next(each for each in server.get("schedules")["schedules"] if each["id"] == "j1")
    assert (edited["prompt"], edited["every"], len(edited["occurrences"])) == ("Green tea", None, 1)
    assert len(server.queue()) == 2


@pytest.mark.parametrize("page", ["phone"], indirect=True)
def test_days_and_a_time_need_no_cron_and_a_stale_form_saves_nothing(page, server):
    log_in(page, server, "/jobs")
    page.get_by_label("Kind").select_option("message")
    page.get_by_label("What to do or say").fill("Stretch")
    page.get_by_label("Repeat").select_option("days")
    expect(page.get_by_label("When")).to_be_hidden()
    page.get_by_label("Time of day").fill("07:30")
    for day in ("Sat", "Sun"):
        page.get_by_label(day, exact=True).uncheck()
    button(page, "Add schedule").click()
    expect(page.locator("#saved")).to_contain_text("At 07:30 on Monday through Friday")
    button(page, "Run now").click()
    page.get_by_role("link", name="Results").click()
    expect(page.locator("#results")).to_contain_text("Stretch")

    page.goto(f"{server.url}/jobs/j1")
    expect(page.get_by_label("Time of day")).to_have_value("07:30")
    expect(page.get_by_label("Sun", exact=True)).not_to_be_checked()
    newer = {"kind": "message", "text": "Walk", "timing": "cron", "when": "15 8 * * 1"}
    server.request("POST", "/jobs/j1", data=newer)
    page.get_by_label("What to do or say").fill("Stale")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("It is now “Walk” (At 08:15 on Mon)")
    expect(page.get_by_label("What to do or say")).to_have_value("Stale")
    page.reload()
    page.get_by_label("Mon", exact=True).uncheck()
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("at least one day")
    page.get_by_label("Sun", exact=True).check()
    button(page, "Save").click()
    expect(page.locator("#j1")).to_contain_text("At 08:15 on Sun")

    for number in range(20):
        typed = {"text": f"No. {number}", "timing": "at", "when": "5 Jan 2099 09:00"}
        server.request("POST", "/schedules", data=typed)
    server.post("schedules/j21/pause")
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("#schedules > li")).to_have_count(1)
    expect(page.locator("#j21")).to_contain_text(re.compile("paused.*2099-01-05 09:00", re.S))


def test_steer_confirms_cancel_asks_and_a_finished_job_stays(desktop, server, model):
    jobs = (call("delegate", agent="master", task=task, background=True) for task in ("dig", "hoe"))
    model.script("Background job", say("Passed on."))
    model.script("begin", use(*jobs), say("Started."))
    model.script("deeper", deeper := Hold(say("Found gold.")))
    model.script("dig", digging := Hold(say("Dug.")))
    model.script("hoe", Hold())
    server.turn("begin")
    log_in(desktop, server, "/jobs")
    dig, hoe = (desktop.locator("#background > li", has_text=task) for task in ("dig", "hoe"))
    dig.get_by_label("Words for this job").fill("deeper")
    button(dig, "Steer").click()
    expect(dig.get_by_role("status")).to_have_text("It will read this at its next step: “deeper”")
    digging.release()
    expect(dig.get_by_role("status")).to_have_text("It has read: “deeper”")

    with desktop.expect_event("dialog", lambda asked: asked.dismiss() is None) as refused:
        button(hoe, "Cancel job").click()
    assert "“hoe”" in refused.value.message and len(server.get("jobs")["jobs"]) == 2
    desktop.once("dialog", lambda asked: asked.accept())
    button(hoe, "Cancel job").click()
    expect(desktop.locator("#finished")).to_contain_text("cancelled")
    deeper.release()
    found = desktop.locator("#finished > li", has_text="Found gold.")
    found.get_by_role("link", name="Result").click()
    expect(desktop.locator("#thread")).to_contain_text("Found gold.")
    assert "Found gold." in server.cli("jobs", "--finished").stdout
