"""The owner's saved scripts, and what is wrong with one before it runs."""

import ast
import builtins
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from crew.agents.kit_folders import is_in_a_workspace
from crew.base.errors import BadInput, ConfigError, NotFound, suggest
from crew.base.files import read_text
from crew.base.home import home
from crew.base.watching import listing
from crew.config.mcp_names import PREFIX
from crew.scripts.waits import FUNCTIONS
from crew.text import excerpt, t

NAME = re.compile(r"\w[\w-]{0,63}")
LONGEST = 100_000
_MODULES = (
    "asyncio base64 bisect collections copy csv dataclasses datetime decimal functools hashlib "
    "itertools json math os pathlib random re statistics sys time typing unicodedata"
)
_GIVEN = {"tools", "later", "llm", "store", "load", "quote", "inputs", "event", *FUNCTIONS}
_GIVEN |= set(dir(builtins)) - {"input", "open", "exit", "quit"}
_LACKING = {ast.Yield: "yield", ast.YieldFrom: "yield", ast.Delete: "del"}


@dataclass(frozen=True)
class Script:
    name: str
    source: str

    @property
    def description(self) -> str:
        """Its opening docstring or comment."""
        said = re.match(r"""\s*(?:#(?!!)|"{3}|'{3})\s*(.*)""", self.source)
        return excerpt(said[1].rstrip("\"' "), 200) if said else ""


def paths() -> dict[str, Path]:
    found = (path for path in listing(home.scripts) if path.suffix.lower() == ".py")
    return {p.stem: p for p in found if p.name[0] != "." and not is_in_a_workspace(p)}


def path_for(name: str) -> Path:
    if not NAME.fullmatch(name):
        raise BadInput(t("Name a script with up to 64 letters, digits, - and _."))
    return paths().get(name) or home.scripts / f"{name}.py"


def load(name: str) -> Script:
    """One that cannot even begin is refused."""
    name, known = name.removesuffix(".py"), paths()
    if name not in known:
        words = t("There is no script “{name}” in {folder}.", name=name[:70], folder=home.scripts)
        raise NotFound(f"{words} {suggest(name[:70], known)}")
    source = read_text(path_for(name)).replace("\r\n", "\n").replace("\r", "\n")
    if fault := next(faults_in(source), None):
        raise ConfigError(f"{known[name]}:{fault}")
    return Script(name, source)


def faults_in(source: str, tools: Collection[str] | None = None) -> Iterator[str]:
    """Each starts with its line. Given the tools that exist, it also names the unknown ones."""
    if len(source) > LONGEST:
        yield t("1: a script holds at most {n} characters.", n=f"{LONGEST:,}")
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        yield t(
            "{line}: it is not valid Python: {why}.",
            line=getattr(error, "lineno", 0) or 1,
            why=error.args[0],
        )
        return
    found = [(getattr(node, "lineno", 0), _fault_of(node, tools)) for node in nodes]
    found += _unknown_names(nodes, tools) if tools is not None else []
    yield from (f"{line}: {fault}" for line, fault in sorted(each for each in found if each[1]))


def _unknown_names(nodes: list[ast.AST], tools: Collection[str]) -> Iterator[tuple[int, str]]:
    """Those that nothing in the script defines, in any scope."""
    used = [node for node in nodes if isinstance(node, ast.Name)]
    known = {node.id for node in used if not isinstance(node.ctx, ast.Load)} | _GIVEN
    for node in nodes:
        named = (getattr(node, field, None) for field in ("name", "asname", "arg", "rest"))
        known |= {each.partition(".")[0] for each in named if isinstance(each, str)}
    for node in (each for each in used if each.id not in known and "*" not in known):
        near = get_close_matches(node.id, known, 1)
        hint = " " + t("Did you mean {near}?", near=near[0]) if near else ""
        hint = (
            " " + t("Write tools.{name}(name=value).", name=node.id) if node.id in tools else hint
        )
        yield node.lineno, t("{name} is not defined.{hint}", name=node.id, hint=hint)


def _fault_of(node: ast.AST, tools: Collection[str] | None) -> str:
    match node:
        case ast.Attribute(ast.Name("tools" | "later"), name) if tools is not None:
            near = [n for n in tools if n == f"workspace_{name.removeprefix('file_')}"] or tools
            is_known = name.startswith(PREFIX) or name in {n.replace("-", "_") for n in tools}
            return (
                ""
                if is_known
                else t(
                    "there is no tool {name}. {hint}",
                    name=name,
                    hint=excerpt(suggest(name, near), 200),
                )
            )
        case ast.Import([ast.alias(module), *_]) | ast.ImportFrom(str(module)) if tools is not None:
            is_known = module.partition(".")[0] in _MODULES.split()
            return (
                ""
                if is_known
                else t(
                    "a script cannot import {module}. It has: {modules}.",
                    module=module,
                    modules=_MODULES,
                )
            )
    return t("a script cannot use {word}.", word=word) if (word := _LACKING.get(type(node))) else ""
