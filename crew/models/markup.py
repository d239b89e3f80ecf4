"""Thinking and tool calls that a model has left in its text, in any maker's markup."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_THOUGHT = "think|thinking|thought|seed:think"
_THINKING_STARTS = re.compile(rf"<({_THOUGHT})>|\[THINK\]")
_THINKING_ENDS = re.compile(rf"(</({_THOUGHT})>|\[/THINK\])\s*")
_TOOL_CALL = re.compile(
    r"<[|｜]{0,2}(\w{1,12}[:|｜]{1,2}|start_)?(tool[_▁]?(call|use|code)|function_call)[\w▁]{0,20}[|｜>\s]"
    r"|<function(=| name=)|<invoke name=|\[TOOL_(CALLS?|REQUEST)\]|<\|python_tag\|>|functools\[\{"
    r"|commentary to=functions\.|<\|START_ACTION\|>",
    re.IGNORECASE,
)
_GEMMAS_CALL = re.compile(r"```tool_(code|call)\s[^`]*")
_UNFINISHED_TAG = re.compile(r"(<[\w|｜▁:]{0,40}|\[[A-Z_]{0,12})\Z")


def without_thinking(text: str) -> str:
    """Where a server's template writes the opening tag, the reply has only the closing one."""
    if _THINKING_STARTS.match(text.lstrip()):
        end = _THINKING_ENDS.search(text)
        return text[end.end() :] if end else ""
    end = _THINKING_ENDS.search(text)
    if end is None:
        return text
    before = text[: end.start()]
    is_fenced = before.count("```") % 2 and not text.count("```") % 2
    is_prose = is_fenced or before.endswith(("`", '"', "'")) or _THINKING_STARTS.search(before)
    return text if is_prose else text[end.end() :]


def has_tool_call(text: str, tools: Collection[str] = ()) -> bool:
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        bare = json.loads(text) if text.lstrip().startswith(("{", "[{")) else {}  # Llama's way.
        bare = bare[0] if isinstance(bare, list) else bare
        if bare["name"] in tools and {"arguments", "parameters"} & bare.keys():
            return True
    if (fenced := _GEMMAS_CALL.search(text)) and any(f"{name}(" in fenced[0] for name in tools):
        return True
    return bool(_TOOL_CALL.search(text) and _TOOL_CALL.search(_CODE.sub("", text)))


def before_tool_call(text: str) -> str:
    """What can be shown of a reply that is still coming."""
    found = _TOOL_CALL.search(text) or _UNFINISHED_TAG.search(text, max(len(text) - 50, 0))
    return text[: found.start()] if found else text
