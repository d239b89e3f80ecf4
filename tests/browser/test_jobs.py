import re

from playwright.sync_api import expect

from tests.browser.helpers import button, log_in, send
from tests.support.model import call, say, use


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
