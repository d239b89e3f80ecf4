import re
import signal
import subprocess
import sys

import yaml
from playwright.sync_api import expect

from tests.browser.helpers import button, chromium, log_in
from tests.support.crew import unused_port
from tests.support.site import page as web_page
from tests.support.tools import examples, result_of
from tests.workflows.mcp.test_servers import SCRIPT
from tests.workflows.mcp.vault import vault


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
            panel.get_by_text("What it offers (507)").click()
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


def test_signing_in_to_a_server_and_out_again(crew, page):
    with vault(crew) as far:
        log_in(page, crew.start(), "/connections")
        state = page.locator("#server-vault header .badge")
        expect(state).to_have_text("needs sign-in")
        button(page, "Sign in").click()
        page.get_by_role("link", name="Go on to 127.0.0.1").click()
        page.get_by_role("link", name="Allow").click()
        expect(page.get_by_text("Signed in to vault.")).to_be_visible()
        expect(state).to_have_text("connected")
        button(page, "Sign out").click()
        expect(state).to_have_text("needs sign-in")
        assert far.control()["live"] == []


def test_the_documented_browser_reads_a_page_that_fetch_url_cannot(crew, model, site, browser):
    script = """root.innerHTML = '<button onclick="this.after(6 * 7 + ` euros`)">Price</button>';"""
    site.pages["/"] = web_page(f"<div id=root></div><script>{script}</script>".encode())
    server = yaml.safe_load(examples("mcp.md")[-1])["mcp_servers"]["browser"]
    # Playwright's Python package holds the same server, so the test needs no npm.
    here = [f"--executable-path={chromium()}", "--no-sandbox"]
    server |= {
        "command": sys.executable,
        "args": ["-m", "playwright", "mcp", *server["args"][2:], *here],
    }
    crew.configure(mcp_servers={"browser": server}, fetch_allow=["127.0.0.1"])
    crew.agent("master", mcp="browser")
    assert "seems to need JavaScript" in result_of(crew.start(), "fetch_url", url=site.url)

    loaded = result_of(crew, "tool_search", query="navigate snapshot click").partition(
        "Not loaded"
    )[0]
    assert all(f"browser_{name}:" in loaded for name in ("navigate", "snapshot", "click"))
    assert "Leave out `filename`" in str(model.requests[-1]["tools"])

    def browse(action, **arguments):
        return result_of(crew, f"mcp__browser__browser_{action}", **arguments)

    browse("navigate", url=site.url)
    browse("click", target=re.search(r'"Price" \[ref=(\w+)', browse("snapshot"))[1])
    assert "42 euros" in browse("snapshot")
    path = re.search(r"FILE: (\S+)]", browse("take_screenshot", scale="css"))[1]
    assert crew.file(path).read_bytes().startswith(b"\x89PNG")
    assert "Error" in browse("snapshot", filename="../config.yaml")
