"""Running the owner's Python as a module. On sys.path, their `tasks.py` would shadow ours."""

import sys
from importlib.abc import InspectLoader
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import ModuleType


class _Given(InspectLoader):
    """Tracebacks ask a module's loader for its source, which for a parked flow is in no file."""

    def __init__(self, code: str) -> None:
        self._code = code

    def get_source(self, fullname: str) -> str:
        return self._code


def module_from(code: str, name: str, file: str) -> ModuleType:
    module = sys.modules[name] = module_from_spec(ModuleSpec(name, _Given(code)))
    module.__file__ = file
    exec(compile(code, file, "exec"), vars(module))
    return module
