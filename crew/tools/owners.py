"""The owner's own tools, from the Python files in the home's tools/."""

import importlib
import inspect
import logging
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from crew.agents.kit_folders import is_in_a_workspace
from crew.base.files import fingerprint, read_text
from crew.base.home import home
from crew.base.loading import module_from
from crew.base.watching import following, listing, watch
from crew.text import in_english, t
from crew.tools.base import TOOL_NAME, Tool

log = logging.getLogger(__name__)
LOAD_SECONDS = 5


@dataclass
class _ToolFile:
    seen: object
    tools: dict[str, Tool] = field(default_factory=dict)
    problem: Callable[[], str] | None = None  # Worded when it is read, in its reader's language.


_loaded: dict[Path, _ToolFile] = {}
_loading = threading.Lock()


def _tools_in(module: ModuleType) -> dict[str, Tool]:
    found = (value for value in vars(module).values() if isinstance(value, Tool))
    return {tool.name: tool for tool in found if tool.function.__module__ == module.__name__}


@following
def owners_tools() -> dict[str, Tool]:
    files = reversed(_owners_files().values())
    return dict(sorted({n: tool for file in files for n, tool in file.tools.items()}.items()))


def tool_problems(built_in: Iterable[str]) -> list[str]:
    problems, taken = list[str](), set(built_in)
    for path, tool_file in _owners_files().items():
        problems += [tool_file.problem()] if tool_file.problem else []
        for name in sorted(taken & tool_file.tools.keys()):
            problems.append(
                t(
                    "{path}: there is already a tool called {name}. Rename this one.",
                    path=path,
                    name=name,
                )
            )
        taken |= tool_file.tools.keys()
    return problems


@following
def _owners_files() -> dict[Path, _ToolFile]:
    paths = [watch(p) for p in listing(home.tools) if p.suffix == ".py" and p.name[0] != "_"]
    paths = [path for path in paths if not is_in_a_workspace(path)]
    with _loading:
        for path in paths:
            known, seen = _loaded.setdefault(path, _ToolFile(seen=())), fingerprint(path)
            if known.seen != seen:
                _reload(path, known)
                known.seen = seen
        return {path: _loaded[path] for path in paths}


def _reload(path: Path, known: _ToolFile) -> None:
    """Keeps the last good tools if the file is broken, and does not hang with it."""
    known.problem = lambda: t(
        "{path}: it has been loading for {n} s. Move slow work into a tool.",
        path=path,
        n=LOAD_SECONDS,
    )
    loader = threading.Thread(target=_load, args=(path, known), daemon=True)
    loader.start()
    loader.join(LOAD_SECONDS)
    if known.problem is not None:
        with in_english():
            log.warning("%s", known.problem())


def _offer_libraries() -> None:
    """After Crew's own, so that none of them can take the place of one that Crew needs."""
    folder = home.tools / "lib"
    if folder.is_dir() and not is_in_a_workspace(folder) and str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _load(path: Path, known: _ToolFile) -> None:
    try:
        _offer_libraries()
        tools = _tools_in(module_from(read_text(path), f"crew_owner_tools.{path.stem}", str(path)))
        for name, tool in tools.items():
            if not TOOL_NAME.fullmatch(name):
                raise ValueError(f"name '{name}' with up to 64 ASCII letters, digits and _")
            if tool.source is not None and not re.fullmatch(
                r"[\w.-]{1,200}", tool.source, re.ASCII
            ):
                raise ValueError(f"give {name} a source such as api.example.com, with no spaces")
            if unknown := set(tool.paths) - set(tool.signature.parameter_names):
                raise ValueError(f"{name} has no parameter '{unknown.pop()}' for `paths`")
            worded = inspect.signature(tool.words).parameters if tool.words else ()
            if unknown := set(worded) - set(tool.signature.parameter_names):
                raise ValueError(f"{name} has no parameter '{unknown.pop()}' for `words`")
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        why = f"{type(error).__name__}: {error}"
        known.problem = lambda: t(
            "{path}:{line}: it cannot be loaded. {why}", path=path, line=line, why=why
        )
    else:
        known.tools, known.problem = tools, None
