"""What a migration can do beyond one statement. Each stays inside the upgrade's transaction."""

import re
import sqlite3
from collections.abc import Callable


def run_script(database: sqlite3.Connection, script: str) -> None:
    """Unlike executescript, it commits nothing. SQLite itself says where a statement ends."""
    statement = ""
    for piece in re.split(r"(?<=;)", script):
        statement += piece
        if sqlite3.complete_statement(statement):
            database.execute(statement)
            statement = ""
    database.execute(statement)


def rebuild(database: sqlite3.Connection, table: str, change: Callable[[str], str]) -> None:
    """Gives a table a new definition: `change` gets what stands between its outer parentheses.

    Its rows, indexes and triggers stay, and the tables that refer to it go on doing so.
    """
    own = (
        "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL ORDER BY type != 'table'"
    )
    created, *attached = (sql for (sql,) in database.execute(own, [table]))
    definition = created[created.index("(") + 1 : created.rindex(")")]
    database.execute(f"CREATE TABLE rebuilt ({change(definition)})")
    shared = "SELECT name FROM pragma_table_info(?) INTERSECT SELECT name FROM pragma_table_info(?)"
    columns = ", ".join(f'"{name}"' for (name,) in database.execute(shared, [table, "rebuilt"]))
    database.execute(f'INSERT INTO rebuilt ({columns}) SELECT {columns} FROM "{table}"')
    if "AUTOINCREMENT" in definition:  # The ids of deleted rows stay used.
        database.execute("DELETE FROM sqlite_sequence WHERE name = 'rebuilt'")
        database.execute("UPDATE sqlite_sequence SET name = 'rebuilt' WHERE name = ?", [table])
    database.execute(f'DROP TABLE "{table}"')
    database.execute(f'ALTER TABLE rebuilt RENAME TO "{table}"')
    for sql in attached:
        database.execute(sql)


def add_checks(database: sqlite3.Connection, table: str, **allowed: str) -> None:
    """Limits each named column to the values given, which have spaces between them."""
    # For an IN list, SQLite would build a temporary table at every write.
    tests = (
        " OR ".join(f"{column} = '{value}'" for value in values.split())
        for column, values in allowed.items()
    )
    checks = "".join(f",\n    CHECK ({test})" for test in tests)
    rebuild(database, table, lambda definition: f"{definition.rstrip()}{checks}\n")
