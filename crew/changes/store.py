"""The contents that undo may need: one compressed file for each, named by its SHA-256."""

import hashlib
import os
import secrets
import time
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crew.base.files import make_folder, sync_all
from crew.base.home import home
from crew.text import t

GRACE_SECONDS = 3600  # No row refers to a content between its saving and the commit that follows.


class Batch:
    def __init__(self) -> None:
        self.drafts: dict[str, Path] = {}

    def keep(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        try:
            os.utime(home.undo / digest)  # Its grace begins again.
        except FileNotFoundError:
            if digest not in self.drafts:
                make_folder(home.undo)
                self.drafts[digest] = home.undo / f"draft-{secrets.token_hex(8)}"
                self.drafts[digest].write_bytes(zlib.compress(content, 1))
        return digest


@contextmanager
def saving() -> Iterator[Batch]:
    """A content gets its name only once it is on disk, so names hold through a power cut."""
    batch = Batch()
    try:
        yield batch
        sync_all(batch.drafts.values())
        for digest, draft in batch.drafts.items():
            draft.replace(home.undo / digest)
        sync_all([home.undo] if batch.drafts else [])
    except BaseException:
        for draft in batch.drafts.values():
            draft.unlink(missing_ok=True)
        raise


def keep(content: bytes) -> str:
    with saving() as batch:
        return batch.keep(content)


def content_of(digest: str) -> bytes:
    """Raises OSError if it is gone or damaged."""
    try:
        return zlib.decompress((home.undo / digest).read_bytes()) if digest else b""
    except zlib.error:
        raise OSError(0, t("its saved copy is damaged")) from None


def has(digest: str) -> bool:
    return not digest or (home.undo / digest).is_file()


def drop_all_but(needed: Container[str]) -> None:
    for path in home.undo.glob("*"):
        with suppress(FileNotFoundError):
            if path.name not in needed and path.stat().st_mtime < time.time() - GRACE_SECONDS:
                path.unlink()
