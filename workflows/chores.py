"""What a server does now and then besides steps. Each is safe to cut and to repeat."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from crew.base.errors import CrewError
from crew.db.connection import database
from workflows.pruning import prune
from workflows.schedules.registry import follow_files

LOOK_SECONDS = 2
PRUNE_FIRST_SECONDS, PRUNE_SECONDS = 60, 3600


@contextmanager
def doing_chores() -> Iterator[None]:
    def repeat(chore: Callable[[], object], delay: float, then_every: float) -> None:
        while not stopping.wait(delay):
            delay = then_every
            with suppress(CrewError):  # The workers report a database that cannot be written.
                chore()
        database.close()

    follow_files()  # Schedules are registered before the server is ready.
    stopping = threading.Event()
    for chore in (
        (follow_files, LOOK_SECONDS, LOOK_SECONDS),
        (prune, PRUNE_FIRST_SECONDS, PRUNE_SECONDS),
    ):
        threading.Thread(target=repeat, args=chore, name="chores", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
