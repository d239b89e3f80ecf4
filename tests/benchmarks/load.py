"""Many parked turns, many at once, and a long history. Run: make bench"""

import sqlite3
import statistics
import time
from contextlib import ExitStack, closing

from tests.benchmarks.bench_home import report, scratch_home
from tests.benchmarks.instant_model import InstantModel
from tests.support.crew import until
from tests.support.model import Model, call, say, use

PARKED, AT_ONCE, STEPS = 10_000, 200, 1_000_000
PAGES = (
    "/",
    "/chats",
    "/chats/c2",
    "/approvals",
    "/approvals?tab=past",
    "/runs",
    "/runs/r2",
    "/costs",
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


def with_two_models(stack, slow):
    """`master` has the instant model, and `other` the scripted one."""
    crew = stack.enter_context(scratch_home(InstantModel()))
    providers = crew.basics["providers"] | {"slow": slow.url}
    crew.configure(providers=providers, max_steps=1000, daily_cost_cap_usd=None, autonomous=True)
    crew.agent("other", routes=["slow:one"], autonomous=False)
    crew.start()
    crew.round_overhead(50)
    return crew


def ratio(measure, full, empty):
    """Taken in turn, so that a slow moment of the machine hits both."""
    pairs = [(measure(full), measure(empty)) for _ in range(21)]
    loaded, bare = map(statistics.median, zip(*pairs, strict=True))
    return loaded / bare, f"{loaded:.2f} ms against {bare:.2f} ms in an empty home"


def overhead(crew):
    return crew.round_overhead(50)


def parked(stack, slow):
    slow.script("park", use(call("workspace_write", path="a", content="a")))
    crew, empty = with_two_models(stack, slow), with_two_models(stack, slow)
    cold = crew.mebibytes
    for run_id in [crew.send("hello", agent="other") for _ in range(200)]:  # Uses each thread once.
        crew.wait(run_id)
    memory, threads = crew.mebibytes, crew.status("Threads")
    for _ in range(PARKED):
        crew.send("park", agent="other")
        slow.requests.clear()
    until(lambda: crew.sql("SELECT count(*) FROM approval") == [(PARKED,)], 600)
    more, extra = crew.mebibytes - memory, crew.status("Threads") - threads
    words = f"{more:+.1f} MiB ({crew.mebibytes - cold:+.1f} with the warm-up), {extra:+} threads"
    report(f"{PARKED:,} parked", words, more < 10 and extra <= 0)
    times, words = ratio(overhead, crew, empty)
    report(f"a round beside {PARKED:,} parked", words, times < 1.1)


def at_once(stack, slow):
    slow.script("think", lambda exchange: (time.sleep(1), say("Done.")(exchange)))
    crew, began, pages = with_two_models(stack, slow), time.perf_counter(), []
    for _ in range(AT_ONCE):
        crew.send("think", agent="other")
    while crew.sql("SELECT 1 FROM run WHERE ended_at IS NULL LIMIT 1"):
        pages.append(crew.page_time("/queue", times=1))
        time.sleep(0.1)
    seconds = time.perf_counter() - began
    [(done, retries)] = crew.sql(
        "SELECT count(*), sum(attempts - 1) FROM step WHERE run_id > 1 AND status = 'done'"
    )
    errors = len(crew.log.read_text().splitlines())
    page = f"the queue page in {statistics.median(pages):.0f} ms, {max(pages):.0f} at worst"
    words = f"{done} done in {seconds:.1f} s, {retries} retries, {errors} errors; {page}"
    report(
        f"{AT_ONCE} turns at once",
        words,
        (done, retries, errors) == (AT_ONCE, 0, 0) and seconds < 15 and max(pages) < 500,
    )


def long_history(stack, slow):
    slow.script("short", use(call("workspace_write", path="a", content="a")), say("**Done.**"))
    crew, empty = with_two_models(stack, slow), with_two_models(stack, slow)
    for _ in range(100):
        run_id = crew.send("short", agent="other")
        crew.decide(*crew.approvals())
        crew.wait(run_id)
    crew.kill()
    multiply(crew.home / "crew.db")
    ready = crew.start()
    for _ in range(30):  # So that both sidebars are full.
        empty.round_overhead(1)
    for figure, measure in (
        ("a round", overhead),
        ("the queue page", lambda c: c.page_time("/queue")),
    ):
        times, words = ratio(measure, crew, empty)
        report(f"{figure} at {STEPS:,} steps", words, times <= 1.2)
    print(
        f"       ready in {ready:.2f} s;", *(f"{p} {crew.page_time(p, 5):.0f} ms;" for p in PAGES)
    )


def multiply(path):
    """Copies the rows of real turns until there are enough."""
    with closing(sqlite3.connect(path)) as database, database:
        sizes = {t: database.execute(f"SELECT max(id) FROM {t}").fetchone()[0] for t in REFERENCES}
        for copy in range(1, STEPS // sizes["step"] + 1):
            for table, references in REFERENCES.items():
                shifts = references | {"id": table}
                columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                values = (f"{c} + {copy * sizes[shifts[c]]}" if c in shifts else c for c in columns)
                source = f"SELECT {', '.join(values)} FROM {table} WHERE id <= {sizes[table]}"
                database.execute(f"INSERT INTO {table} {source}")


if __name__ == "__main__":
    for measure in (parked, at_once, long_history):
        with ExitStack() as stack:
            measure(stack, stack.enter_context(closing(Model())))
