"""What grows with a reply, a chat or a turn, at one size and at ten times that. Run: make bench"""

import statistics
import time
from contextlib import closing

from tests.benchmarks.bench_home import report, scratch_home
from tests.benchmarks.instant_model import InstantModel
from tests.support.model import Model, call, say, use

IDLE_SECONDS = 25  # A turn's history is kept for 10 s, and freed memory is given back every 10.


def refusal(name, move):
    with closing(Model()) as model, scratch_home(model) as crew:
        model.script("go", move, say("ok"))
        crew.start()
        crew.turn("hello")
        cpu, peak = crew.cpu_seconds, crew.status("VmHWM")
        crew.turn("go")
        cpu, grown = crew.cpu_seconds - cpu, (crew.status("VmHWM") - peak) / 1024
        report(name, f"{cpu:.2f} s of CPU, {grown:.0f} MiB more", cpu < 1 and grown < 100)


def large_chat(megabytes):
    with closing(Model()) as model, scratch_home(model) as crew:
        crew.configure(context_window=1_000_000, daily_cost_cap_usd="off")
        crew.start()
        for number in range(megabytes * 10):
            crew.turn(f"{number} " + "word " * 20_000, after=number and "r1")
            del model.requests[:], model.sent[:]
        crew.page_time("/chats/c1", times=1)
        time.sleep(IDLE_SECONDS)
        report(
            f"idle after a {megabytes} MB chat", f"{crew.mebibytes:.0f} MiB", crew.mebibytes < 100
        )


def long_turn(rounds):
    with scratch_home(model := InstantModel()) as crew:
        crew.configure(max_steps=rounds + 1, autonomous=True, context_window=1_000_000)
        crew.start()
        crew.round_overhead(rounds)
        first, last = (
            statistics.median(gaps) * 1000 for gaps in (model.gaps[:50], model.gaps[-50:])
        )
        figures = f"{first:.1f} ms at first, {last:.1f} ms at last"
        report(f"a round of {rounds:,}", figures, last < 2 * first)


if __name__ == "__main__":
    for count in (1500, 15_000):
        refusal(f"{count:,} calls in a reply", use(*(call("workspace_list") for _ in range(count))))
    for depth in (600, 6000):
        nested = f'{{"path": {"[" * depth}{"]" * depth}}}'
        refusal(f"arguments {depth:,} deep", use(call("workspace_list", nested)))
    for levels in (3, 30):
        pattern = "(" * (levels - 1) + "a{999}" + "){999}" * (levels - 1)
        refusal(
            f"a pattern of {levels} nested counts", use(call("workspace_search", pattern=pattern))
        )
    for size in (2, 20):
        large_chat(size)
    for length in (100, 1000):
        long_turn(length)
