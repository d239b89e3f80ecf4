"""How much of a question's evidence memory_search shows. Run: python -m tests.benchmarks.recall DIR

Each JSON file in DIR has `notes`, a list of lines for each day, and `questions`, each with its
`question` and the lines that are its `evidence`.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from crew import agents
from crew.base.files import write_file
from crew.base.home import home
from crew.memory import indexing, notes
from tests.benchmarks.bench_home import report
from workflows.memory import meaning
from workflows.memory.tools import memory_search
from workflows.server import process

CHARS = 3000


def recalls_in(data, settings):
    with tempfile.TemporaryDirectory() as folder:
        process.load()
        process.open_home(Path(folder))
        write_file(home.config, settings.encode())
        for day, lines in data["notes"].items():
            write_file(notes.file_of("master", day), "\n".join([*lines, ""]).encode())
        indexing.refresh(["master"])
        while (model := meaning.current()) and model.fill_some():
            pass
        assert not (model and model.problem), model.problem
        context = SimpleNamespace(agent=agents.agent("master"), run=SimpleNamespace(id=0))
        for each in (each for each in data["questions"] if each["evidence"]):
            shown = memory_search(context, each["question"]).text[:CHARS]
            yield statistics.mean(line in shown for line in each["evidence"])


if __name__ == "__main__":
    sets = [json.loads(path.read_text()) for path in sorted(Path(sys.argv[1]).glob("*.json"))]
    for name, settings, goal in (("words", "recall_model: off", 0.75), ("meaning", "", 0.80)):
        recalls = [recall for data in sets for recall in recalls_in(data, settings)]
        mean = statistics.mean(recalls)
        report(f"recall by {name}, over {len(recalls)} questions", f"{mean:.3f}", mean >= goal)
