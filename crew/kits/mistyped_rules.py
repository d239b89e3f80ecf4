"""Patterns in a notation that rules lack. Taken literally, they would guard nothing."""

import re

_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_ONE_COMMAND = "write one command, such as Bash(git push *), and a hook for each other"
_ONE_PATH = "write one path, such as Edit(src/**), and a hook for each other"
_NO_REGEX = "it is no regular expression, and only * is special. Write one such as Bash(git push *)"
_IN_COMMANDS = {
    r"\*\s*,|^[\w :]*,|(?<!-\w), \w|\{[^}]*,.*\}|\* (?i:or) \w": _ONE_COMMAND,
    r"^[\^!]|^\.[*+]|\w\.\+|[\w*]\$$|\\[sbdw]|^/.*/$": _NO_REGEX,
    r"^\w+:(?!\*$)|^(?:command|cmd) ?=|\w: \*$|^\$ ": (
        "write the command alone, such as Bash(git push *)"
    ),
}
_IN_PATHS = {
    r"^!|[|\\]|\{.*,|[,;] |(?:[*/]|\.\w+|^\w+(?=,\w+$))[,;]|[,;][*.]": _ONE_PATH,
    r"(?:\*\.\w+|/\*+|^\.\w+) (?:\S*\*|\.|(?i:or) )": _ONE_PATH,
    rf"^[{_QUOTES}]|^\w+:|^(?:file_)?path ?=|:\*$": "write the path alone, such as Edit(*.ts)",
    r"\$\{|\$[A-Z_]{2}": (
        "no variable is filled in. Write a path from the workspace, such as Edit(src/**), "
        "or start it with ~/ or //"
    ),
    r"^\^|\$$": "it is no regular expression. Write it as in .gitignore, such as Edit(src/**)",
}
# A bar before one of these is a pipe. Before any other program, it is likely to mean "or".
_INTERPRETERS = {"sh", "bash", "dash", "zsh", "fish", "python", "node", "perl", "ruby", "sudo"}
_FILTERS = {"grep", "rg", "sed", "awk", "head", "tail", "tee", "xargs", "sort", "uniq", "wc", "cut"}
_FILTERS |= {"tr", "jq", "cat", "less", "base64", "tar", "gzip", "curl", "nc", "ssh", "true"}
# For these, `.*` is a usual way to name files.
_TAKES_FILES = re.compile(
    r"(?:sudo )?(?:cat|ls|rm|cp|mv|head|tail|less|touch|chmod|chown|source|git (?:add|rm|diff)) "
)


def fault_in_command(pattern: str) -> str | None:
    if re.match(rf"[{_QUOTES}](?:[^/$]*[{_QUOTES}]|.*\*[{_QUOTES}]$)", pattern):
        return "write it without quotes, such as Bash(git push *)"
    bare = re.sub(r"""'[^']*'|"[^"]*\"""", "''", pattern)
    if _has_alternatives(bare):
        return f'a bar does not mean "or": {_ONE_COMMAND}. For a pipe, write Bash(* | name *)'
    return _NO_REGEX if _has_dot_star(bare) else _fault(_IN_COMMANDS, bare)


def fault_in_path(pattern: str) -> str | None:
    return _fault(_IN_PATHS, pattern)


def _fault(advice_by_sign: dict[str, str], pattern: str) -> str | None:
    return next((say for sign, say in advice_by_sign.items() if re.search(sign, pattern)), None)


def _has_alternatives(pattern: str) -> bool:
    first = re.match(r"[a-z]*", pattern)
    readers = set() if first and first[0] in _INTERPRETERS else _INTERPRETERS
    for bar in re.finditer(r"\|( ?)[* ]*(?:\S*/)?(base64|[a-zA-Z]+)", pattern):
        is_pipe = bar[2] in readers or (bar[1] and bar[2] in _FILTERS)
        if not is_pipe and pattern[: bar.start()].strip("* |"):
            return True
    return False


def _has_dot_star(pattern: str) -> bool:
    """After a plain word, where it is no part of a name such as `.env.*` or `mkfs.*`."""
    found = re.finditer(r"(?:^| )(?!mkfs|fsck)([a-zA-Z-]*)\.\*", pattern)
    return any(each[1].startswith("-") or not _TAKES_FILES.match(pattern) for each in found)
