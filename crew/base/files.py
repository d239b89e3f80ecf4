"""Reading files that people saved, and writing files that survive a power cut."""

import codecs
import errno
import fcntl
import hashlib
import json
import os
import secrets
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

from crew.base.errors import ConfigError, TooLarge
from crew.base.translation import t

MOST_SYNCED_APART = 100


def decode(data: bytes, errors: Literal["strict", "replace"] = "replace") -> str:
    """Bytes as text: UTF-8, or UTF-16 that has a byte-order mark. No other encoding is guessed."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", errors)


def storable(text: str) -> str:
    """Text without the lone surrogates and NULs that databases and providers refuse."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.replace("\0", "\ufffd")


def read_text(path: Path) -> str:
    """A settings or persona file with plain newlines. A missing file reads as empty."""
    try:
        text = decode(path.read_bytes(), "strict")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise ConfigError(
            t("{path} cannot be read: {why}.", path=path, why=error.strerror)
        ) from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ConfigError(
            t("{path}:{line}: this is not UTF-8 text. Save it as UTF-8.", path=path, line=line)
        ) from None
    if "\0" in text:
        raise ConfigError(t("{path}: this is not UTF-8 text. Save it as UTF-8.", path=path))
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def write_file(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replaces a file whole or not at all, and returns once that is on disk."""
    _write(path, data, mode, Path.replace)


def replace_file(path: Path, data: bytes, seen: object) -> bool:
    """Like write_file, but only if the file's fingerprint is still `seen` at the last moment."""

    def put(draft: Path, target: Path) -> None:
        if fingerprint(target) != seen:
            raise FileExistsError
        draft.replace(target)

    try:
        _write(path, data, None, put)
    except FileExistsError:
        return False
    return True


def append_to_file(path: Path, data: bytes) -> None:
    """Adds all of it or none, and returns once that is on disk."""
    make_folder(path.parent)
    with path.open("ab", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        try:
            if file.write(data) != len(data):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            _sync(file.fileno())
        except OSError:
            file.truncate(size)
            raise
    _sync_path(path.parent)


def create_file(path: Path, data: bytes) -> bool:
    """Like write_file, but where the file exists it changes nothing and returns False."""
    try:
        _write(path, data, None, _link_new)
    except FileExistsError:
        if not path.exists():
            raise
        return False
    return True


def _link_new(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)
    except OSError:  # Some disks have no hard links, so they get a look and then a rename.
        if path.exists():
            raise FileExistsError from None
        draft.replace(path)


def creating(path: Path, mode: int | None = None) -> AbstractContextManager[BinaryIO]:
    """Like create_file, for what is written piece by piece. Raises FileExistsError."""
    return _drafting(path, mode, _link_new)


def _write(path: Path, data: bytes, mode: int | None, put: Callable[[Path, Path], object]) -> None:
    with _drafting(path, mode, put) as file:
        file.write(data)


@contextmanager
def _drafting(
    path: Path, mode: int | None, put: Callable[[Path, Path], object]
) -> Iterator[BinaryIO]:
    path = path.resolve() if path.is_symlink() else path  # The link itself stays.
    folder = path.parent
    try:
        kept = stat.S_IMODE(path.stat().st_mode)
        mode = kept if mode is None else mode
    except FileNotFoundError:
        make_folder(folder)
    draft = folder / f".crew-{secrets.token_hex(6)}.tmp"
    try:
        with open(draft, "xb", opener=lambda p, flags: os.open(p, flags, mode or 0o666)) as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            yield file
            file.flush()
            _sync(file.fileno())
        put(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    _sync_path(folder)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        _sync_path(path.parent)


def sync_all(paths: Collection[Path]) -> None:
    """Returns once these files and folders are on disk. For many, one system call is quicker."""
    if len(paths) > MOST_SYNCED_APART:
        os.sync()
        return
    for path in paths:
        _sync_path(path)


def _sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):  # macOS keeps fsync in the disk's cache.
        fcntl.fcntl(descriptor, full_sync)


def files_under(path: Path, most: int = 2000) -> list[Path]:
    """A file, or the files of a folder. Hidden ones and links are left out."""
    found = [path] if path.is_file() else []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        here = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        found += [file for file in here if file.is_file() and not file.is_symlink()]
        if len(found) > most:
            raise TooLarge(
                t(
                    "{path} holds over {most} files. Give a smaller folder.",
                    path=path,
                    most=f"{most:,}",
                )
            )
    return found


def digest(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def fingerprint(path: Path | str) -> tuple[int, ...] | None:
    """A value that changes when the file does."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def open_unlinked(path: str | Path) -> BinaryIO:
    """For reading. It follows no link, and does not wait if a pipe has taken the file's place."""
    return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")
