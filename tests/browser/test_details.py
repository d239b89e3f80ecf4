import base64
import re

from playwright.sync_api import expect

from tests.browser.helpers import box, button, go_to, log_in, send
from tests.support.crew import until
from tests.support.model import Hold, call, delta_event, echo, events, say, use

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def test_the_login_form_and_logging_out(desktop, server):
    desktop.goto(f"{server.url}/login?token=stale")
    assert "stale=1" in desktop.url and "token" not in desktop.url
    for token in ("wrong", server.token):
        desktop.get_by_label("Token").fill(token)
        desktop.keyboard.press("Enter")
        if token == "wrong":
            expect(desktop.get_by_role("alert")).to_have_text("That is not the token.")
    expect(box(desktop)).to_be_focused()
    button(desktop, "Log out").click()
    expect(desktop.get_by_label("Token")).to_be_visible()


def test_enter_sends_but_not_while_composing_or_with_shift(desktop, server):
    log_in(desktop, server)
    box(desktop).fill("にほん")
    box(desktop).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box(desktop).dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    box(desktop).press("Shift+Enter")
    box(desktop).press_sequentially("go")
    box(desktop).press("Enter")
    expect(desktop.locator(".message .prose")).to_have_text("Hello.")
    assert server.sql("SELECT text FROM message WHERE role = 'user'") == [("にほん\ngo",)]


def test_a_double_click_or_a_resend_after_a_dropped_connection_is_one_turn(desktop, server):
    def deliver_but_drop_the_answer(route):
        route.fetch()
        route.abort()

    log_in(desktop, server)
    desktop.route("**/chats", deliver_but_drop_the_answer, times=1)
    send(desktop, "only once")
    expect(desktop.get_by_role("alert")).to_contain_text("cannot be reached")
    button(desktop, "Send").dblclick()
    expect(desktop.locator(".message .prose")).to_have_text("Hello.")
    assert len(server.get("runs")["runs"]) == 1


def test_steer_stop_and_the_autonomous_switch(desktop, server, model):
    model.script(
        "work",
        first := Hold(use(call("shell_run", command="touch ran"))),
        events(delta_event({"content": "Half a thought,"}), last := Hold()),
    )
    log_in(desktop, server)
    send(desktop, "work")
    expect(button(desktop, "Stop")).to_be_visible()
    send(desktop, "Also hurry", "Steer")
    expect(desktop.get_by_text("Joins this turn")).to_be_visible()
    desktop.get_by_role("switch").click()
    expect(desktop.get_by_role("switch")).to_be_checked()
    first.release()
    until(lambda: last.arrivals)
    assert server.file("ran").exists()
    assert model.requests[-1]["messages"][-1]["content"].startswith("Also hurry")
    expect(desktop.locator(".draft")).to_have_text("Half a thought,")
    button(desktop, "Stop").click()
    expect(desktop.locator(".message.partial .prose")).to_have_text("Half a thought,")
    expect(desktop.locator(".notice")).to_contain_text("Cancelled by the owner.")


def test_files_go_in_and_out(desktop, server, model, tmp_path):
    (tmp_path / "big.bin").write_bytes(b"x" * (20 * 1024 * 1024 + 1))
    (tmp_path / "ảnh chụp.png").write_bytes(PIXEL)
    server.put("report.html", "<script>alert(1)</script>")
    model.script("look", say("Here.\nFILE: report.html\nFILE: ../../../token"))
    log_in(desktop, server)
    desktop.get_by_label("Attach files").set_input_files(
        [tmp_path / "big.bin", tmp_path / "ảnh chụp.png"]
    )
    expect(desktop.get_by_role("alert")).to_contain_text("big.bin is over the limit of 20 MB")
    expect(desktop.locator(".attached li[data-path]")).to_have_count(1)
    desktop.reload()
    send(desktop, "look")
    expect(desktop.locator(".chat-head h1")).to_have_text("look")
    expect(desktop.locator(".message.user img")).to_have_js_property("naturalWidth", 1)
    with desktop.expect_download() as download:
        desktop.get_by_role("link", name="report.html").click()
    assert download.value.path().read_text() == "<script>alert(1)</script>"
    expect(desktop.get_by_text("token is not a file in the workspace")).to_be_visible()
    assert "FILE: inbox/ảnh_chụp.png" in str(model.requests[0]["messages"][1]["content"])


def test_editing_the_crew(desktop, server):
    log_in(desktop, server)
    go_to(desktop, "Crew")
    desktop.get_by_label("Name of the new agent").fill("Scribe")
    button(desktop, "Add agent").click()
    desktop.get_by_role("textbox", name="AGENTS.md").fill("\nTake minutes.")
    desktop.wait_for_load_state()  # The shortcut comes with the script.
    desktop.keyboard.press("Control+s")
    expect(desktop.get_by_text("Saved")).to_be_visible()
    expect(desktop.get_by_role("textbox", name="AGENTS.md")).to_have_value("\nTake minutes.")
    desktop.get_by_role("link", name="Prompt").click()
    expect(desktop.locator("pre")).to_contain_text("Take minutes.")

    desktop.get_by_role("link", name="agent.yaml").click()
    editor = desktop.get_by_role("textbox", name="agent.yaml")
    editor.fill("max_stepz: 3")
    button(desktop, "Save").click()
    expect(desktop.get_by_role("alert")).to_contain_text("Did you mean 'max_steps'?")
    file = server.write("agents/scribe/agent.yaml", "# edited elsewhere")
    editor.fill("max_steps: 3")
    button(desktop, "Save").click()
    expect(desktop.get_by_role("alert")).to_contain_text("has changed since you opened it")
    expect(editor).to_have_value("max_steps: 3")
    assert file.read_text() == "# edited elsewhere"

    desktop.keyboard.press("Escape")
    desktop.on("dialog", lambda dialog: dialog.accept())
    desktop.get_by_role("link", name="Delete").click()
    button(desktop, "Delete").click()
    expect(desktop.get_by_text("in the trash folder")).to_be_visible()
    [trashed] = server.home.glob("trash/scribe-*/AGENTS.md")
    assert trashed.read_text() == "\nTake minutes."


def test_a_stray_click_decides_nothing(page, server, model):
    model.script("work", use(*(call("shell_run", command=f"echo {n}") for n in range(3))))
    server.turn("work", "waiting")
    log_in(page, server, "/approvals")
    spot = button(page, "Approve").first.bounding_box()
    page.mouse.click(spot["x"] + 5, spot["y"] + 5)
    expect(page.locator(".approval")).to_have_count(2)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    if button(page, "Menu").is_visible():
        button(page, "Deny").first.hover()
        spot = button(page, "Deny").first.bounding_box()
        button(page, "Menu").tap()
        page.touchscreen.tap(spot["x"] + spot["width"] - 5, spot["y"] + 5)
        expect(page.locator("#sidebar")).to_be_hidden()
    page.reload()
    assert [approval["id"] for approval in server.approvals()] == ["a2", "a3"]


def test_the_message_box_answers_an_open_question_and_a_reply_can_be_copied(desktop, server, model):
    model.script("ask", use(call("ask_user", question="Tea or coffee?")), echo)
    desktop.context.grant_permissions(["clipboard-read", "clipboard-write"])
    log_in(desktop, server)
    send(desktop, "ask")
    expect(button(desktop, "Send answer")).to_be_visible()
    send(desktop, "**tea**", "Send answer")
    expect(desktop.locator(".bubble")).to_have_text(["ask", "**tea**"])
    button(desktop, "Copy").click()
    assert desktop.evaluate("navigator.clipboard.readText()") == "The owner answered: **tea**"
    assert len(server.get("runs")["runs"]) == 1


def test_thirty_tabs_leave_approvals_and_the_api_answering(desktop, server, model):
    model.script("work", use(call("shell_run", command="touch ran")), say("ok"))
    log_in(desktop, server, "/approvals")
    tabs = [desktop.context.new_page() for _ in range(29)]
    for tab in tabs:
        tab.goto(f"{server.url}/approvals")
    run_id = server.send("work")
    expect(tabs[10]).to_have_title(re.compile(r"^\(1\) "))
    button(tabs[-1], "Approve").click()
    server.wait(run_id)
    expect(desktop.get_by_text("Nothing waits for you.")).to_be_visible()


def test_the_demo_runs_from_the_page(desktop, server):
    log_in(desktop, server, "/setup")
    button(desktop, "Run the demo").click()
    expect(desktop.get_by_role("log")).to_contain_text("The scratch home is gone", timeout=90_000)
    expect(desktop.get_by_role("log")).to_contain_text("Times the command ran: 1.")
    assert server.get("runs")["runs"] == []


def test_connecting_and_pairing_telegram(page, crew, telegram):
    crew.configure(telegram={"api_url": telegram.url})
    log_in(page, crew.start())
    go_to(page, "Connections")
    page.get_by_role("link", name="Telegram").click()
    page.get_by_label("The bot's token").fill(telegram.token)
    button(page, "Connect").click()
    link = page.get_by_role("link", name="Open in Telegram").get_attribute("href")
    assert link.startswith("https://t.me/crew_test_bot?start=")
    telegram.write(f"/start {link.partition('=')[2]}")
    expect(page.get_by_text("User ids: 42.")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Last good poll: \d"))).to_be_visible()
    assert telegram.token not in page.content()
