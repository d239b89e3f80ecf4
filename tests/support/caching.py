"""A chat that saves notes and loads tools, and how much of it a provider's cache could serve."""

import itertools
import os

from tests.support.model import call, say, use

SEARCHED = ("wiki_read", "job_list", "canvas_read", "schedule_list")


def hold_chat(crew, turns):
    """A note in every third turn, a fact in every tenth, and a new tool in every seventh."""
    for n in range(turns):
        calls = [call("memory_save", text=f"The owner's number {n} is {n * n}.")] * (n % 3 == 0)
        calls += [call("fact_save", name="city", text=f"Lives in town {n}.")] * (n % 10 == 5)
        calls += [call("tool_search", query=SEARCHED[n // 7 % 4])] * (n % 7 == 2)
        crew.model.script(f"Message {n}.", *map(use, calls), say("Here is a short answer. " * 8))
        crew.turn(f"Message {n}. " + "Some words of the owner's. " * 4, after="r1" if n else None)


def repeated_share(sent):
    """Of all bytes sent, those that repeat the start of the request before."""
    starts = map(os.path.commonprefix, itertools.pairwise(sent))
    repeated = sum(map(len, starts))
    return repeated / sum(map(len, sent))
