"""What .gitignore files leave out, and walking a folder without it."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from crew.base.errors import ToolError
from crew.base.files import open_unlinked

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

BROUGHT_FILES = ".mcp-files"  # What tools' results bring, such as screenshots.
# Programs make these for themselves, and few folders outside git have a .gitignore to say so.
CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", BROUGHT_FILES})
ALWAYS_IGNORED = CACHES | {".git", ".venv", "node_modules"}
LARGEST_IGNORE_FILE = 1_000_000
MOST_WILDCARDS = 8  # Each one multiplies the time that a near miss takes.
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


@dataclass(frozen=True)
class Rules:
    """Those that hold in one folder. Paths are from the top of the walk."""

    files: tuple[tuple[str, bytes], ...] = ()  # Each one's folder and text, the outermost first.
    mark: int = 0  # It changes when they do.

    def inside(self, folder: str, prefix: str) -> "Rules":
        """With those of a folder added. `prefix` is its path, with a closing slash."""
        if not (text := _read(f"{folder}/.git/info/exclude") + _read(f"{folder}/.gitignore")):
            return self
        mark = zlib.crc32(os.fsencode(prefix) + text, self.mark)
        return Rules((*self.files, (prefix, text)), mark)

    def ignores(self, path: str, is_folder: bool) -> bool:
        for prefix, text in reversed(self.files):
            verdict = _spec(text).check_file(path.removeprefix(prefix) + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False


def entries_of(root: Path, folder: Path) -> list[Path]:
    rules, prefix = _rules_for(root, folder), _prefix(root, folder)
    return [
        each
        for each in sorted(folder.iterdir())
        if not rules.ignores(prefix + each.name, each.is_dir())
    ]


def files_under(root: Path, start: Path) -> Iterator[str]:
    """In order, by their paths from `root`. Links are listed, and not followed."""
    if start.is_dir():
        yield from _files(str(start), _prefix(root, start), _rules_for(root, start))
    else:
        yield str(start.relative_to(root))


def glob_matcher(pattern: str) -> Callable[[str], bool]:
    """As in .gitignore, so one with no slash fits at any depth. It also takes {a,b}."""
    if len(pattern) > 500 or len(re.findall(r"\*+|\{", pattern)) > MOST_WILDCARDS:
        raise ToolError(f"Give a glob of up to 500 characters and {MOST_WILDCARDS} wildcards.")
    patterns = [pattern.strip().removeprefix("./")]
    while len(patterns) < 100 and (braces := _BRACES.search(patterns[0])):
        first = patterns.pop(0)
        patterns += [first.replace(braces[0], each, 1) for each in braces[1].split(",")]
    literal = (f"\\{each}" if each.startswith(("#", "!")) else each for each in patterns)
    return _spec(os.fsencode("\n".join(literal))).match_file


def _files(folder: str, prefix: str, rules: Rules) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as scan:
        entries = sorted((each.is_dir(follow_symlinks=False), each.name) for each in scan)
        for is_folder, name in entries:
            if name in ALWAYS_IGNORED or rules.ignores(path := prefix + name, is_folder):
                continue
            if is_folder:
                inner = f"{folder}/{name}"
                yield from _files(inner, f"{path}/", rules.inside(inner, f"{path}/"))
            else:
                yield path


def _rules_for(root: Path, folder: Path) -> Rules:
    """Whoever names an ignored folder wants to see into it."""
    rules, here = Rules().inside(str(root), ""), root
    for name in folder.relative_to(root).parts:
        prefix = _prefix(root, here := here / name)
        if rules.ignores(prefix[:-1], is_folder=True):
            return Rules()
        rules = rules.inside(str(here), prefix)
    return rules


def _prefix(root: Path, folder: Path) -> str:
    return "" if folder == root else f"{folder.relative_to(root)}/"


def _read(path: str) -> bytes:
    """Like git, it follows no link. Nor does it wait at a pipe."""
    try:
        with open_unlinked(path) as file:
            return (file.read(LARGEST_IGNORE_FILE) or b"").removeprefix(b"\xef\xbb\xbf") + b"\n"
    except OSError:
        return b""


@lru_cache(maxsize=64)
def _spec(text: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def is_sound(line: str) -> bool:  # Git passes over any other.
        with suppress(ValueError, re.error):
            return GitIgnoreSpec.from_lines([line]) is not None
        return False

    return GitIgnoreSpec.from_lines(filter(is_sound, map(os.fsdecode, text.splitlines())))
