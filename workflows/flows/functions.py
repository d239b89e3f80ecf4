"""Calling a flow's functions, from the code that it started with."""

import inspect
import logging
import traceback
from copy import deepcopy
from functools import lru_cache
from types import ModuleType
from typing import Any

from crew.base.errors import CrewError
from crew.base.loading import module_from
from crew.config.settings import owners_language
from crew.flows import FlowError, Work
from crew.flows.tables import Flow
from crew.text import t

log = logging.getLogger(__name__)


class TimedOut(FlowError):
    pass


def call(flow: Flow, name: str, work: Work) -> Any:
    """Raises only CrewErrors: the function's own, TimedOut, or one that gives the line."""
    file = f"{flow.name}.py"
    try:
        returned = getattr(_module(file, flow.code), name)(deepcopy(work))
        if inspect.iscoroutine(returned):
            import asyncio

            returned = asyncio.run(returned)
    except CrewError:
        raise
    except BaseException as error:
        if any("Timeout" in kind.__name__ for kind in type(error).__mro__):  # Libraries' own too.
            raise TimedOut(t("{name} timed out ({error}).", name=name, error=error)) from None
        log.info("The flow function %s raised %r", name, error)
        frames = traceback.extract_tb(error.__traceback__)
        where = [f"{file}:{frame.lineno}" for frame in frames if frame.filename == file] or [name]
        with owners_language():
            kept = t("A run keeps the code that it started with, so after a fix start a new one.")
        raise FlowError(f"{where[-1]}: {type(error).__name__}: {error}. {kept}") from None
    return returned


@lru_cache(maxsize=32)
def _module(file: str, code: str) -> ModuleType:
    return module_from(code, f"crew_flow_{hash(code):x}", file)
