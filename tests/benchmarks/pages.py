"""How long each page takes with 100,000 steps stored. Run: python -m tests.benchmarks.pages"""

import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.crew import Crew
from tests.support.model import Model, call, say, use

STEPS = 100_000
PAGES = (
    *("/", "/chats", "/chats/c1", "/approvals", "/approvals?tab=past", "/queue", "/runs"),
    *("/runs?status=waiting", "/runs/r1", "/crew", "/costs"),
)
# For each table, the columns that refer to a row, and the table of that row.
REFERENCES = {
    "conversation": {},
    "run": {"conversation_id": "conversation"},
    "step": {"run_id": "run", "scope": "run"},
    "message": {"conversation_id": "conversation", "run_id": "run"},
    "call": {"conversation_id": "conversation", "run_id": "run", "message_id": "message"},
    "approval": {"run_id": "run", "call_id": "call", "step_id": "step"},
    "spend": {"run_id": "run", "step_id": "step"},
}


def record_real_turns(crew, model):
    """One long turn, a hundred short ones with an approval each, and two that still wait."""
    crew.configure(max_steps=100)
    model.script("long", *(use(call("workspace_list", path=str(n))) for n in range(60)), say("ok"))
    model.script("short", use(call("workspace_write", path="a", content="a")), say("**Done.**"))
    crew.start().turn("long")
    for _ in range(100):
        run_id = crew.send("short")
        crew.decide(*crew.approvals())
        crew.wait(run_id)
    for _ in range(2):
        crew.turn("short", "waiting")
    crew.kill()


def multiply(path):
    with closing(sqlite3.connect(path)) as database, database:
        sizes = {t: database.execute(f"SELECT max(id) FROM {t}").fetchone()[0] for t in REFERENCES}
        for copy in range(1, STEPS // sizes["step"] + 1):
            for table, references in REFERENCES.items():
                shifts = references | {"id": table}
                columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                values = (f"{c} + {copy * sizes[shifts[c]]}" if c in shifts else c for c in columns)
                source = f"SELECT {', '.join(values)} FROM {table} WHERE id <= {sizes[table]}"
                database.execute(f"INSERT INTO {table} {source}")


def main():
    model = Model()
    with tempfile.TemporaryDirectory() as folder, closing(Crew(Path(folder), model)) as crew:
        record_real_turns(crew, model)
        multiply(crew.home / "crew.db")
        crew.start()
        for table in ("step", "run", "spend"):
            print(f"{crew.sql(f'SELECT count(*) FROM {table}')[0][0]:,} rows in {table}")
        for path in PAGES:
            times = []
            for _ in range(21):
                began = time.perf_counter()
                crew.request("GET", path).raise_for_status()
                times.append(time.perf_counter() - began)
            print(f"{statistics.median(times) * 1000:6.1f} ms  {path}")
    model.close()


if __name__ == "__main__":
    main()
