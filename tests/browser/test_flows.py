from playwright.sync_api import expect

from tests.browser.helpers import button, go_to, log_in


def test_a_flow_is_started_reviewed_edited_and_published(page, server):
    log_in(page, server)
    go_to(page, "Flows")
    form = page.locator("#flow-research-brief")
    form.locator("summary").click()
    form.get_by_label("topic What").fill("Retries")
    form.get_by_label("drill").select_option("failure")
    form.get_by_label("approval").select_option("true")
    form.get_by_label("output").fill("brief.md")
    button(form, "Start").click()
    expect(page.locator("#role-reviewer")).to_contain_text("needs your review")
    expect(page.locator(".count.flows")).to_have_text("1")
    expect(page.locator("#role-researcher")).to_contain_text("done")
    expect(page.locator("#artifact")).to_contain_text("billed twice")
    page.get_by_role("link", name="Edit").click()
    page.get_by_role("textbox", name="draft").fill("# Mine\n\nA <b>row</b> waits. [source-4]")
    button(page, "Save").click()
    expect(page.locator(".approval")).to_contain_text("A <b>row</b> waits.")
    button(page, "Approve").click()
    expect(page.locator("#published")).to_be_visible()
    assert server.lines("brief.md")[0] == "# Mine"
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "brief.md"
    assert download.value.path().read_text() == server.file("brief.md").read_text()
