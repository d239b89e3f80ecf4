"""Running steps in this process."""

from collections.abc import Iterator
from contextlib import contextmanager

from crew.config.settings import config
from crew.db.connection import transaction
from crew.db.tables import ServerStart
from crew.mcp.connections import closing_servers
from tasks.workers import Workers
from workflows.commands import adopt_commands


@contextmanager
def running_steps(only_tree: int | None = None) -> Iterator[None]:
    """Runs every step, or those of one run and its children. The caller holds the home lock."""
    workers = Workers(config().workers, only_tree)
    if only_tree is None:
        with transaction():
            ServerStart.add()
    adopt_commands()
    workers.start()
    with closing_servers():
        try:
            yield
        finally:
            workers.stop()
