from playwright.sync_api import expect

from tests.browser.helpers import button, go_to, log_in
from tests.support.memory import MEMORY, day, note_file
from tests.support.model import say


def test_a_consolidation_is_edited_accepted_and_undone(page, server, model):
    memory = server.write(MEMORY, "Old line\n")
    server.write(note_file(), "- likes tea")
    model.script("Rewrite its MEMORY.md", say("Likes <b>tea</b>."))
    log_in(page, server)
    go_to(page, "Memory")
    button(page, "Consolidate memory").click()
    expect(page.locator(".diff .added")).to_have_text("+Likes <b>tea</b>.")
    page.get_by_role("link", name="Edit").click()
    page.get_by_role("textbox", name=MEMORY).fill("Likes green tea.")
    button(page, "Accept").click()
    page.get_by_role("link", name="MEMORY.md").click()
    expect(page.get_by_role("textbox", name="MEMORY.md")).to_have_value("Likes green tea.\n")
    page.locator("#versions a").click()
    button(page, "Restore").click()
    expect(page.get_by_role("textbox", name="MEMORY.md")).to_have_value("Old line\n")
    memory.write_text("From the editor")
    page.get_by_role("textbox", name="MEMORY.md").fill("From the page")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("has changed since")


def test_the_wiki_is_searched_and_browsed(desktop, server):
    server.write(note_file(), "- planted basil")
    head = f"---\nsources: [{day()}]\n---\n"
    server.write(
        "agents/master/memory/wiki/Vườn rau.md", head + "[[basil|Herbs]], [[Compost]], `[[code]]`"
    )
    server.write("agents/master/memory/wiki/Basil.md", head + "Green.")
    log_in(desktop, server, "/memory")
    desktop.get_by_role("searchbox").fill("vuon")
    button(desktop, "Search").click()
    desktop.get_by_role("link", name="Vườn rau.md").click()
    expect(desktop.locator(".prose .dangling")).to_have_text("Compost")
    desktop.get_by_role("link", name="Herbs").click()
    expect(desktop.locator("#backlinks")).to_contain_text("Vườn rau")
    desktop.get_by_role("link", name="Wiki").click()
    expect(desktop.locator("#dangling li")).to_contain_text(["Compost"])
