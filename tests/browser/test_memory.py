import json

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


def test_a_pasted_number_is_edited_and_its_deleted_fact_is_restored(page, server):
    number = "\u202a+1 555 0100\u202c"
    log_in(page, server, "/memory?tab=facts")
    page.get_by_label("Name of the fact").fill("vet")
    page.get_by_label("What every agent should know").fill(f"Call\x0b{number}")
    button(page, "Add fact").click()
    page.get_by_role("link", name="vet").click()
    editor = page.get_by_role("textbox", name="vet.md")
    expect(editor).to_have_value(f"Call\n{number}\n")
    editor.fill("")
    button(page, "Save").click()
    expect(page.locator("#gone")).to_be_visible()
    [gone] = server.cli_json("memory", "deleted")["deleted"]
    page.goto(f"{server.url}/memory?tab=facts")
    page.locator("#deleted").get_by_role("link", name="vet").click()
    button(page, "Restore").click()
    expect(editor).to_be_editable()
    assert (server.home / gone["path"]).read_text() == f"Call\n{number}\n"


def test_a_hit_leads_to_its_message_and_every_list_pages(desktop, server):
    def count_all(path, rows):
        desktop.goto(server.url + path)
        seen = desktop.locator(rows).all_inner_texts()
        while following := desktop.locator(f"{rows.split()[0]} + .more a").all():
            desktop.goto(following[0].evaluate("link => link.href"))
            seen += desktop.locator(rows).all_inner_texts()
        assert len(seen) == len(set(seen))
        return len(seen)

    first = server.turn("good morning")["id"]
    server.turn("the gate code is 4711", after=first)
    server.write(note_file(), "\n\n".join(f"basil {n}" for n in range(130)))
    for n in range(51):
        server.write(f"agents/master/memory/wiki/Page {n}.md", f"[[Missing {n}]]")
        version = f"20200101-00{n:02}00.000000-00000000.md"
        server.write(f".history/users/owner/facts/old-{n}.md/{version}", "x")
        server.write(f".history/{MEMORY}/{version}", "x")
    for n in range(11):
        server.sql(
            "INSERT INTO memory_proposal (agent, run_id, kind, changes, basis, remark, status, "
            "created_at) VALUES ('master', 1, 'fact', ?, '{}', '', 'pending', 0)",
            json.dumps([[f"users/owner/facts/new-{n}.md", "", "y\n"]]),
        )
    log_in(desktop, server, "/memory?q=gate")
    desktop.locator("#hits a").click()
    [(message,)] = server.sql("SELECT id FROM message WHERE text LIKE '%4711'")
    expect(desktop).to_have_url(f"{server.url}/chats/c1?at=m{message}")
    assert count_all("/memory?q=basil", "#hits li") == 130
    assert count_all("/memory?tab=wiki", "#pages li") == 51
    assert count_all("/memory?tab=wiki", "#dangling li") == 51
    assert count_all("/memory?tab=facts", "#deleted li") == 51
    assert count_all(f"/memory/file/{MEMORY}", "#versions a") == 51
    assert count_all("/memory", ".approval") == 11
    button(desktop, "Reject").click()
    expect(desktop.locator("#decided")).to_contain_text("rejected")
