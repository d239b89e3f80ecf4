"""A scratch home with the installed `crew serve` on it, and what can be measured of that."""

import os
import re
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.benchmarks.instant_model import CONTENT, FILES
from tests.support.crew import Crew


class Served(Crew):
    def start(self):
        """Not a fork, so that the imports count. Returns the seconds until it is ready."""
        began = time.perf_counter()
        with self.log.open("a") as log:
            self.process = self.spawn("serve", "--port", "0", stderr=log)
        link = next(line for line in self.process.stdout if line.startswith("Log in"))
        self.url = re.search(r"http://[^/]+", link)[0]
        self.token = (self.home / "token").read_text().strip()
        return time.perf_counter() - began

    def round_overhead(self, rounds):
        """In ms. It does not poll while the turn runs."""
        self.model.expect(rounds)
        run_id = self.send("go")
        overhead = median_gap(self.model, rounds)
        self.wait(run_id)
        return overhead

    def page_time(self, path, times=21):
        taken = []
        for _ in range(times):
            began = time.perf_counter()
            self.request("GET", path).raise_for_status()
            taken.append(time.perf_counter() - began)
        return statistics.median(taken) * 1000

    def status(self, name):
        return int(
            re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]
        )

    @property
    def mebibytes(self):
        return self.status("VmRSS") / 1024

    @property
    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def database_megabytes(self):
        self.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return (self.home / "crew.db").stat().st_size / 1e6


def median_gap(model, rounds):
    assert model.finished.wait(600) and model.results_in_last == rounds
    return statistics.median(model.gaps) * 1000


@contextmanager
def scratch_home(model):
    with tempfile.TemporaryDirectory() as folder, closing(Served(Path(folder), model)) as crew:
        crew.configure(max_steps=1000, autonomous=True)
        for name in FILES:
            crew.put(name, CONTENT)
        yield crew


def report(figure, value, is_met):
    print(f"{'ok    ' if is_met else 'MISSED'} {figure}: {value}", flush=True)
