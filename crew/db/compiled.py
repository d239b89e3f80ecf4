"""peewee queries that are built once. Building one takes some thirty times as long as running it.

A decorated function is called once, with placeholders for its arguments. So it must not branch on
them, and whatever else it reads, such as the clock, is fixed from then on.
"""

import sqlite3
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, TypeVarTuple

import peewee

from crew.db.connection import execute

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row", bound=peewee.Model)

if TYPE_CHECKING:
    Query = peewee.ModelSelect
else:

    class Query(Generic[Row]):
        """For annotations: ModelSelect is generic in peewee's type stubs only."""


def rows(
    build: Callable[[*Arguments], Query[Row]],
) -> Callable[[*Arguments], list[Row]]:
    statement = Statement(build, build.__code__.co_argcount)
    return lambda *arguments: statement.rows(arguments)


def first(
    build: Callable[[*Arguments], Query[Row]],
) -> Callable[[*Arguments], Row | None]:
    statement = Statement(lambda *given: build(*given).limit(1), build.__code__.co_argcount)
    return lambda *arguments: next(iter(statement.rows(arguments)), None)


def tuples(build: Callable[[*Arguments], Any]) -> Callable[[*Arguments], list[Any]]:
    """For chosen columns as SQLite gives them, and for a statement that only writes."""
    statement = Statement(build, build.__code__.co_argcount)
    return lambda *arguments: statement.tuples(arguments)


def scalar(build: Callable[[*Arguments], Any]) -> Callable[[*Arguments], Any]:
    """The first column of the first row, or None."""
    statement = Statement(build, build.__code__.co_argcount)
    return lambda *arguments: next(iter(statement.tuples(arguments)), [None])[0]


class _Position(NamedTuple):
    number: int


class _Placeholder(peewee.ColumnBase):
    def __init__(self, number: int) -> None:
        self._position = _Position(number)

    def __sql__(self, context: Any) -> Any:
        return context.value(self._position, converter=False)

    def __bool__(self) -> bool:
        raise TypeError("A compiled query cannot branch on its arguments.")


class Statement:
    def __init__(self, build: Callable[..., Any], argument_count: int) -> None:
        self._build, self._argument_count = build, argument_count

    def run(self, arguments: Sequence[object]) -> sqlite3.Cursor:
        return execute(self._sql, arguments)[1]

    def tuples(self, arguments: Sequence[object]) -> list[Any]:
        return execute(self._sql, arguments)[0]

    def rows(self, arguments: Sequence[object]) -> list[Any]:
        (table, names, readers), found = self._layout, []
        for values in execute(self._sql, arguments)[0]:
            data = dict(zip(names, values, strict=True))
            for name, read in readers:
                data[name] = read(data[name])
            row = object.__new__(table)
            row.__dict__.update(__data__=data, _dirty=set(), __rel__={})
            found.append(row)
        return found

    @cached_property
    def _query(self) -> Any:
        return self._build(*map(_Placeholder, range(self._argument_count)))

    @cached_property
    def _sql(self) -> str:
        """Constants are written in, since SQLite can then pick a partial index once and for all."""
        sql, values = self._query.sql()
        start, *pieces = sql.split("?")
        written = (_as_sql(value) + piece for value, piece in zip(values, pieces, strict=True))
        return "".join([start, *written])

    @cached_property
    def _layout(self) -> tuple[Any, list[str], list[tuple[str, Callable[[Any], Any]]]]:
        native = peewee.IntegerField, peewee.FloatField, peewee.TextField, peewee.BlobField
        columns = self._query.selected_columns
        readers = [
            (each.name, bool if _is_flag(each) else each.python_value)
            for each in columns
            if not isinstance(each, native)
        ]
        return self._query.model, [each.name for each in columns], readers


def _is_flag(column: object) -> bool:
    return isinstance(column, peewee.BooleanField) and not column.null


def _as_sql(value: object) -> str:
    match value:
        case _Position(number):
            return f"?{number + 1}"
        case None:
            return "NULL"
        case int() | float():
            return repr(value + 0)  # True is 1, as in the indexes.
        case _:
            return "'" + str(value).replace("'", "''") + "'"
