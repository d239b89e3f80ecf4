"""Thinking and tool calls that a model has left in its text, in any maker's markup."""

import json
import re
from collections.abc import Container
from contextlib import suppress

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_THOUGHT = "think|thinking|thought|seed:think"
_THINKING_STARTS = re.compile(rf"<({_THOUGHT})>|\[THINK\]")
_THINKING_ENDS = re.compile(rf"(</({_THOUGHT})>|\[/THINK\])\s*")
_TOOL_CALL = re.compile(
    r"<[|｜]{0,2}(\w{1,12}[:|｜]{1,2}|start_)?(tool[_▁]?(call|use|code)|function_call)[\w▁]{0,20}[|｜>\s]"
    r"|<function[= ]\w|<invoke name=|\[TOOL_(CALLS?|REQUEST)\]|<\|python_tag\|>|functools\[\{"
    r"|commentary to=functions\.",
    re.IGNORECASE,
)
_UNFINISHED_TAG = re.compile(r"(<[\w|｜▁:]{0,40}|\[[A-Z_]{0,12})\Z")


def without_thinking(text: str) -> str:
    """Where a server's template writes the opening tag, the reply has only the closing one."""
    if _THINKING_STARTS.match(text.lstrip()):
        end = _THINKING_ENDS.search(text)
        return text[end.end() :] if end else ""
    end = _outside_code(_THINKING_ENDS, text)
    is_prose = not end or _THINKING_STARTS.search(_CODE.sub("", text[: end.start()]))
    return text[end.end() :] if end and not is_prose else text


def has_tool_call(text: str, tools: Container[str] = ()) -> bool:
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        bare = json.loads(text) if text.lstrip().startswith("{") else {}  # Llama's way.
        if bare["name"] in tools and {"arguments", "parameters"} & bare.keys():
            return True
    return bool(_outside_code(_TOOL_CALL, text))


def before_tool_call(text: str) -> str:
    """What can be shown of a reply that is still coming."""
    found = _TOOL_CALL.search(text) or _UNFINISHED_TAG.search(text, max(len(text) - 50, 0))
    return text[: found.start()] if found else text


def _outside_code(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return pattern.search(text) and pattern.search(_CODE.sub(lambda m: "." * len(m[0]), text))
