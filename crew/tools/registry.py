"""Which tools exist, and which of them an agent holds."""

import logging
import sys
import threading
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from crew.agents import Agent
from crew.errors import suggest
from crew.files import fingerprint, read_text
from crew.home import home
from crew.tools import files, flows, jobs, memory, outputs, people, shell
from crew.tools.base import TOOL_NAME, Tool, ToolError

log = logging.getLogger(__name__)
LOAD_SECONDS = 5
_FOR_DELEGATING = ("delegate", "job_list", "job_steer", "job_cancel")


def _tools_in(module: ModuleType) -> dict[str, Tool]:
    found = (value for value in vars(module).values() if isinstance(value, Tool))
    return {tool.name: tool for tool in found if tool.function.__module__ == module.__name__}


BUILT_IN = {
    name: tool
    for module in (files, shell, people, memory, jobs, flows, outputs)
    for name, tool in _tools_in(module).items()
}


@dataclass
class _ToolFile:
    seen: object
    tools: dict[str, Tool] = field(default_factory=dict)
    problem: str | None = None


_loaded: dict[Path, _ToolFile] = {}
_loading = threading.Lock()


def all_tools() -> dict[str, Tool]:
    tools = dict(BUILT_IN)
    for tool_file in _owners_files().values():
        tools |= {name: tool for name, tool in tool_file.tools.items() if name not in tools}
    return tools


def tool_problems() -> list[str]:
    problems, taken = [], set(BUILT_IN)
    for path, tool_file in _owners_files().items():
        problems += [tool_file.problem] if tool_file.problem else []
        for name in sorted(taken & tool_file.tools.keys()):
            problems.append(f"{path}: there is already a tool called {name}. Rename this one.")
        taken |= tool_file.tools.keys()
    return problems


def held_tools(agent: Agent) -> dict[str, Tool]:
    tools = all_tools()
    if (allowed := agent.settings.tools) is not None:
        # Any result can be cut, so whoever holds a tool may read the rest.
        held = [*allowed, "tool_output_read"] if allowed else []
        tools = {name: tool for name, tool in tools.items() if name in held}
    if not agent.delegates:
        tools = {name: tool for name, tool in tools.items() if name not in _FOR_DELEGATING}
    return tools


def held_tool(agent: Agent, name: str) -> Tool:
    tools = held_tools(agent)
    if name in tools:
        return tools[name]
    if name in all_tools():
        raise ToolError(f"The tool '{name}' is not one that {agent.id} holds.")
    raise ToolError(f"Unknown tool '{name}'. {suggest(name, tools)}")


def _owners_files() -> dict[Path, _ToolFile]:
    paths = sorted(home.tools.glob("[!._]*.py"))
    with _loading:
        for path in paths:
            known, seen = _loaded.setdefault(path, _ToolFile(seen=())), fingerprint(path)
            if known.seen != seen:
                _reload(path, known)
                known.seen = seen
        return {path: _loaded[path] for path in paths}


def _reload(path: Path, known: _ToolFile) -> None:
    """Keeps the last good tools if the file is broken, and does not hang with it."""
    known.problem = f"{path}: it has been loading for {LOAD_SECONDS} s. Move slow work into a tool."
    loader = threading.Thread(target=_load, args=(path, known), daemon=True)
    loader.start()
    loader.join(LOAD_SECONDS)
    if known.problem:
        log.warning("%s", known.problem)


def _load(path: Path, known: _ToolFile) -> None:
    """Runs a file by its path: on sys.path, an owner's `tasks.py` would shadow our package."""
    module = ModuleType(f"crew_owner_tools.{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(read_text(path), path, "exec"), vars(module))
        tools = _tools_in(module)
        for name, tool in tools.items():
            if not TOOL_NAME.fullmatch(name):
                raise ValueError(f"name '{name}' with up to 64 ASCII letters, digits and _")
            if unknown := set(tool.paths) - set(tool.signature.parameter_names):
                raise ValueError(f"{name} has no parameter '{unknown.pop()}' for `paths`")
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        known.problem = f"{path}:{line}: it cannot be loaded. {type(error).__name__}: {error}"
    else:
        known.tools, known.problem = tools, None
