"""What an agent is and can do. The names exported here are for the owner's own tools."""

from crew.base.errors import ToolError
from crew.tools.base import tool
from crew.tools.context import ToolContext

__all__ = ["ToolContext", "ToolError", "tool"]
