from typing import Literal

import pytest

from crew import ToolContext, ToolError, tool
from crew.tools.signature import parse_arguments


@tool
def book(
    context: ToolContext,
    title: str,
    seats: int = 1,
    tags: tuple[str, ...] = (),
    json: dict[str, int] | None = None,
    side: Literal["left", "right"] = "left",
):
    """Book a table.

    Args:
        title: Whose name it is
            under.
    """
    return [context, title, seats, tags, json]


def test_the_schema_comes_from_hints_and_docstring():
    function = book.signature.schema
    assert (function["name"], function["description"]) == ("book", "Book a table.")
    assert function["parameters"]["required"] == ["title"]
    properties = function["parameters"]["properties"]
    assert list(properties) == ["title", "seats", "tags", "json", "side"]
    assert properties["title"] == {"type": "string", "description": "Whose name it is under."}


def test_a_tool_asks_and_runs_once_unless_it_says_otherwise():
    assert (book.asks, book.effect) == (True, "once")
    reader = tool(read_only=True)(book.function)
    assert (reader.asks, reader.effect) == (False, "none")


@pytest.mark.parametrize(
    ("given", "converted"),
    [
        ({"seats": "3"}, {"seats": 3}),
        ({"seats": 3.0}, {"seats": 3}),
        ({"seats": None}, {}),
        ({"title": 42}, {"title": "42"}),
        ({"tags": '["a", "b"]'}, {"tags": ["a", "b"]}),
        ({"tags": "a"}, {"tags": ["a"]}),
        ({"json": '{"a": "1"}'}, {"json": {"a": 1}}),
        ({"title": '{"a": 1}'}, {"title": '{"a": 1}'}),
    ],
)
def test_conversions_that_lose_nothing_are_made(given, converted):
    assert book.signature.convert({"title": "x"} | given) == {"title": "x"} | converted


@pytest.mark.parametrize(
    "given",
    [
        {"seats": 3.5},
        {"title": 1.10},
        {"title": None},
        {"tags": '["cut'},
        {"side": "up"},
        {"context": 1},
    ],
)
def test_anything_else_is_refused_by_name(given):
    with pytest.raises(ToolError, match=f"{next(iter(given))}: "):
        book.signature.convert({"title": "x"} | given)


@pytest.mark.parametrize(
    "raw", ['{"a": NaN}', '{"a": 1e999}', '{"a": "\\ud800"}', "[" * 100_000, "3"]
)
def test_arguments_that_could_not_be_sent_back_are_refused(raw):
    with pytest.raises(ToolError):
        parse_arguments(raw)


@pytest.mark.parametrize(
    ("docstring", "about", "note"),
    [
        ("Do it.\n\nArgs:\n    a (int): One\n        more.", "Do it.", "One more."),
        ("Args:\n    a: One.", "", "One."),
        ("Do it.\n\nExample:\n    do(1)", "Do it. Example: do(1)", None),
        ("Do it.\n\nArgs:\n    no colon", "Do it. Args: no colon", None),
    ],
)
def test_a_docstring_reaches_the_model_however_it_is_written(docstring, about, note):
    def do(a: int): ...

    do.__doc__ = f"\n{docstring}"
    described = tool(do).schema
    assert described["description"] == about
    assert described["parameters"]["properties"]["a"].get("description") == note
