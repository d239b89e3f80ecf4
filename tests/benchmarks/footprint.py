"""Start-up, memory, idling and storage. Run: make bench"""

import json
import statistics
import time

from tests.benchmarks.bench_home import report, scratch_home
from tests.benchmarks.instant_model import InstantModel
from tests.support.crew import until
from tests.support.model import Hold, Model

IDLE_SECONDS = 30


def after_a_turn():
    with scratch_home(InstantModel()) as crew:
        crew.start()
        crew.round_overhead(500)
        report("memory after 500 rounds", f"{crew.mebibytes:.0f} MiB", crew.mebibytes < 80)
        first = crew.database_megabytes
        crew.round_overhead(500)
        growth = f"{first:.2f} MB, and {crew.database_megabytes:.2f} MB after a second turn"
        report("database after 500 rounds", growth, first < 3)
        before = crew.cpu_seconds
        time.sleep(IDLE_SECONDS)
        share = (crew.cpu_seconds - before) / IDLE_SECONDS
        report("CPU when idle", f"{share:.2%}", share < 0.005)


def starting():
    model, arrivals, ready, resumed = Model(), [], [], []
    model.script("go", lambda exchange: (arrivals.append(time.perf_counter()), Hold()(exchange)))
    with scratch_home(model) as crew:
        for _ in range(5):
            arrivals.clear()
            ready.append(crew.start())
            run_id = crew.send("go")
            until(lambda: arrivals)
            crew.kill()
            began = time.perf_counter()
            crew.start()
            resumed.append(until(lambda: arrivals[1:])[0] - began)
            crew.post(f"runs/{run_id}/cancel")
            crew.kill()
    for figure, times in (("start to ready", ready), ("restart to first resumed step", resumed)):
        report(figure, f"{statistics.median(times):.2f} s", statistics.median(times) < 1)
    size = len(json.dumps(model.requests[0]))
    report("first request", f"{size:,} characters", size < 10_000)
    model.close()


if __name__ == "__main__":
    after_a_turn()
    starting()
