import inspect

import pytest

from crew import tool
from crew.base.translation import in_language
from crew.tools.wording import LONGEST, words_from_name, words_of
from tests.support.tools import start_call
from workflows.features import FEATURES

BUILT_IN = {each.name: each for feature in FEATURES for each in feature.tools}
ODD = [
    None,
    7,
    True,
    [],
    [{"a": [1]}],
    {"b": None},
    "",
    "{x}",
    "x" * 500_000,
    "a\nb",
    "\u202e" * 500,
]

pytestmark = pytest.mark.usefixtures("home")


def said(name, /, **arguments):
    return words_of(BUILT_IN[name], arguments)


@pytest.mark.parametrize("code", ["en", "vi"])
def test_every_built_in_tool_has_words_that_bear_any_arguments(code, caplog):
    caplog.set_level("DEBUG", "crew.tools.wording")
    with in_language(code):
        for name, each in BUILT_IN.items():
            assert each.words, f"Give {name} words."
            wanted = inspect.signature(each.words).parameters
            assert set(wanted) <= set(each.signature.parameter_names), name
            for value in ODD:
                words = words_of(each, dict.fromkeys(wanted, value))
                assert 0 < len(words) <= LONGEST and words.isprintable(), name
    assert not [each for each in caplog.records if each.name == "crew.tools.wording"]


def test_the_words_say_what_a_call_is_about():
    assert said("workspace_edit", path="notes.md", old="a", new="b") == "Edit notes.md"
    assert said("shell_run", command="pytest -q") == "Run pytest -q"
    assert said("fetch_url", url="https://example.org/page") == "Read example.org/page"
    assert said("delegate", agent="researcher", task="Look") == "Ask researcher"
    assert said("mail_send", to=["ann@a.org", "bo@b.org"]) == "Send mail to ann@a.org, bo@b.org"
    assert said("sleep", seconds=60.0) == "Sleep for 60 s"


def test_arguments_may_be_missing_or_under_another_name():
    assert said("workspace_edit") == "Edit …"
    assert said("workspace_list") == "List the workspace"
    assert said("workspace_edit", file_path="notes.md") == "Edit notes.md"


def test_nothing_in_an_argument_is_hidden_without_a_sign():
    assert said("shell_run", command="echo a\nrm b") == "Run echo a …"
    assert said("shell_run", command="ls" + " " * 900 + "; rm b") == "Run ls …"
    assert said("workspace_read", path="a\u202eb\u2067.txt") == r"Read a\u202eb\u2067.txt"


def test_a_secret_is_masked_before_the_cut(home):
    (home / "env").write_text("SHOP_KEY=sk-0123456789abcdefghij\n")
    assert "sk-01" not in said("shell_run", command="x" * 70 + " sk-0123456789abcdefghij")


@pytest.mark.parametrize(
    "name, arguments, words",
    [
        ("count_words", {"most": 3, "path": "a.txt"}, "Count words: a.txt"),
        ("mcp__github__create_issue", {"title": "Bug"}, "Create issue (github): Bug"),
        ("mcp__my-docs-0a1b2c3d__getPage", {}, "Get page (my-docs)"),
        ("mcp__fs__exec", {"note": "ls", "command": "rm -r a"}, "Exec (fs): ls, rm -r a"),
        ("mcp__browser__browser_click", {}, "Click (browser)"),
        ("__", {}, "__"),
        ("", {}, "…"),
    ],
)
def test_a_tool_without_words_is_called_by_its_name(name, arguments, words):
    assert words_from_name(name, arguments) == words


@pytest.mark.parametrize("words", [lambda city: 1 / 0, lambda city: None, lambda: ""])
def test_words_that_fail_give_way_to_the_name(words):
    @tool(words=words)
    def get_weather(city: str):
        """Get the weather."""

    assert words_of(get_weather, {"city": "Huế"}) == "Get weather: Huế"


def test_the_owners_tool_keeps_its_words_under_a_name_that_scripts_have_too(crew):
    crew.tools("""
        @tool(words=lambda room: f"Post in {room}")
        def notify(room: str, text: str):
            '''Post a message.'''
    """)
    start_call(crew.start(), "notify", autonomous=False, room="all", text="Hello")
    assert crew.approvals() and "Post in all" in crew.request("GET", "/approvals").text
