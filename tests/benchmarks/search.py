"""Times memory search on 100,000 notes. Run: python -m tests.benchmarks.search"""

import random
import statistics
import tempfile
import time
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

from crew.base.home import home
from crew.db.opening import open_database
from crew.memory import notes
from crew.memory.search import search

DAYS, NOTES_A_DAY, WORDS = 1000, 100, [f"w{rank}" for rank in range(1, 20_001)]
QUERIES = ("w1", "w9000", "w1 w2", "w1 w2 w3 w4 w5 w6 w7 w8", "w3 w40 w700 w15000", "absent")


def timed(query):
    began = time.perf_counter()
    search(query, ["master"], 8)
    return (time.perf_counter() - began) * 1000


def main():
    random.seed(1)
    zipf = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
    for ago in range(DAYS):
        path = notes.file_of("master", date.today() - timedelta(days=ago))
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (random.choices(WORDS, cum_weights=zipf, k=20) for _ in range(NOTES_A_DAY))
        path.write_text("".join(f"- 12:00 {' '.join(line)}\n" for line in lines))
    print(f"first search, which builds the index: {timed('w1'):.0f} ms")
    for query in QUERIES:
        print(f"{query}: {statistics.median(timed(query) for _ in range(9)):.0f} ms")
    notes.append("master", "one more", "00000000")
    print(f"after one new note: {timed('one more'):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        home.open(Path(folder))
        open_database(home.database)
        main()
