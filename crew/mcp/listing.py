"""A server's list of tools, made fit for the SDK, which refuses all of it for one bad entry."""

from typing import Any

from mcp.types import methods
from pydantic import ValidationError

from crew.base.files import storable
from crew.text import excerpt

STRICTEST_REVISION = "2025-11-25"


def sifted(listed: list[Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """The tools that can be used, and the names of the rest."""
    usable, left_out = [], []
    for entry in listed:
        if tool := _usable(entry):
            usable.append(tool)
        else:
            name = entry.get("name") if isinstance(entry, dict) else None
            left_out.append(excerpt(storable(str(name or "?")), 80))
    return usable, left_out


def _usable(entry: Any) -> dict[str, Any] | None:
    """It keeps only what Crew reads, so a fault in any other field costs nothing."""
    if not (isinstance(entry, dict) and entry.get("name")):
        return None
    schema = entry.get("inputSchema") or {}  # Some leave it out of a tool with no arguments.
    if not (isinstance(schema, dict) and schema.get("type") in ("object", None)):
        return None
    schema = {key: value for key, value in schema.items() if value is not None}
    tool = {"name": entry["name"], "inputSchema": schema | {"type": "object"}}
    if not _is_valid(tool):
        return None
    for key in ("description", "annotations"):
        if entry.get(key) and _is_valid(fuller := tool | {key: entry[key]}):
            tool = fuller
    return tool


def _is_valid(tool: dict[str, Any]) -> bool:
    try:
        methods.validate_server_result("tools/list", STRICTEST_REVISION, {"tools": [tool]})
    except ValidationError:
        return False
    return True
