import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import watched_page
from tests.browser.helpers import button, go_to, log_in
from tests.workflows.flows import company
from tests.workflows.flows.helpers import define, reach, role, start


@pytest.fixture
def phone(browser):
    yield from watched_page(browser, "phone")


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link, exact=True).click()
    return download.value.path()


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


def test_sources_are_uploaded_inputs_mended_and_a_taken_name_costs_nothing(phone, server):
    server.put("taken.md", "Mine.")
    log_in(phone, server, "/flows?open=research-brief")
    form = phone.locator("#flow-research-brief")
    form.get_by_label("topic What").fill("potato")
    form.get_by_label("output").fill("taken.md")
    notes = {"Cà chua.md": b"# Tomatoes\n\nDo not add:\n- salt", "b.txt": b"Beans climb."}
    files = [{"name": name, "mimeType": "", "buffer": data} for name, data in notes.items()]
    held = []
    phone.route("**/flow-sources?*", lambda route: held.append(route), times=1)
    form.get_by_label("Upload files").set_input_files(files)
    button(form, "Start").click()
    phone.evaluate("import('/static/view.js').then(view => view.refresh())")  # It has to stay.
    expect(form.get_by_text("It starts when the upload is done.")).to_be_in_viewport()
    held[0].continue_()
    expect(phone.locator("#standing")).to_contain_text("No source has every word")
    expect(button(phone, "Another attempt")).to_have_count(0)
    expect(phone.get_by_label("topic What")).to_have_value("potato")
    phone.get_by_label("topic What").fill("tomato")
    button(phone, "Start").click()

    expect(phone.locator("#unpublished")).to_contain_text("taken.md holds other content")
    expect(phone.locator("#artifact li li")).to_contain_text("salt")
    expect(phone.locator(".count.flows")).to_have_count(0)
    button(phone, "Publish").click()
    expect(phone.locator("#toast")).to_contain_text("Choose another name")
    assert b"salt" in downloaded(phone, "Download").read_bytes()
    phone.get_by_placeholder("File to publish to").fill("free.md")
    button(phone, "Publish").click()
    expect(phone.locator("#published")).to_contain_text("free.md")
    assert server.lines("taken.md") == ["Mine."]


def test_a_flow_is_written_mended_and_deleted_and_its_runs_page(phone, server):
    log_in(phone, server, "/flows")
    phone.get_by_label("Name of a new flow").fill("My note")
    button(phone, "Write a flow").click()
    text, code = phone.get_by_label("my-note.yaml"), phone.get_by_label("my-note.py")
    typed = text.input_value().replace("instructions: Write a", "function: write #")
    text.fill(typed)
    button(phone, "Save").click()
    expect(phone.locator("#toast")).to_contain_text("defines no function 'write'")
    expect(text).to_have_value(typed)
    code.fill("def write(work):\n    return {'text': 'Hi'}\n")
    button(phone, "Save").click()
    expect(phone.get_by_role("status").filter(has_text="Saved")).to_be_visible()

    server.write("flows/my-note.py", "def write(")
    button(phone, "Save").click()
    expect(phone.locator("#toast")).to_contain_text("has changed since you opened it")
    phone.goto(f"{server.url}/flows")
    phone.locator("#flow-my-note").get_by_role("link", name="Change the flow").click()
    expect(phone.locator("#problem")).to_contain_text("my-note.py:1")
    code.fill("def write(work):\n    return {'text': 'Mended'}\n")
    button(phone, "Save").click()
    phone.get_by_role("link", name="New run").click()

    runs = [start(server, "my-note", inputs={"subject": n}) for n in range(21)]
    assert reach(server, runs[-1], "ready_to_publish")["result"]["note"] == {"text": "Mended"}
    phone.get_by_role("link", name="Next page").click()
    expect(phone.locator("#recent .title")).to_have_text(["my-note: 0"])
    phone.goto(f"{server.url}/flow-files/my-note")
    phone.once("dialog", lambda dialog: dialog.accept())
    button(phone, "Delete").click()
    expect(phone.locator("#trashed")).to_be_visible()
    expect(phone.locator("#flow-my-note")).to_have_count(0)


def test_a_project_shows_its_traceback_is_mended_as_code_and_downloaded(phone, server, model):
    company.hire(model)
    model.script("the engineer", company.engineer(mends=False))
    run = start(server, "software-company", inputs={"requirement": "Tips"}, autonomous=True)
    reach(server, run, "human_review")
    log_in(phone, server, f"/flows/{run}")
    assert "\nAssertionError: 100.15 != 115\n" in phone.locator("#standing pre").inner_text()
    phone.get_by_role("link", name="Edit").click()
    source = phone.get_by_label("Content").first
    expect(source).to_have_value(company.BUGGY)
    source.fill(company.MENDED)
    phone.get_by_text("Add one").first.click()
    phone.locator(".new[open]").get_by_label("Path").fill("../.gitignore")
    button(phone, "Save").click()
    expect(phone.locator("#toast")).to_contain_text("inside the project")
    phone.locator(".new[open]").get_by_label("Path").fill(".gitignore")
    button(phone, "Save").click()
    expect(phone.locator("#role-test_runner")).to_contain_text("v5 · done")

    server.file("flows/software-company-r1/link").symlink_to(server.home / "config.yaml")
    with zipfile.ZipFile(downloaded(phone, "Download as zip")) as project:
        assert project.read("software-company-r1/tips.py").decode() == company.MENDED
        top = {name.split("/")[1] for name in project.namelist()}
    assert top == {".gitignore", "docs", "main.py", "tests", "tips.py"}


def test_a_run_whose_python_failed_leads_to_the_editor_and_then_to_a_new_run(phone, server):
    roles = {"writer": role("inputs", "note", function="write")}
    define(server, roles, "def write(work): return oops")
    start(server, "mine")
    log_in(phone, server, "/flows/r1")
    banner = phone.locator("#standing")
    expect(banner).to_contain_text("NameError")
    expect(banner.get_by_role("link", name="Change the flow")).to_be_visible()
    define(server, roles, "def write(work): return {'text': 'Hi'}")
    phone.reload()
    expect(phone.locator("header.row")).to_contain_text("spent: ")
    button(phone, "Start").click()
    expect(phone.locator("#artifact")).to_contain_text("Hi")
