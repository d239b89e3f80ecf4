"""What a call is called: in words for the owner, and by its tool for models and programs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from crew.db.tables import Call
from crew.tools.wording import words_by, words_from_name, words_of
from workflows.seams import engine

uses_words: ContextVar[bool] = ContextVar("uses_words", default=False)


def call_words(call: Call) -> str:
    if tool := engine().tools.get(call.tool) or engine().all_tools().get(call.tool):
        return words_of(tool, call.arguments)
    if words := engine().words.get(call.tool):
        return words_by(words, call.tool, call.arguments)
    return words_from_name(call.tool, call.arguments)


@contextmanager
def calls_in_words(wanted: bool = True) -> Iterator[None]:
    """For sentences that are only shown. One that is stored may reach a model or the API."""
    previous = uses_words.set(wanted)
    try:
        yield
    finally:
        uses_words.reset(previous)
