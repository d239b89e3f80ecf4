"""Round overhead on Crew and its peers. Run: make bench"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.bench_home import median_gap, report, scratch_home
from tests.benchmarks.instant_model import CONTENT, FILES, InstantModel

REPEATS = {50: 15, 500: 3}


def on_peer(python, engine, model, rounds):
    model.expect(rounds)
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            Path(folder, name).write_text(CONTENT)
        script = Path(__file__).with_name("peers.py")
        subprocess.run([python, "-I", script, engine, model.url, folder], check=True)
    return median_gap(model, rounds)


def on_crew(model, rounds):
    with scratch_home(model) as crew:
        crew.start()
        return crew.round_overhead(rounds)


def main(peers_python):
    model = InstantModel()
    for rounds, repeats in REPEATS.items():
        taken = {engine: [] for engine in ("crew", "floor", "dbos", "langgraph")}
        for _ in range(repeats):  # In turn, so that a slow moment of the machine hits them all.
            taken["crew"].append(on_crew(model, rounds))
            for engine in list(taken)[1:]:
                taken[engine].append(on_peer(peers_python, engine, model, rounds))
        ms = {engine: statistics.median(times) for engine, times in taken.items()}
        ratio = ms["crew"] / min(ms["dbos"], ms["langgraph"])
        listed = ", ".join(f"{engine} {value:.2f} ms" for engine, value in ms.items())
        ratios = f"{ratio:.2f} x the faster peer, {ms['crew'] / ms['floor']:.2f} x the floor"
        report(f"{rounds} rounds", f"{listed}; {ratios}", ratio <= 0.9)


if __name__ == "__main__":
    main(sys.argv[1])
