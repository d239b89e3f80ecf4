"""A hook's `if`: one rule in the form of Claude Code's permissions, such as `Bash(git *)`."""

import os
import re
import unicodedata
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

from crew.agents.claude_names import claude_names, crew_names, in_claudes_case
from crew.config.mcp_names import as_pattern
from crew.kits.mistyped_rules import fault_in_command, fault_in_path
from crew.kits.shell_rules import Fit, fit_of_command
from crew.text import t

SEARCH = "workspace_search"
_RULE = re.compile(r"([\w*.-]+)(?:\((.*)\))?", re.DOTALL | re.ASCII)
_JOINED = re.compile(r"\)\s*(?:[|&,]+|or|and)?\s*\w+\(")
_READERS = ("workspace_read", "pdf_read", "image_read", "workspace_list", "canvas_import", SEARCH)
_WRITERS = ("workspace_write", "canvas_export", "document_write")
# The argument that the part in brackets is about.
_SUBJECTS = dict.fromkeys((*_READERS, *_WRITERS, "workspace_edit"), "path")
_SUBJECTS |= {"shell_run": "command", "fetch_url": "url", "delegate": "agent", "skill_read": "name"}
# Claude Code's rules for Edit and Read also cover the tools that do the like.
_ALSO_COVERS = {"Edit": _WRITERS, "Read": _READERS}
_NOT_IN_CREW = ("PowerShell", "NotebookEdit", "Monitor", "LSP")


@dataclass(frozen=True)
class Condition:
    name: str = "*"
    pattern: str = "*"

    @classmethod
    def parse(cls, written: object) -> "Condition":
        rule = _RULE.fullmatch(written.strip()) if isinstance(written, str) else None
        if not rule or _JOINED.search(rule[0]):
            raise ValueError(
                t("write one rule, such as Bash(git *), and a hook for each other rule")
            )
        name, pattern = in_claudes_case(rule[1]), (rule[2] or "").strip() or "*"
        if "." in name and "*" in name:
            raise ValueError(t("it is no regular expression. Write a name such as mcp__github__*"))
        if pattern == "*" or name in _NOT_IN_CREW:
            return cls(name, pattern)
        subject = _SUBJECTS.get(crew_names(name)[0])
        if subject is None:
            raise ValueError(
                t(
                    "only Bash, Read, Edit, Write, Glob, Grep, WebFetch, Agent and Skill take a "
                    "pattern. Check the spelling of {name}, or remove the brackets",
                    name=name,
                )
            )
        if subject == "command":  # Also mends no-break spaces, as pasted from a web page.
            pattern = " ".join(pattern.split())
        find_fault = {"command": fault_in_command, "path": fault_in_path}.get(subject)
        if find_fault and (fault := find_fault(pattern)):
            raise ValueError(fault)
        if subject == "url" and not re.fullmatch(r"domain:\s*[\w*.-]+", pattern):
            raise ValueError(t("write it as WebFetch(domain:example.com)"))
        if subject in ("agent", "name") and not re.fullmatch(r"[\w*.-]+(?:[ :]\*)?", pattern):
            raise ValueError(t("write one name, such as {name}(reviewer)", name=name))
        return cls(name, pattern)

    @property
    def names_no_known_tool(self) -> bool:
        """It may still be one of Crew's own, or the owner's."""
        is_open = "*" in self.name or self.name in _NOT_IN_CREW
        return not is_open and crew_names(self.name) == [self.name]

    def is_about(self, tool: str) -> bool:
        return self._names(tool) or tool in _ALSO_COVERS.get(self.name, ())

    def fit(self, tool: str, arguments: dict[str, Any], workspace: Path) -> Fit:
        if not self.is_about(tool):
            return Fit.NO
        most = Fit.WHOLLY if self._names(tool) else Fit.PARTLY
        if self.pattern == "*":
            return most
        value = str(arguments.get(subject := _SUBJECTS[tool]) or "")
        if subject == "command":
            return fit_of_command(self.pattern, value)
        if subject == "path":
            return min(most, _fit_of_path(self.pattern, value, workspace, is_deep=tool == SEARCH))
        if subject == "url":
            return _fit_of_url(self.pattern.removeprefix("domain:").strip(), value)
        wanted = re.sub(r"[ :]\*$", "", self.pattern)
        return Fit.WHOLLY if fnmatchcase(value.lower(), wanted.lower()) else Fit.NO

    def _names(self, tool: str) -> bool:
        if self.name in claude_names(tool) and tool != SEARCH:
            return True
        return any(fnmatchcase(tool, as_pattern(name)) for name in crew_names(self.name))


def absolute(path: str, workspace: Path) -> str:
    """As it is spelled, with no link followed."""
    return os.path.normpath(workspace / os.path.expanduser(path))  # noqa: PTH111


def _fit_of_path(pattern: str, path: str, workspace: Path, is_deep: bool) -> Fit:
    """As in .gitignore, from the workspace; `//` starts at the root and `~/` at the user's home."""
    target = absolute(path, workspace)
    if pattern.startswith(("//", "~/")):
        whole = absolute(pattern.removeprefix("/"), workspace)
    else:
        anywhere = "" if "/" in pattern.rstrip("/") else "**/"
        root = re.sub(r"[*?[]", r"[\g<0>]", str(workspace))
        whole = absolute(anywhere + pattern.lstrip("/"), Path(root))
    if _globs(whole + "/**" * pattern.endswith("/"), target):
        return Fit.WHOLLY
    # In a folder that matches, by a name that some disks take for the same, or meant as absolute.
    or_below = is_deep and not os.path.isfile(target)  # noqa: PTH113
    globs = (_caseless(f"{each}/**") for each in (whole, pattern))
    near = (_globs(each, _caseless(target), or_below) for each in globs)
    return Fit.PARTLY if any(near) else Fit.NO


def _globs(pattern: str, path: str, or_below: bool = False) -> bool:
    names, reached = PurePath(path).parts, {0}
    for part in PurePath(pattern).parts:
        if or_below and len(names) in reached:
            return True
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
    return len(names) in reached


def _caseless(path: str) -> str:
    return unicodedata.normalize("NFC", path.casefold())


def _fit_of_url(domain: str, url: str) -> Fit:
    try:
        host = (urlsplit(url.strip()).hostname or "").rstrip(".")
    except ValueError:
        host = ""
    if not re.fullmatch(r"[a-z0-9.:_-]+", host) or "\\" in url:
        return Fit.PARTLY
    return Fit.WHOLLY if fnmatchcase(host, domain.lower()) else Fit.NO
