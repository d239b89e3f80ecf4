"""Copying a live home into one file, and bringing it back."""

import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from crew.base.errors import BadInput, CrewError
from crew.base.files import creating, make_folder
from crew.base.home import home
from crew.db.migrations import MIGRATIONS

SECRETS = ("env", "token", "logouts", "tokens.json", ".sign-ins")
_LEFT_BY_RESTORES = (".restoring-", "trash/before-restore-")
_OF_THE_MOMENT = ("lock", "commands", "crew.db", "crew.db-wal", "crew.db-shm")


def back_up(target: Path, with_secrets: bool) -> None:
    """The database is one moment of it. Files are read after that, so they are never older."""
    if target.exists():
        raise BadInput(f"{target} exists, and a backup overwrites nothing. Choose another name.")
    if target.resolve().is_relative_to(home.root):
        raise BadInput(f"{target} is inside the home that it would copy. Choose another place.")
    if not target.parent.is_dir():  # Perhaps a disk that is not mounted.
        raise BadInput(f"There is no folder {target.parent}. Make it, or choose another place.")
    left_out = _OF_THE_MOMENT + (() if with_secrets else SECRETS)
    try:
        with (
            creating(target, mode=0o600) as file,
            tempfile.TemporaryDirectory(dir=target.parent) as scratch,
            tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as archive,
        ):
            archive.add(_copy_of_database(Path(scratch)), home.database.name)
            for path in sorted(home.root.iterdir()):
                if path.name not in left_out:
                    _add(archive, path)
    except (OSError, sqlite3.Error) as error:
        raise CrewError(f"No backup was made: {error}.") from None


def restore(source: Path, replace: bool) -> Path | None:
    """The caller holds the home lock. Returns where what was in the home has been moved to."""
    if not replace and any(map(_is_worth_keeping, list(home.root.iterdir()))):
        raise BadInput(
            f"{home.root} is not empty. Set CREW_HOME to a new folder, or add --replace, "
            "which moves what is there to its trash folder."
        )
    with tempfile.TemporaryDirectory(dir=home.root, prefix=".restoring-") as scratch:
        fresh = Path(scratch)
        _unpack(source, fresh)
        names = {path.name for path in fresh.iterdir()} - {"trash", "lock"}
        stay = {fresh.name, "trash", "lock", *(name for name in SECRETS if name not in names)}
        old = [path for path in home.root.iterdir() if path.name not in stay]
        aside = home.trash / f"before-restore-{datetime.now():%Y%m%d-%H%M%S-%f}"
        for path in old:
            make_folder(aside)
            path.rename(aside / path.name)
        # The database comes last, so a restore that is cut leaves no turn without its files.
        for name in sorted(names, key=home.database.name.__eq__):
            (fresh / name).rename(home.root / name)
        if (fresh / "trash").is_dir():
            shutil.copytree(fresh / "trash", aside / "trash", symlinks=True)
    os.sync()
    return aside if old else None


def _copy_of_database(folder: Path) -> Path:
    with (
        closing(sqlite3.connect(home.database, timeout=30)) as live,
        closing(sqlite3.connect(folder / "copy")) as copy,
    ):
        live.backup(copy)
        if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(f"{home.database} is damaged ({verdict})")
    (folder / "copy").chmod(0o600)
    return folder / "copy"


def _add(archive: tarfile.TarFile, path: Path) -> None:
    """An agent may remove or shorten a file meanwhile, so each is copied before it is packed."""
    name = path.relative_to(home.root).as_posix()
    if name.startswith(_LEFT_BY_RESTORES):  # They hold old keys, and whole databases.
        return
    try:
        if path.is_symlink() or path.is_dir():
            archive.add(path, name, recursive=False)
            for inner in () if path.is_symlink() else sorted(path.iterdir()):
                _add(archive, inner)
        elif path.is_file():
            with path.open("rb") as file, tempfile.SpooledTemporaryFile(10_000_000) as copy:
                shutil.copyfileobj(file, copy)
                entry, status = tarfile.TarInfo(name), os.fstat(file.fileno())
                entry.size, entry.mode, entry.mtime = copy.tell(), status.st_mode, status.st_mtime
                copy.seek(0)
                archive.addfile(entry, copy)
    except FileNotFoundError:
        pass


def _unpack(source: Path, folder: Path) -> None:
    if not hasattr(tarfile, "tar_filter"):
        raise CrewError("Restoring needs Python 3.11.4 or newer, whose tar reader checks paths.")
    database = folder / home.database.name
    try:
        with tarfile.open(source, "r:gz") as archive:
            archive.extractall(folder, filter=_inside_and_ours)
            while archive.fileobj.read(1_000_000):  # The checksum is at the very end.
                pass
        if not database.is_file() or database.is_symlink():
            raise tarfile.ReadError("it holds no crew.db")
        with closing(sqlite3.connect(database)) as copy:
            [(version,)] = copy.execute("PRAGMA user_version")
    except (tarfile.TarError, OSError, EOFError, zlib.error, sqlite3.Error) as error:
        raise BadInput(f"{source} is no whole backup ({error}). Nothing was changed.") from None
    if version > len(MIGRATIONS):
        raise BadInput(f"{source} is from a newer release. Upgrade Crew. Nothing was changed.")


def _inside_and_ours(entry: tarfile.TarInfo, folder: str) -> tarfile.TarInfo:
    if not (entry.isfile() or entry.isdir() or entry.issym()):
        raise tarfile.ReadError(f"{entry.name} is no file, folder or link")
    ours = {"uid": os.getuid(), "gid": os.getgid(), "uname": "", "gname": ""}
    return tarfile.tar_filter(entry, folder).replace(**ours)  # type: ignore[arg-type]


def _is_worth_keeping(path: Path) -> bool:
    if path == home.database:  # Any command that looks at a home makes an empty one.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database:
            used = "SELECT 1 FROM run UNION ALL SELECT 1 FROM schedule"  # Of any format.
            return bool(database.execute(used).fetchone())
    return path.name not in ("lock", "crew.db-wal", "crew.db-shm", *SECRETS)
