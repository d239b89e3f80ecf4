"""Finding by meaning, across agents and by time; and corrections."""

import os
from contextlib import closing

import pytest

from crew.memory import indexing
from tests.support.crew import until
from tests.support.embeddings import Embeddings
from tests.support.memory import day, note_file
from tests.support.model import call, echo, say, use
from tests.support.tools import result_of
from workflows.memory import finding


@pytest.fixture
def embeddings(crew):
    with closing(Embeddings()) as server:
        server.serve_for(crew)
        yield server


def found(server, query, **more):
    return [hit["text"] for hit in server.get("memory/search", q=query, **more)["hits"]]


def test_a_route_embeds_in_the_background_once_and_is_counted(embeddings, server):
    server.write(
        note_file(), "".join(f"- 09:00 filler{n}\n" for n in range(150)) + "- 10:00 dentist\n"
    )
    assert until(lambda: found(server, "răng")) == ["- 10:00 dentist"]
    until(lambda: not server.queue())
    result_of(server, "memory_save", text="automobile")
    assert "automobile" in found(server, "car")[0]
    assert embeddings.texts.count("10:00 dentist") == 1
    assert server.sql("SELECT DISTINCT agent, cost FROM spend WHERE run_id IS NULL") == [
        ("(recall)", 0.001)
    ]
    embeddings.status = 500
    assert found(server, "dentist") == ["- 10:00 dentist"]
    assert "by words alone" in server.request("GET", "/memory?q=dentist").text


def test_a_model_that_cannot_be_had_leaves_search_by_words(crew):
    crew.write("empty/README", "")
    crew.configure(recall_model="empty")
    crew.write(note_file(), "- dentist")
    done = crew.cli("memory", "search", "dentist")
    assert "- dentist" in done.stdout and "has no tokenizer.json" in done.stderr


def test_the_usual_model_is_downloaded_on_first_use_and_finds_by_meaning(crew):
    crew.env |= {
        k: v for k, v in os.environ.items() if k.upper().startswith(("HF_", "SSL_", "HTTP"))
    }
    crew.env["HF_HOME"] = os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111
    crew.env["PYTHONWARNINGS"] = "ignore"
    del crew.basics["recall_model"]
    crew.configure()
    crew.write(
        note_file(), "- 09:00 My molar hurts\n- 09:01 The invoice is paid\n- 09:02 Bé bị dị ứng\n"
    )
    done = crew.cli("memory", "search", "toothache")
    if "cannot be had" in done.stderr and not os.environ.get("CREW_REQUIRE_RECALL"):
        pytest.skip("The model cannot be downloaded here.")
    assert "(may be related)" not in crew.cli("memory", "search", "invoices").stdout.split("\n")[0]
    assert "(may be related)\n- 09:00 My molar" in done.stdout and "invoice" not in done.stdout
    assert found(crew.start(), "quantum chromodynamics") == []
    assert found(crew, "dị ứng") == ["- 09:02 Bé bị dị ứng"]


def test_a_search_does_not_wait_for_the_first_index(crew, running, monkeypatch):
    for ago in range(3):
        crew.write(note_file(ago), f"- kiwi {ago}")
    monkeypatch.setattr(indexing, "BATCH", 1)
    monkeypatch.setattr(finding, "PATIENCE_SECONDS", 0)
    with running():
        assert not finding.find("kiwi", ["master"], 5).is_whole
        until(lambda: crew.sql("SELECT count(*) FROM search") == [(3,)])


def test_the_master_searches_its_team_but_no_private_agent_and_by_time(server):
    for name, settings in (("open", {}), ("closed", {"private": True}), ("other", {})):
        server.agent(name, **settings)
        server.write(note_file(agent=name), f"- kiwi of {name}")
    server.agent("master", delegates=["open", "closed"])
    server.write(note_file(40), "- kiwi of old")
    assert result_of(server, "memory_search", query="kiwi") == (
        f"[{day()}, note of open] kiwi of open\n\n[{day(40)}, note] kiwi of old"
    )
    assert "- kiwi of old" not in found(server, "kiwi", since="30d")
    assert found(server, "", until=day(1)) == ["- kiwi of old"]
    assert "is no time" in result_of(server, "memory_search", query="kiwi", since="soon")
    assert "open" not in result_of(server, "memory_search", agent="other", query="kiwi")
    assert "- kiwi of closed" in server.request("GET", "/memory?q=kiwi").text


@pytest.mark.parametrize(
    ("tool", "first", "second"),
    [
        ("fact_save", {"name": "home"}, {"name": "home"}),
        ("memory_save", {}, {"replaces": "in hanoi"}),
    ],
)
def test_a_correction_replaces_the_earlier_statement(server, model, tool, first, second):
    model.script("I live", use(call(tool, text="Lives in Hanoi", **first)), say("Hanoi, noted."))
    server.turn("I live in Hanoi.\n\nMy cat lives with me.")
    name = "users/owner/facts/home.md" if first else note_file()
    assert "/chats/c1" in server.request("GET", f"/memory/file/{name}").text.partition("origins")[2]
    model.script("I moved", use(call(tool, text="Lives in Hue", **second)), echo)
    server.turn("I moved")
    server.turn("hello")
    assert (
        "Hue" in (prompt := model.requests[-1]["messages"][0]["content"]) and "Hanoi" not in prompt
    )
    hits = server.get("memory/search", q="where do I live, Hanoi?")["hits"]
    said = [hit["text"] for hit in hits if hit["source"] != "c2"]
    assert "Hanoi" not in str(said) and "My cat lives with me." in said and "Hue" in str(said)


def test_saving_points_to_an_old_note_that_it_may_correct(server):
    server.write(note_file(40), "- 09:00 The wifi code of the office is 1111\n- 09:01 Tea\n")
    saved = result_of(server, "memory_save", text="The wifi code of the office is 2222")
    assert "is 1111”. If that is no longer true" in saved
    result_of(server, "memory_save", text="The wifi code of the office is 2222", replaces="is 1111")
    assert (server.home / note_file(40)).read_text() == "- 09:01 Tea\n"
    assert (server.home / note_file()).read_text().count("2222") == 1
