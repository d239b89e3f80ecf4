"""The libraries of the office extra. Each is imported on first use."""

from importlib.util import find_spec

from crew.base.errors import ToolError
from crew.base.extras import missing_extra


def require_office(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise ToolError(missing_extra("office"))
