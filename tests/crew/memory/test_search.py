import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crew.db.connection import database
from crew.db.opening import open_database
from crew.memory import indexing
from crew.memory.search import search
from crew.memory.wiki import Wiki
from tests.support.memory import day, note_file, used
from tests.support.model import say


@pytest.fixture
def write(home):
    open_database(home / "crew.db")

    def write(name, text):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)

    yield write
    database.close()


def texts(query):
    return [hit.text for hit in search(query, ["master"], 5)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Bé bị dị ứng Đậu phộng", "di ung dau"),
        ("di ung", "DỊ ỨNG"),
        ("他对花生过敏，不能吃", "花生"),
        ("他对花生过敏，不能吃", "我对什么过敏"),
        ("我对花生过敏", "请帮我查一下我之前有没有跟你说过关于花生的事情"),
        ("Søren lives in Łódź", "lodz"),
        ("来週は東京でラーメンを食べる", "ラーメン"),
        ("Has two allergies", "allergy"),
        ('Said "salt AND pepper" - twice*', '"salt AND -pepper*'),
        ("NEAR the col:umn", "NEAR(col:umn"),
        ("x" * 1190 + " boundary word " + "y" * 3000, "boundary word"),
    ],
)
def test_it_finds(write, text, query):
    write(note_file(), f"{text}\n\n生花 something else")
    [first, *others] = texts(query)
    assert first in text and all(other in text for other in others)


@settings(
    max_examples=100, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.text(st.characters(exclude_categories=()) | st.sampled_from('"*-^:() ')))
def test_any_text_is_a_query(write, query):
    if not texts("needle"):
        write(note_file(), "needle")
    assert texts(f"needle {query}") == ["needle"]


@pytest.mark.parametrize("word", ["C++", "C#", "c", "🎂", "👍🏽"])
def test_signs_are_told_apart(write, word):
    write(note_file(), "- C++\n- C#\n- c\n- 🎂\n- 👍🏽")
    assert texts(word) == [f"- {word}"]


def test_an_answer_is_found_by_its_question_and_a_line_by_its_month(write):
    write(
        "agents/master/memory/2023-05-07.md",
        "- A: Which pet do you have?\n- B: A tortoise.\n\n- Far",
    )
    write("agents/master/memory/2023-08-07.md", "- B: I sold the tortoise.")
    assert texts("which pet does B have")[0] == "- B: A tortoise."
    assert texts("tortoise in August 2023")[0] == "- B: I sold the tortoise."
    assert texts("tortoise tháng 5")[0] == "- B: A tortoise."


def test_an_old_rare_word_outranks_thousands_of_common_ones(write):
    write(note_file(400), "the peanut problem\n\nmy dog and my cat")
    write(note_file(), "\n\n".join(f"what is my dog {n}\n\nthe cat {n}" for n in range(1500)))
    assert texts("what about peanut")[0] == "the peanut problem"
    assert texts("cat dog")[0] == "my dog and my cat"


def test_only_changed_files_are_indexed_again(write, home):
    for ago in range(3):
        write(note_file(ago), f"word{ago}")
    assert [indexing.refresh(["master"]) for _ in range(2)] == [3, 0]
    write(note_file(1), "another")
    (home / note_file(2)).unlink()
    assert indexing.refresh(["master"]) == 2
    assert (texts("word1 word2"), texts("another")) == ([], ["another"])


def test_an_agent_finds_its_own_and_the_shared_and_the_index_can_be_rebuilt(server, model):
    server.agent("other")
    server.agent("master", delegates=[])
    server.write(note_file(5), "kiwi of mine")
    server.write(note_file(agent="other"), "kiwi of theirs")
    server.write("users/owner/facts/fruit.md", "kiwi shared")
    model.script("kiwi", say("Noted."))
    server.turn("kiwi said here")
    server.turn("kiwi said there", agent="other")
    found = used(server, "memory_search", query="kiwi")
    assert f"[{day(5)}, note] kiwi of mine" in found
    assert "shared" in found and "conversation c1] kiwi said here" in found and "the" not in found
    everything = server.get("memory/search", q="kiwi")["hits"]
    assert {"kiwi of theirs", "kiwi said there"} < {hit["text"] for hit in everything}
    assert "3 file(s)" in server.cli("memory", "reindex").stdout
    assert server.cli_json("memory", "search", "-kiwi", "--limit", "50")["hits"] == everything


def test_an_old_entry_with_two_common_words_is_found_beside_a_word_that_it_lacks(write):
    write(note_file(1), "Anna's dentist: Dr Pham")
    assert texts("pham")
    write(note_file(), "\n\n".join(f"{w} {n}" for w in ("anna", "dentist") for n in range(560)))
    assert texts("anna dentist name")[0] == "Anna's dentist: Dr Pham"


def test_wiki_links_are_read_and_written_as_obsidian_does(write):
    write(note_file(), "- a note")
    write("agents/master/memory/wiki/A.md", "```\n[[code]]\n```\n| [[B\\|b]] | [[sub/A]] |")
    write("agents/master/memory/wiki/sub/A.md", "Deeper.")
    wiki = Wiki("master")
    assert [page.title for page in wiki.pages.values()] == ["A", "sub/A"]
    assert list(wiki.dangling()) == ["B"] and wiki.find("sub/A").body == "Deeper."
    assert wiki.draft("C", "[[Plan: May]]", [day()]).body == "[[Plan May|Plan: May]]"
    assert wiki.draft("C", "| [[A: B]] |", [day()]).body == "| [[A B\\|A: B]] |"
