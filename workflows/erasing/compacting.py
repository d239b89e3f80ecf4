"""The end of any erasing: what is deleted must leave the index and the database's file too."""

from functools import partial

from crew.base import clock
from crew.base.errors import StorageUnavailable
from crew.db.connection import vacuum
from crew.memory import indexing
from tasks.steps import Commit, Retry
from workflows.model.memos import forget_all_turns


def compact() -> Commit | None:
    """None once it is done."""
    forget_all_turns()
    try:
        indexing.refresh(indexing.known_owners())
        indexing.compact()
        vacuum()
    except StorageUnavailable as error:
        return partial(Retry, clock.now() + 5, str(error))
    return None
