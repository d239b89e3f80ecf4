"""Finding flows: the owner's in the home, and the built-in ones. The owner's come first."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from crew.base.errors import ConfigError, NotFound, suggest
from crew.base.files import read_text
from crew.base.home import home
from crew.config.reader import Document
from crew.flows.definition import Definition
from crew.flows.soundness import faults_in
from crew.text import t

BUILT_IN = Path(__file__).parents[2] / "workflows" / "flows" / "built_in"


@dataclass(frozen=True)
class FlowFile:
    name: str
    path: Path
    definition: Definition
    code: str  # The Python file of the same name, which holds its functions.


def flow_paths(built_in: bool = True) -> dict[str, Path]:
    folders = [BUILT_IN, home.flows] if built_in else [home.flows]
    found = (path for folder in folders for path in sorted(folder.glob("[!.]*")))
    return {path.stem: path for path in found if path.suffix.lower() in (".yaml", ".yml")}


def load(name: str) -> FlowFile:
    if (path := flow_paths().get(name)) is None:
        raise NotFound(
            t(
                "There is no flow '{name}'. {hint}",
                name=name[:70],
                hint=suggest(name[:70], flow_paths()),
            )
        )
    code_path = code_path_of(path)
    return checked(path, read_text(path), code_path, read_text(code_path))


def code_path_of(path: Path) -> Path:
    same = path.with_suffix(".py")
    importable = same.with_name(same.name.replace("-", "_"))
    return importable if importable.exists() and not same.exists() else same


def listing(built_in: bool = True) -> dict[str, FlowFile | str]:
    """Each flow, or what is wrong with it."""
    found: dict[str, FlowFile | str] = {}
    for name in flow_paths(built_in):
        try:
            found[name] = load(name)
        except ConfigError as error:
            found[name] = str(error)
    return found


@lru_cache(maxsize=64)
def checked(path: Path, text: str, code_path: Path, code: str) -> FlowFile:
    document = Document(path, text)
    definition = document.check(Definition)
    try:
        module = ast.parse(code)
    except SyntaxError as error:
        raise ConfigError(f"{code_path}:{error.lineno or 1}: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ConfigError(
            t("{code_path} cannot be read as Python: {error}.", code_path=code_path, error=error)
        ) from None
    if faults := faults_in(definition, module, code_path.name):
        raise ConfigError("\n".join(document.fault(at, advice) for at, advice in faults))
    return FlowFile(path.stem, path, definition, code)
