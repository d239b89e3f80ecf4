from datetime import date, timedelta

from tests.support.model import call, echo, use

MEMORY = "agents/master/MEMORY.md"


def day(ago=0):
    return str(date.today() - timedelta(days=ago))


def note_file(ago=0, agent="master"):
    return f"agents/{agent}/memory/{day(ago)}.md"


def prompt(model):
    return model.requests[-1]["messages"][0]["content"]


def used(server, name, /, agent="master", **arguments):
    """The result of one call, in a turn of its own."""
    server.model.script("call it", use(call(name, **arguments)), echo)
    return server.turn("call it", agent=agent)["reply"]


def waiting(crew):
    return crew.cli_json("memory", "proposals")["proposals"]
