"""Adding a run's steps to the queue."""

from typing import Any

from crew.config.settings import config
from crew.db.tables import Run
from tasks.steps import Wait, add_step
from tasks.table import Step


def queue_step(
    kind: str, run: Run, wait: Wait | None = None, time_limit: float | None = None, **input: Any
) -> Step:
    return add_step(
        kind, wait, run_id=run.id, scope=run.tree_id, time_limit=time_limit, input=input
    )


def queue_model_call(run: Run, wait: Wait | None = None) -> Step:
    return queue_step("model_call", run, wait, model_time_limit())


def model_time_limit() -> float:
    # The client keeps its own deadline. This is for a read that began just before that passed.
    return config().model_timeout_seconds + 5
