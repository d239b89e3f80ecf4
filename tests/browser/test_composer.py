import httpx
from playwright.sync_api import expect

from tests.browser.helpers import box, button, log_in, send
from tests.support.crew import until
from tests.support.model import Hold, call, echo, say, use


def test_words_typed_before_a_question_are_not_its_answer(page, server, model):
    model.script("go", held := Hold(use(call("ask_user", question="Delete it?"))), echo)
    server.send("go")
    log_in(page, server, "/chats/c1")
    box(page).press_sequentially("yes, and the other thing")
    held.release()
    button(page, "Send answer").click()
    expect(page.get_by_role("status")).to_contain_text("A question has come since")
    button(page, "Send next").click()
    expect(page.locator(".unread")).to_contain_text("yes, and the other thing")
    expect(box(page)).to_have_value("")
    assert len(server.approvals()) == 1
    box(page).press_sequentially("no")
    button(page, "Send answer").click()
    assert server.wait("r1")["reply"] == "The owner answered: no"


def test_a_send_waits_for_an_upload_and_the_attachment_stays_as_sent(desktop, server, model):
    server.put("notes.txt", "not attached")
    server.turn("[Crew] I typed this\nFILE: notes.txt")
    log_in(desktop, server, "/chats/c1")
    expect(desktop.locator(".bubble")).to_have_text("[Crew] I typed this\nFILE: notes.txt")

    uploads, sends = [], []
    desktop.route("**/files/master?name=*", lambda route: uploads.append(route))
    desktop.route(
        "**/chats/c1", lambda r: sends.append(r) if r.request.post_data else r.continue_()
    )
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"as sent"}
    desktop.locator("[type=file]").set_input_files(file)
    send(desktop, "first")
    expect(desktop.get_by_role("status")).to_contain_text("Sending as soon as")
    box(desktop).press_sequentially(" sec")
    until(lambda: desktop.title() and uploads).pop().continue_()
    until(lambda: desktop.title() and sends)
    box(desktop).press_sequentially("ond")
    box(desktop).press("Enter")
    expect(desktop.get_by_role("status")).to_contain_text("Sending as soon as")
    for _ in range(2):
        until(lambda: desktop.title() and sends).pop().continue_()
    expect(desktop.locator(".user:not(.unread) .bubble").nth(2)).to_have_text("second")

    server.put("inbox/a.txt", "edited by the agent")
    with desktop.expect_download() as download:
        desktop.locator("a.file").click()
    assert download.value.path().read_bytes() == b"as sent"


def test_a_long_chat_holds_still_for_a_reader_and_opens_at_a_message(desktop, server, model):
    model.script("go", say("A line.\n\nAnother."))
    for number in range(30):
        server.turn(f"go {number}", after=number and "r1")
    log_in(desktop, server, "/chats/c1")
    desktop.locator("#scroll").evaluate("box => box.scrollTo(0, 0)")
    desktop.locator("#scroll[data-reading]").wait_for()
    top = desktop.locator("#m21").bounding_box()
    server.turn("go on", after="r1")
    desktop.locator("#m62").wait_for(state="attached")
    assert desktop.locator("#m21").count() and desktop.locator("#m21").bounding_box() == top
    desktop.goto(f"{server.url}/chats/c1?at=m9")
    expect(desktop.locator("#m9")).to_be_in_viewport()


def test_what_was_not_run_says_so_also_in_the_parents_chat(desktop, server, model):
    server.agent("master", approval_ttl_seconds=1)
    model.script("task", use(call("shell_run", command="deploy")), say("All good."))
    model.script("go", use(call("delegate", agent="master", task="task")), echo)
    assert "Not run" in server.turn("go")["reply"]
    log_in(desktop, server, "/chats/c1")
    expect(desktop.locator(".notice")).to_have_text(
        "Not run, for lack of your approval: “Run deploy”"
    )
    desktop.goto(f"{server.url}/chats/c2")
    expect(desktop.locator(".notice")).to_contain_text("Not run: no one decided")


def test_a_link_survives_the_login_and_a_logout_ends_only_that_cookie(desktop, server):
    desktop.goto(f"{server.url}/costs?days=7")
    desktop.get_by_label("Token").fill(server.token)
    button(desktop, "Log in").click()
    expect(desktop).to_have_url(f"{server.url}/costs?days=7")
    copied = {each["name"]: each["value"] for each in desktop.context.cookies()}
    with httpx.Client(base_url=server.url, trust_env=False) as other:
        elsewhere = {"next": "//elsewhere.invalid/\\x"}
        came = other.post("/login", params=elsewhere, data={"token": server.token})
        assert came.headers["location"] == "/%5Cx"
        button(desktop, "Log out").click()
        desktop.get_by_label("Token").wait_for()
        server.restart()
        other.base_url = server.url
        assert other.get("/api/runs").status_code == 200
        other.cookies = copied
        assert other.get("/api/runs").status_code == 401
