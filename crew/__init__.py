"""What an agent is and can do. The names exported here are for the owner's own tools."""

from crew.tools.base import ToolContext, ToolError, tool

__all__ = ["ToolContext", "ToolError", "tool"]
