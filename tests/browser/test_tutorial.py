"""docs/tutorial.md, step by step, pressing only what it names."""

import re
import signal

from playwright.sync_api import expect

from tests.browser.helpers import button, go_to, log_in
from tests.support.crew import until
from tests.support.model import call, say, use
from tests.support.tools import examples
from tests.test_docs import doc


def named(label):
    assert f"**{label}**" in doc("tutorial.md")
    return label


def test_from_an_empty_home_to_a_delegated_job_approved_on_telegram(desktop, crew, model, telegram):
    page, job = desktop, examples("tutorial.md")[1].strip()
    crew.basics = {"providers": {"openrouter": {"base_url": model.url}}}
    crew.configure(telegram={"api_url": telegram.url})
    model.key = "sk-or-my-key"
    model.script("confirm_setup", use(call("confirm_setup", word="ready")))
    model.script(job, use(call("delegate", agent="researcher", task="Descaling")), say("Vinegar."))
    report = call("workspace_write", path="kettle.md", content="Boil vinegar, then rinse.")
    model.script("Descaling", use(report), say("Found.\nFILE: kettle.md"))

    log_in(page, crew.start())
    page.get_by_label("OpenRouter key").fill(model.key)
    button(page, named("Use OpenRouter")).click()
    button(page, named("Test and save")).click()
    page.wait_for_url(re.compile("^(?!.*/setup)"))

    go_to(page, named("Crew"))
    button(page.locator("#template-researcher"), named("Add")).click()
    until((crew.home / "agents/researcher/agent.yaml").exists)

    go_to(page, named("Connections"))
    page.get_by_role("link", name=named("Telegram")).click()
    page.get_by_label("The bot's token").fill(telegram.token)
    button(page, named("Connect")).click()
    expect(page.get_by_role("link", name=named("Open in Telegram"))).to_be_visible()
    telegram.write(page.locator("#pairing code").inner_text())
    expect(page.get_by_text("User ids: 42.")).to_be_visible()

    telegram.write(job)
    card = telegram.expect("Boil vinegar")
    crew.process.send_signal(signal.SIGINT)
    crew.process.wait(30)
    crew.start()
    assert not crew.file("kettle.md").exists()
    telegram.press(card, named("Approve"))
    telegram.expect("Vinegar.")
    assert crew.lines("kettle.md") == ["Boil vinegar, then rinse."]

    telegram.write("/undo")
    until(lambda: not crew.file("kettle.md").exists())
    telegram.write("/redo")
    until(crew.file("kettle.md").exists)
