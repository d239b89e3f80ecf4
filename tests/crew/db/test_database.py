import re

import pytest

from crew.base.errors import StorageUnavailable
from crew.db import compiled, tables
from crew.db.base import Table
from crew.db.connection import after_commit, database, transaction
from crew.db.opening import open_database
from tasks.table import Step
from workflows.server import process


@pytest.fixture
def path(tmp_path):
    open_database(tmp_path / "crew.db")
    yield tmp_path / "crew.db"
    database.close()


def test_the_models_match_the_migrated_schema(path):
    assert Step in Table.__subclasses__()
    for model in Table.__subclasses__():
        columns = {column.name for column in database.get_columns(model._meta.table_name)}
        assert columns == set(model._meta.fields), model


def test_each_enum_column_has_a_check_for_exactly_its_members(path):
    process.load()  # It imports every feature's tables.
    columns = [
        c for t in Table.__subclasses__() for c in t._meta.fields.values() if hasattr(c, "members")
    ]
    assert len(columns) > 15
    for column in columns:
        created = "SELECT sql FROM sqlite_master WHERE name = ?"
        [(sql,)] = database.execute_sql(created, [column.model._meta.table_name]).fetchall()
        allowed = re.search(rf"CHECK \(({column.name} = .*?)\)", sql)[1]
        assert set(re.findall(r"'(\w+)'", allowed)) == set(column.members), column


def test_a_compiled_query_is_built_once_and_keeps_text_as_text(path):
    built = []

    @compiled.rows
    def titled(title):
        built.append(title)
        return tables.Conversation.select().where(tables.Conversation.title.in_([title, "it's ?"]))

    for title in ("it's ?", "' OR 1 --", "other"):
        tables.Conversation.add(agent="master", title=title)
    assert [each.title for each in titled("' OR 1 --")] == ["it's ?", "' OR 1 --"]
    assert [each.title for each in titled("other")] == ["it's ?", "other"] and len(built) == 1


def test_commits_are_synced_to_a_private_file(path):
    assert (database.pragma("journal_mode"), database.pragma("synchronous")) == ("wal", 2)
    assert path.stat().st_mode & 0o077 == 0


def test_a_full_disk_changes_nothing_and_calls_no_one_back(path):
    called = []
    database.pragma("max_page_count", database.pragma("page_count"))
    with pytest.raises(StorageUnavailable, match="full"), transaction():
        after_commit(lambda: called.append(True))
        tables.Conversation.add(agent="master", title="small")
        tables.Conversation.add(agent="master", title="x" * 100_000)
    assert (called, tables.Conversation.select().count()) == ([], 0)


def test_a_database_from_a_newer_release_is_refused_and_left_alone(crew):
    crew.cli("runs")
    crew.sql("PRAGMA user_version = 99")
    before = (crew.home / "crew.db").read_bytes()
    for command in (["serve", "--port", "0"], ["runs"]):
        assert "newer release" in crew.cli(*command, expect=2).stderr
    assert (crew.home / "crew.db").read_bytes() == before


def test_a_damaged_database_is_reported_and_left_alone(crew):
    damaged = crew.write("crew.db", "not a database" * 100)
    assert "cannot be opened" in crew.cli("serve", "--port", "0", expect=2).stderr
    assert damaged.read_text() == "not a database" * 100
