"""Turns a recording back into a home, or into a backup of one."""

import itertools
import json
import shutil
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent


def recordings(suffix=""):
    """The names of one kind of recording, such as 1-waits and 2-waits."""
    found = (path.parent.name for path in HERE.glob(f"*{suffix}/crew.sql"))
    return sorted(name for name in found if name.removesuffix(suffix).isdigit())


def lay_out(name, home):
    """The home as its release left it, but for config.yaml and env. No code of Crew's opens it."""
    about_it = shutil.ignore_patterns("crew.sql", "telegram.jsonl")
    shutil.copytree(HERE / name, home, ignore=about_it, dirs_exist_ok=True)
    script = (HERE / name / "crew.sql").read_text("utf-8").replace("{home}", str(home))
    with closing(sqlite3.connect(home / "crew.db", isolation_level=None)) as database:
        database.executescript("PRAGMA page_size = 1024; PRAGMA journal_mode = wal;")
        database.executescript(f"BEGIN; {script} COMMIT;")


def restore(name, crew):
    """Restores a backup, packed as `crew backup` does, of that home in a folder that is gone."""
    backup = crew.home.with_name("backup.tar.gz")
    with tempfile.TemporaryDirectory(dir=backup.parent) as folder:
        lay_out(name, old := Path(folder))
        (crew.home / "config.yaml").rename(old / "config.yaml")
        with tarfile.open(backup, "w:gz") as archive:
            for path in sorted(old.iterdir(), key=lambda path: (path.name != "crew.db", path)):
                archive.add(path, path.name)
    crew.cli("restore", str(backup))


def bring_in(name, crew, source):
    if source == "backup":
        restore(name, crew)
    else:
        lay_out(name, crew.home)


def fill_chats(name, telegram):
    """Gives the stand-in the messages that it had been sent, and later ids for new ones."""
    telegram.sent += map(json.loads, (HERE / name / "telegram.jsonl").read_text().splitlines())
    telegram.update_ids, telegram._message_ids = itertools.count(5000), itertools.count(5000)
