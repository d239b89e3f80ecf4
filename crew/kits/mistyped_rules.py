"""Patterns in a notation that rules lack. Taken literally, they would guard nothing."""

import re

from crew.text import t

_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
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
        return t("write it without quotes, such as Bash(git push *)")
    bare = re.sub(r"""'[^']*'|"[^"]*\"""", "''", pattern)
    if _has_alternatives(bare):
        return t(
            'a bar does not mean "or": {one_command}. For a pipe, write Bash(* | name *)',
            one_command=_one_command(),
        )
    return _no_regex() if _has_dot_star(bare) else _fault(_in_commands(), bare)


def fault_in_path(pattern: str) -> str | None:
    return _fault(_in_paths(), pattern)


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


def _one_command() -> str:
    return t("write one command, such as Bash(git push *), and a hook for each other")


def _no_regex() -> str:
    return t(
        "it is no regular expression, and only * is special. Write one such as Bash(git push *)"
    )


def _in_commands() -> dict[str, str]:
    return {
        r"\*\s*,|^[\w :]*,|(?<!-\w), \w|\{[^}]*,.*\}|\* (?i:or) \w": _one_command(),
        r"^[\^!]|^\.[*+]|\w\.\+|[\w*]\$$|\\[sbdw]|^/.*/$": _no_regex(),
        r"^\w+:(?!\*$)|^(?:command|cmd) ?=|\w: \*$|^\$ ": (
            t("write the command alone, such as Bash(git push *)")
        ),
    }


def _in_paths() -> dict[str, str]:
    one_path = t("write one path, such as Edit(src/**), and a hook for each other")
    return {
        r"^!|[|\\]|\{.*,|[,;] |(?:[*/]|\.\w+|^\w+(?=,\w+$))[,;]|[,;][*.]": one_path,
        r"(?:\*\.\w+|/\*+|^\.\w+) (?:\S*\*|\.|(?i:or) )": one_path,
        rf"^[{_QUOTES}]|^\w+:|^(?:file_)?path ?=|:\*$": t(
            "write the path alone, such as Edit(*.ts)"
        ),
        r"\$\{|\$[A-Z_]{2}": (
            t(
                "no variable is filled in. Write a path from the workspace, such as Edit(src/**), "
                "or start it with ~/ or //"
            )
        ),
        r"^\^|\$$": t(
            "it is no regular expression. Write it as in .gitignore, such as Edit(src/**)"
        ),
    }
