"""How research-brief reads people's notes."""

import unicodedata

import pytest

from crew.flows import Topic, Work
from workflows.flows.built_in.research_brief import read_catalog, research, review, write

NESTED = ["- Do not add:", "  - salt", "  - sugar"]


def brief(folder, topic, notes):
    """The draft's lines without their citations, once the reviewer has passed them."""
    (folder / "notes.md").write_text(notes)
    seen = {"inputs": {"topic": topic, "sources": str(folder), "roles": "offline", "drill": "none"}}
    for kind, function in (("catalog", read_catalog), ("research", research), ("draft", write)):
        seen[kind] = function(Work(seen, folder, ""))
    assert review(Work(seen, folder, ""))["reasons"] == []
    body = seen["draft"]["markdown"].partition("## Sources")[0]
    return [line.partition(" [source-")[0] for line in body.split("\n")[1:] if line]


@pytest.mark.parametrize(
    "notes",
    [
        "- Do not add:\n  - salt\n  - sugar",
        "* Do not add:\n\t* salt\n\n\t* sugar",
        "1. Do not add:\n  a) salt\n  b) sugar",
        "Do not add:\n- salt\n- sugar",
        "Do not\nadd:\n\n1. salt\n2. sugar",
        "Do not add:\n•\tsalt\n•\tsugar",
        "Do not add:\n    salt\n    sugar",
    ],
)
def test_sub_items_stay_under_their_line(tmp_path, notes):
    lines = brief(tmp_path, "tomato", f"# Tomatoes\n\n{notes}\n\nWater daily.")
    assert lines == ["## notes.md: Tomatoes", *NESTED, "- Water daily."]


def test_a_list_stays_under_a_line_that_has_no_colon(tmp_path):
    assert brief(tmp_path, "salt", "**Never**\n- salt")[1:] == ["- **Never**", "  - salt"]


def test_an_item_on_the_topic_brings_what_is_above_and_under_it(tmp_path):
    notes = "- Never:\n  - beans\n  - in soup:\n    - tomatoes\n      - even ripe\n- Rice"
    assert brief(tmp_path, "tomato", notes)[1:] == [
        "- Never:",
        "  - in soup:",
        "    - tomatoes",
        "      - even ripe",
    ]


def test_items_stay_under_their_heading_and_unread_files_are_named(tmp_path):
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-")
    *lines, _, unread = brief(tmp_path, "soup", "# Soup\n## Add\n- salt\n## Never add\n- salt")
    assert lines == ["## notes.md: Add", "- salt", "## notes.md: Never add", "- salt"]
    assert "scan.pdf" in unread


@pytest.mark.parametrize(
    ("topic", "text", "is_in"),
    [
        ("tomato", "Tomatoes", True),
        ("the berries", "A berry's skin", True),
        ("baking", "Baked goods", True),
        ("leaf knife bus child", "Leaves, knives, buses and children", True),
        ("cat", "A catalog", False),
        ("note", "Not this", False),
        ("green tomato", "Tomatoes", False),
        ("những quả cà chua", unicodedata.normalize("NFD", "QUẢ CÀ CHUA"), True),
        ("ca chua", "Cà chua", True),
        ("cà chua", "ca chua", True),
        ("hoà bình", "Hòa Bình", True),
        ("cá", "Cà chua", False),
        ("cay", "cái", False),
        ("番茄", "种番茄的方法", True),
        ("?", "?", False),
    ],
)
def test_a_topic_is_found_in_any_form_of_its_words(topic, text, is_in):
    assert Topic(topic).is_in(text) == is_in
