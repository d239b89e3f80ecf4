"""What many schedules and idle ones cost. Run: python -m tests.benchmarks.growth_schedules"""

import time
from datetime import UTC, datetime

from tests.benchmarks.bench_home import report, scratch_home
from tests.support.model import Model

SCHEDULES, OCCURRENCES, TENFOLD = 200, 30, 10
PER_AGENT = 200
IDLE_SECONDS, LEAD_SECONDS = 10, 25
SCRIPT = 'tools.workspace_read(path="big.txt")'


def wait_for(condition, pause):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def burst(model, count):
    """A tenth of them fall due together. Returns the CPU of one firing, in ms."""
    with scratch_home(model) as crew:
        due, together = time.time() + LEAD_SECONDS, count // 10
        soon = {"at": datetime.fromtimestamp(due, UTC).isoformat()}
        specs = [
            {"id": f"n{n}", "message": "ping", "missed": "skip"}
            | ({"every": "30d"} if n % 10 else soon)
            for n in range(count)
        ]
        for start in range(0, count, PER_AGENT):
            crew.agent(f"agent{start}", schedules=specs[start : start + PER_AGENT])
        crew.start()
        time.sleep(3)
        before = crew.cpu_seconds
        time.sleep(IDLE_SECONDS)
        idle = (crew.cpu_seconds - before) / IDLE_SECONDS
        assert time.time() < due, "The server started too slowly for this measurement."
        time.sleep(max(due - time.time() - 0.5, 0))
        before = crew.cpu_seconds
        busy = "SELECT 1 FROM step WHERE ended_at IS NULL AND coalesce(due_at, 0) < ? LIMIT 1"
        wait_for(lambda: not crew.sql(busy, due + 3600), 0.1)
        each = (crew.cpu_seconds - before) / together * 1000
        [(ran,)] = crew.sql("SELECT count(*) FROM message WHERE role = 'posted'")
        report(f"CPU while {count:,} schedules wait", f"{idle:.1%}", idle < 0.01)
        report(f"Of {together} due together among {count:,}", f"{ran} ran", ran == together)
        return each


def silent_script(model, count):
    """Returns the kB in use after that many occurrences, before and after pruning."""
    with scratch_home(model) as crew:
        crew.put("big.txt", "a line of text here\n" * 100_000)
        crew.agent("master", schedules=[{"id": "watch", "every": "30d", "script": SCRIPT}])
        crew.start()
        empty = kilobytes_in_use(crew)
        busy = "SELECT 1 FROM step WHERE ended_at IS NULL AND run_id IS NOT NULL"
        for _ in range(count):
            crew.post("schedules/watch/run")
            wait_for(lambda: not crew.sql(busy), 0.02)
        assert crew.sql("SELECT count(*) FROM call WHERE status != 'ok'") == [(0,)]
        full = kilobytes_in_use(crew) - empty
        crew.cli("prune")
        return full, kilobytes_in_use(crew) - empty


def kilobytes_in_use(crew):
    pages = "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    [(count, free, size)] = crew.sql(pages)
    return (count - free) * size / 1000


def main(model):
    few, many = burst(model, SCHEDULES), burst(model, SCHEDULES * TENFOLD)
    figures = f"{few:.1f} ms among {SCHEDULES}, {many:.1f} ms among {SCHEDULES * TENFOLD:,}"
    report("CPU of one firing", figures, many < 2 * few)
    for count in (OCCURRENCES, OCCURRENCES * TENFOLD):
        full, pruned = silent_script(model, count)
        figures = f"{full / count:.1f} kB each, and {pruned:.0f} kB in all once pruned"
        report(f"{count} silent reads of 2 MB", figures, full / count < 20 and pruned < 150)


if __name__ == "__main__":
    stand_in = Model()
    main(stand_in)
    stand_in.close()
