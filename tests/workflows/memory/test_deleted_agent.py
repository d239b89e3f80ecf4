"""Any folder under agents/ is an agent with every tool, so no write to memory may make one."""

import pytest

from crew.base.errors import NotFound
from crew.base.files import digest
from crew.memory import notes
from tests.support.crew import until
from tests.support.memory import note_file, waiting
from tests.support.model import Hold, say
from tests.support.telegram import OWNER, TOKEN

CONSOLIDATE = "Rewrite its MEMORY.md"
FILE = "agents/helper/MEMORY.md"


@pytest.fixture
def folder(crew):
    crew.agent("helper")
    crew.write(note_file(agent="helper"), "- likes tea")
    return crew.home / "agents/helper"


def test_its_proposal_and_its_files_are_refused_everywhere_until_it_is_back(
    crew, folder, model, telegram
):
    crew.configure(telegram={"api_url": telegram.url, "allow": [OWNER]})
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    version = "20200101-000000.000000-00000000"
    crew.write(f".history/{FILE}/{version}.md", "Old.\n")
    model.script(CONSOLIDATE, say("Likes tea."))
    crew.start().post("memory/upkeep", 202, kind="consolidate", agent="helper")
    card = telegram.expect("+Likes tea.")
    away = folder.rename(crew.home / "away")

    refusal = "There is no agent helper"
    for path, form in (
        ("/memory/proposals/p1", {"decision": "accept"}),
        ("/memory/proposals/p1", {"text-0": "Mine"}),
        (f"/memory/file/{FILE}", {"text": "Mine", "version": digest("")}),
        (f"/memory/file/{FILE}", {"restore": version}),
    ):
        answer = crew.request("POST", path, data=form)
        assert answer.status_code == 404 and refusal in answer.text
    assert refusal in crew.post("memory/proposals/p1", 404, decision="accept")["error"]["message"]
    for command in (("accept", "p1"), ("restore", version, "--path", FILE)):
        assert refusal in crew.cli("memory", *command, expect=2).stderr
    telegram.press(card, "Accept")
    telegram.write("/memory edit p1 Mine")
    telegram.expect(refusal, 2)
    shown = crew.request("GET", "/memory").text
    assert "helper has been deleted" in shown and 'value="accept"' not in shown
    assert not folder.exists()

    away.rename(folder)
    crew.post("memory/proposals/p1", decision="accept")
    assert (crew.home / FILE).read_text() == "Likes tea.\n"


def test_upkeep_that_is_under_way_proposes_nothing(crew, folder, model):
    model.script(CONSOLIDATE, held := Hold(say("Likes tea.")))
    started = crew.start().post("memory/upkeep", 202, kind="consolidate", agent="helper")
    until(lambda: held.arrivals)
    folder.rename(crew.home / "away")
    held.release()
    crew.wait(started["run_id"], "failed")
    assert not folder.exists() and waiting(crew) == []


def test_a_late_note_is_refused(home):
    with pytest.raises(NotFound, match="There is no agent helper"):
        notes.append("helper", "likes tea", "0123456789")
    assert not (home / "agents/helper").exists()
