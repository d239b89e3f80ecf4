"""How much of a 30-turn chat repeats the request before. Run: make bench"""

import tempfile
from contextlib import closing
from pathlib import Path

from tests.benchmarks.bench_home import Served, report
from tests.support.caching import hold_chat, repeated_share
from tests.support.model import Model

ROUTES = [
    ("local", "chat"),
    ("local", "responses"),
    ("local", "anthropic"),
    ("openai", "responses"),
    ("anthropic", "anthropic"),
]

if __name__ == "__main__":
    for name, protocol in ROUTES:
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Model()) as model,
            closing(Served(Path(folder), model)) as crew,
        ):
            provider = {"base_url": model.url, "protocol": protocol}
            crew.configure(providers={name: provider}, routes=[f"{name}:one"])
            crew.start()
            hold_chat(crew, 30)
            share = repeated_share(model.sent)
            report(
                f"{protocol} at {name}", f"{share:.1%} of {len(model.sent)} requests", share >= 0.9
            )
