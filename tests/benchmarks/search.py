"""Times memory search on 100,000 notes. Run: python -m tests.benchmarks.search"""

import random
import statistics
import tempfile
import time
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

from crew.base.files import write_file
from crew.base.home import home
from crew.db.connection import transaction
from crew.memory import index, indexing, notes, vectors
from tests.benchmarks.bench_home import report
from workflows.memory import finding, meaning
from workflows.memory.tools import MOST_HITS
from workflows.server import process

DAYS, NOTES_A_DAY, WORDS = 1000, 100, [f"w{rank}" for rank in range(1, 20_001)]
QUERIES = ("w1", "w9000", "w1 w2", "w1 w2 w3 w4 w5 w6 w7 w8", "w3 w40 w700 w15000", "absent")


def timed(query, **options):
    began = time.perf_counter()
    finding.find(query, ["master"], MOST_HITS, **options)
    return (time.perf_counter() - began) * 1000


def main():
    random.seed(1)
    zipf = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
    for ago in range(DAYS):
        path = notes.file_of("master", date.today() - timedelta(days=ago))
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (random.choices(WORDS, cum_weights=zipf, k=20) for _ in range(NOTES_A_DAY))
        path.write_text("".join(f"- 12:00 {' '.join(line)}\n" for line in lines))
    write_file(home.config, b"recall_model: off")
    began = time.perf_counter()
    indexing.refresh(["master"])
    print(f"building the index: {time.perf_counter() - began:.1f} s")
    measure("words", 50)
    notes.append("master", "one more", "00000000")
    print(f"after one new note: {timed('one more'):.0f} ms")
    write_file(home.config, b"")
    began = time.perf_counter()
    for _ in range(10):
        meaning.current().fill_some()
    print(f"embedding one entry: {(time.perf_counter() - began) * 100 / meaning.BATCH:.1f} ms")
    # The rest get copies of those, which take as long to compare and spare minutes of embedding.
    made = [vector for _, _, vector in vectors.since(0, 1000)]
    with transaction():
        for (entry,) in vectors.wanting(0, 2**63 - 1, -1):
            vectors.give(entry, index.entries([entry])[entry].text, random.choice(made))
    print(f"first search by meaning, which loads the vectors: {timed('w1'):.0f} ms")
    measure("meaning", 150)


def measure(name, limit):
    for query, options in [*((each, {}) for each in QUERIES), ("w1 w2", {"until": "700d"})]:
        taken = statistics.median(timed(query, **options) for _ in range(9))
        report(f"by {name}, {query} {options or ''}", f"{taken:.0f} ms", taken < limit)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        process.load()
        process.open_home(Path(folder))
        main()
