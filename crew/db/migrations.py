"""The schema, as numbered files that are only ever added to. formats/1.sql opens with a map.

A database's format number is how many of them it has had.
"""

from pathlib import Path

_FILES = sorted(Path(__file__).with_name("formats").glob("*.sql"), key=lambda path: int(path.stem))
MIGRATIONS = [path.read_text("utf-8") for path in _FILES]
