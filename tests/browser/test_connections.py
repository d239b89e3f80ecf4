import signal
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser.helpers import button, log_in
from tests.support.crew import unused_port
from tests.workflows.tools.test_mcp import SCRIPT


def test_a_server_that_hangs_comes_back_and_dies(crew, desktop):
    port = unused_port()
    crew.configure(mcp_servers={"far": {"url": f"http://127.0.0.1:{port}/mcp"}})
    desktop.set_viewport_size({"width": 390, "height": 450})
    panel = desktop.locator("#server-far")
    state, outcome = panel.locator("header .badge"), panel.get_by_role("status")
    with subprocess.Popen([sys.executable, SCRIPT, str(port)]) as process:
        try:
            log_in(desktop, crew.start(), "/connections")
            expect(state).to_have_text("connected")
            panel.get_by_text("Its tools (507)").click()
            panel.get_by_role("link", name="Next page").click()
            expect(panel.locator("li").first).to_contain_text("filler_43")

            process.send_signal(signal.SIGSTOP)
            button(panel, "Check now").click()
            expect(outcome).to_contain_text("No answer")
            expect(outcome).to_be_in_viewport()
            expect(state).to_have_text("not answering")
            process.send_signal(signal.SIGCONT)
            expect(outcome).to_contain_text("It answers.")
        finally:
            process.kill()
    desktop.goto(crew.url + "/connections")  # Looking is enough.
    expect(state).to_have_text("failed")


def test_the_crew_page_lists_a_servers_tools_for_those_who_hold_them(crew, desktop):
    crew.configure(mcp_servers={"near": {"command": sys.executable, "args": [str(SCRIPT)]}})
    crew.agent("master", mcp=["near"])
    crew.agent("other")
    log_in(desktop, crew.start(), "/connections")
    expect(desktop.locator("#server-near header .badge")).to_have_text("connected")

    desktop.goto(crew.url + "/crew")
    rows = desktop.locator("tr", has_text="mcp__near__")
    expect(rows.first.locator("td")).to_have_class(["center held", "center muted"])
    first_page = rows.locator("th").all_inner_texts()
    desktop.get_by_role("link", name="Next page").click()
    expect(rows.first).not_to_contain_text(first_page[0])
    assert not set(first_page) & set(rows.locator("th").all_inner_texts())
