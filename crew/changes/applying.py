"""Carrying out a plan. It is safe to cut at any moment, and to begin again."""

import os
import stat
import zlib
from collections.abc import Callable
from pathlib import Path

from crew.base.files import MOST_SYNCED_APART, make_folder, sync_all
from crew.changes import store
from crew.changes.entries import Change, Entry, Kind
from crew.changes.scanning import Disk
from crew.text import t


def apply(root: Path, moves: list[Change]) -> dict[str, str]:
    """Returns the paths that it had to leave, each with the system's reason if there is one."""
    make_folder(root)
    present, left = Disk(root).entries_at(move.path for move in moves), dict[str, str]()
    due = []
    for move in sorted(moves):
        if _is_on_its_way(present[move.path], move):
            due.append(move._replace(before=present[move.path]))
        else:
            left[move.path] = ""
    is_few = len(due) <= MOST_SYNCED_APART

    def each(order: list[Change], act: Callable[[Path, Change], None]) -> None:
        for move in (move for move in order if move.path not in left):
            try:
                act(root / move.path, move)
            except OSError as error:
                left[move.path] = error.strerror or str(error)

    each([move for move in due if _is_real(root, move.path)], _prepare)
    each(due[::-1], _clear)
    each(due, lambda target, move: _put(root, target, move, is_few))
    each(due[::-1], _set_folders_mode)
    holders = ((root / move.path).parent for move in due)
    sync_all([folder for folder in holders if not is_few or os.access(folder, os.R_OK)])
    return left


def _is_on_its_way(present: Entry, move: Change) -> bool:
    """Whether it is as planned, or as an attempt that was cut could have left it."""
    if present.is_folder:
        return move.before.is_folder or move.after.is_folder
    is_between = not present and move.before.is_folder != move.after.is_folder
    return present in (move.before, move.after) or is_between


def _prepare(target: Path, move: Change) -> None:
    _draft_for(target).unlink(missing_ok=True)
    if move.before.is_folder and move.before.mode & stat.S_IRWXU != stat.S_IRWXU:
        target.chmod(move.before.mode | stat.S_IRWXU)


def _clear(target: Path, move: Change) -> None:
    """A file or a link is otherwise replaced in one move."""
    if move.before.is_folder and not move.after.is_folder:
        target.rmdir()
    elif move.before and not move.before.is_folder and (move.after.is_folder or not move.after):
        target.unlink()


def _put(root: Path, target: Path, move: Change, syncs: bool) -> None:
    if not move.after or move.before == move.after:
        return
    if not _is_real(root, move.path):
        raise OSError(0, t("its folder is not there"))
    if move.after.is_folder:
        target.mkdir(exist_ok=True)
        return
    content, draft = store.content_of(move.after.digest), _draft_for(target)
    try:
        if move.after.kind == Kind.LINK:
            os.symlink(content, bytes(draft))  # noqa: PTH211
        else:
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(content)
            sync_all([draft] * syncs)
            draft.chmod(move.after.mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _set_folders_mode(target: Path, move: Change) -> None:
    if move.after.is_folder:
        target.chmod(move.after.mode)


def _is_real(root: Path, path: str) -> bool:
    """Whether its folder is there, with no link on the way that would lead a write elsewhere."""
    folder = (root / path).parent
    return os.path.realpath(folder) == str(folder) and folder.is_dir()


def _draft_for(target: Path) -> Path:
    """The same name on every attempt, so that a cut one leaves nothing behind for good."""
    return target.with_name(f".crew-{zlib.crc32(os.fsencode(target.name)):08x}.tmp")
