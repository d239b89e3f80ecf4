"""Saved scripts and their runs, as the API, the terminal and the page show them."""

import re
from dataclasses import dataclass

from crew.base.errors import CrewError
from crew.base.files import read_text
from crew.base.secrets import redact
from crew.db.enums import RunStatus
from crew.db.tables import Call, Run
from crew.scripts import library
from crew.text import t
from workflows.runs.queries import unfinished_runs
from workflows.scripts.saved import pending_of
from workflows.scripts.starting import PROGRAM, step_of
from workflows.seams import engine
from workflows.views import View

CALLS_SHOWN = 100


def script_views() -> list[View]:
    return [_view_of(name) for name in sorted(library.paths())]


def _view_of(name: str) -> View:
    try:
        source = read_text(library.path_for(name))
        problems = [
            t("Line {n}", n=each) for each in library.faults_in(source, engine().all_tools())
        ]
    except CrewError as error:
        source, problems = "", [str(error)]
    inputs = re.findall(r"""inputs(?:\[|\.get\()["'](\w+)["']""", source)
    about = {
        "inputs": list(dict.fromkeys(inputs)),
        "description": library.Script(name, source).description,
        "problems": problems[:5],
    }
    return redact({"name": name, "source": source, **about})


def at_work(limit: int, skip: int) -> list[Run]:
    return list(unfinished_runs(Run.program == PROGRAM).limit(limit).offset(skip))


@dataclass(frozen=True)
class Progress:
    name: str
    lines: list[str]  # As it began with them.
    line: int | None  # Where it waits, or has failed.
    variables: dict[str, object]
    printed: str
    calls: list[Call]  # The latest.


def progress_of(run: Run) -> Progress | None:
    if run.pruned or not (step := step_of(run)):
        return None
    line = next((call.extra["line"] for call in pending_of(step)), None)
    # Its error starts "Line 3: ", in the owner's language.
    if said := run.status == RunStatus.FAILED and re.match(r"\w+ (\d+): ", step.error or ""):
        line = int(said[1])
    own = Call.select().where(Call.caller_id == step.id).order_by(Call.id.desc())
    return Progress(
        step.input["name"],
        redact(step.input["source"]).removesuffix("\n").split("\n"),
        line,
        {name: value for name, value in step.input["variables"].items() if value},
        redact(run.reply or step.output.get("printed") or step.state.get("printed", "")),
        list(own.limit(CALLS_SHOWN))[::-1],
    )
