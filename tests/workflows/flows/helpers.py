import json
import textwrap

from tests.support.crew import until
from tests.support.model import say


def answer(**fields):
    return say(json.dumps(fields))


def text_kinds(*kinds):
    return {kind: {"text": {"instruction": "Any words.", "example": "hi"}} for kind in kinds}


def define(crew, roles, code="", artifacts=None, **rest):
    """Writes the flow `mine`. Each kind is one text, unless `artifacts` says otherwise."""
    kinds = text_kinds(*(role["makes"] for role in roles.values())) | (artifacts or {})
    crew.write(
        "flows/mine.yaml", json.dumps({"artifacts": kinds, "roles": roles, **rest}, indent=1)
    )
    path = str(crew.home / "log")
    log = f"def log(line):\n    with open({path!r}, 'a') as f: print(line, file=f)\n"
    crew.write(
        "flows/mine.py", f"import os, time\nfrom crew.flows import *\n{log}{textwrap.dedent(code)}"
    )


def logged(crew):
    path = crew.home / "log"
    return path.read_text().splitlines() if path.exists() else []


def role(watches, makes, **rest):
    return {"watches": watches.split(), "makes": makes, **rest}


def events(view):
    assert [each["sequence"] for each in view["events"]] == list(range(1, len(view["events"]) + 1))
    return [each["type"] for each in view["events"]]


def start(server, name="mine", **body):
    return server.post("flows", expect=202, name=name, **body)["run_id"]


def reach(server, run_id, stage="done"):
    view = until(lambda: (found := server.get(f"flows/{run_id}"))["stage"] != "running" and found)
    assert view["stage"] == stage, view["why"]
    return view
