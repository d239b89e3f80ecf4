"""How a command line stands to a pattern such as `git push *`."""

import re
import shlex
from collections.abc import Iterator
from enum import IntEnum
from fnmatch import fnmatchcase
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

LONGEST_PARSED, MOST_NODES = 20_000, 1000
_COMMANDS = {"command", "declaration_command", "unset_command"}
_NO_WORDS = ("variable_assignment", "file_redirect", "herestring_redirect")
_EXPANSIONS = {"simple_expansion", "expansion", "command_substitution", "process_substitution"}
_EXPANSIONS |= {"arithmetic_expansion", "ansi_c_string", "translated_string"}
# All that a line may be made of, for it to do nothing but run the commands that it shows.
_PLAIN = {"program", "list", "pipeline", "redirected_statement", "command", "command_name", "word"}
_PLAIN |= {"number", "string", "string_content", "raw_string", "concatenation", "file_descriptor"}
_WRITES_NO_FILE = re.compile(r"\d?>&\d|[\d&]?> ?/dev/null")
# Where the parser splits words and Bash does not.
_MISREAD = re.compile(r"[^\S \t\n]|\0|\S\\\n|(?<![\w.,-])\\[ \t]|\\\s#|\n\\")
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish", "su"}
_RUN_TEXT = {"eval", "trap", "alias"}
_WRAPPERS = {"sudo", "doas", "env", "command", "builtin", "exec", "time", "timeout", "nice"}
_WRAPPERS |= {"nohup", "setsid", "stdbuf", "xargs", "find", "watch", "flock", "busybox", "coproc"}


class Fit(IntEnum):
    NO = 0
    PARTLY = 1  # Or it cannot be told. Enough for a hook to object, but not for it to allow.
    WHOLLY = 2


def fit_of_command(pattern: str, line: str) -> Fit:
    if line.strip() == pattern:
        return Fit.WHOLLY
    if len(line) > LONGEST_PARSED or _MISREAD.search(line):
        return Fit.PARTLY
    nodes = list(islice(_nodes_in(line), MOST_NODES))
    if len(nodes) == MOST_NODES or any(map(_hides_something, nodes)):
        return Fit.PARTLY
    commands = [node for node in nodes if node.type in _COMMANDS]
    if commands and all(map(_is_plain, nodes)) and all(_is(pattern, each) for each in commands):
        return Fit.WHOLLY
    names_arguments = " " in _spaced(pattern).removesuffix(" *")
    may_fit = (
        _matches(pattern, line.strip())
        or (names_arguments and any(node.type in _EXPANSIONS for node in nodes))
        or any(_is(pattern, each) or _may_run(pattern, _words_of(each)) for each in commands)
    )
    return Fit.PARTLY if may_fit else Fit.NO


def _nodes_in(line: str) -> Iterator["Node"]:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    left = [Parser(Language(tree_sitter_bash.language())).parse(line.encode()).root_node]
    while left:
        yield (node := left.pop())
        left += node.named_children


def _hides_something(node: "Node") -> bool:
    """Whether there may be words or commands in it that the parser has not picked out."""
    if node.type == "heredoc_redirect":
        is_quoted = re.match(r"""\d*<<-?\s*['"\\]""", _text(node))
        return not is_quoted and bool(re.search(r"`|\$\(", _text(node)))
    if node.type == "file_redirect":
        return len(node.children_by_field_name("destination")) > 1
    if node.type in ("expansion", "command_substitution") and "`" in _text(node)[1:-1]:
        return not _text(node).startswith("$(")
    return node.has_error


def _is_plain(node: "Node") -> bool:
    if node.type == "file_redirect":
        return bool(_WRITES_NO_FILE.fullmatch(_text(node)))
    return node.type in _PLAIN


def _is(pattern: str, command: "Node") -> bool:
    return _matches(pattern, " ".join(_parts_of(command)))


def _may_run(pattern: str, words: list[str]) -> bool:
    is_wrapped = bool(words) and words[0].rpartition("/")[2] in _WRAPPERS
    for start in range(len(words) if is_wrapped else len(words[:1])):
        name, arguments = words[start].rpartition("/")[2], words[start + 1 :]
        runs_a_file = bool(arguments) and not arguments[0].startswith(("-", "/dev/"))
        if (
            re.search(r"[$`]" if start else r"[$`*?[{]", words[start])
            or name in _RUN_TEXT
            or (name in _SHELLS and not runs_a_file)
            or any(_matches(pattern, " ".join([n, *arguments])) for n in (name, words[start]))
        ):
            return True
    return False


def _parts_of(command: "Node") -> list[str]:
    skipped = _NO_WORDS if command.type == "command" else ()
    return [_text(part) for part in command.children if part.type not in skipped]


def _words_of(command: "Node") -> list[str]:
    try:
        return shlex.split(" ".join(_parts_of(command)))
    except ValueError:  # Quotes within a substitution.
        return _parts_of(command)


def _matches(pattern: str, text: str) -> bool:
    """Only `*` is special, and a last ` *` or `:*` may stand for nothing."""
    globs = (_spaced(pattern), _spaced(pattern).removesuffix(" *"))
    return any(fnmatchcase(text, re.sub(r"[?[]", r"[\g<0>]", glob)) for glob in globs)


def _spaced(pattern: str) -> str:
    return re.sub(r":\*$", " *", pattern)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
