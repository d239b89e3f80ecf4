"""The three things that an entry point, or a test, does with a home. Each needs the one before."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crew.base.errors import BadInput, CrewError
from crew.base.home import home
from crew.config.settings import config, owners_language
from crew.db.base import replace_start
from crew.db.connection import database, transaction
from crew.db.migrations import MIGRATIONS
from crew.db.opening import open_database
from crew.db.tables import Place, Run, ServerStart
from tasks.lock import home_lock
from tasks.workers import Workers
from workflows.features import FEATURES
from workflows.model import setbacks
from workflows.runs import lifecycle
from workflows.seams import Engine, Feature, engine
from workflows.server.pruning import prune

log = logging.getLogger(__name__)

TICK_SECONDS = 2
PRUNE_FIRST_SECONDS, PRUNE_SECONDS = 60, 3600


def load(features: Sequence[Feature] = FEATURES) -> Engine:
    """Builds this process's engine. That is enough to check a home's files."""
    built = Engine(features)
    built.install(on_failure=lifecycle.fail_run_of)
    return built


def open_home(path: Path | None = None) -> None:
    """A path takes the place of $CREW_HOME."""
    home.open(path)
    open_database(home.database, before_upgrade=_require_no_older_crew)
    _follow_move()


@contextmanager
def running_steps(only_tree: int | None = None) -> Iterator[None]:
    """Runs every step, or those of one run and its children. The caller holds the home lock."""
    workers = Workers(config().workers, only_tree)
    if only_tree is None:
        with transaction():
            ServerStart.add()
    setbacks.go_on_if_mended()
    with ExitStack() as stack:
        for start in filter(None, (feature.while_running for feature in engine().features)):
            stack.enter_context(start())
        workers.start()
        stack.callback(workers.stop)
        yield


@contextmanager
def serving() -> Iterator[None]:
    """Runs every step, and all that only a server does. The caller holds the home lock."""
    stopping = threading.Event()
    _tick()  # So schedules are registered before the server is ready.
    with ExitStack() as stack:
        stack.callback(stopping.set)
        for task in (
            (_tick, TICK_SECONDS, TICK_SECONDS),
            (prune, PRUNE_FIRST_SECONDS, PRUNE_SECONDS),
        ):
            arguments = stopping, *task
            threading.Thread(target=_repeat, args=arguments, name="periodic", daemon=True).start()
        stack.enter_context(running_steps())
        for start in filter(None, (feature.while_serving for feature in engine().features)):
            stack.enter_context(start())
        yield


@owners_language()
def _tick() -> None:
    for tick in filter(None, (feature.tick for feature in engine().features)):
        tick()


def _repeat(
    stopping: threading.Event, task: Callable[[], object], delay: float, every: float
) -> None:
    while not stopping.wait(delay):
        delay = every
        try:
            task()
        except CrewError:
            pass  # The workers report a database that cannot be written.
        except Exception:
            log.exception("A periodic task failed, and will be tried again")
    database.close()


def _require_no_older_crew() -> None:
    """Its tables would change under it."""
    if (holder := home_lock.holder()) and holder.format < len(MIGRATIONS):
        raise BadInput(
            f"An older release of Crew (`crew {holder.command}`, pid {holder.pid}) is running in "
            f"{home.root}. Stop it, or restart its service, so that the database can be upgraded."
        )


def _follow_move() -> None:
    """A restored or copied home must not go on working in the folders of the original."""
    root = str(home.root)
    if [place.root for place in Place.select()] == [root]:
        return
    with transaction():
        for place in list(Place.select()):
            old, new = f"{place.root}/", f"{root}/"
            replace_start(Run.folder, old, new)
            for follow in filter(None, (feature.on_home_moved for feature in engine().features)):
                follow(old, new)
            place.delete_instance()
        Place.add(root=root)
