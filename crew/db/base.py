"""The base of every table. Its helpers skip peewee's query builder, which is slow for each step."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import peewee

from crew.base.errors import NotFound
from crew.db.connection import database, execute, rows

# Field is generic in peewee's type stubs only.
if TYPE_CHECKING:
    _AnyField = peewee.Field[Any]
else:
    _AnyField = peewee.Field


_dump = json.JSONEncoder(separators=(",", ":")).encode
_parse = json.JSONDecoder().raw_decode
_NOTHING: dict[str, Callable[[], Any]] = {"{}": dict, "[]": list, "null": type(None)}


class JSONField(_AnyField):
    field_type = "TEXT"

    def db_value(self, value: Any) -> str:
        return _dump(value)

    def python_value(self, value: str) -> Any:
        return _NOTHING[value]() if value in _NOTHING else _parse(value)[0]


def _as_json(value: Any) -> str:
    return "{}" if value == {} else "[]" if value == [] else _dump(value)


class _Layout(NamedTuple):
    select: str
    names: tuple[str, ...]
    readers: tuple[tuple[str, Callable[[Any], Any]], ...]  # For what SQLite has no type of.
    as_json: frozenset[str]


@cache
def _layout(table: Any) -> _Layout:
    fields = table._meta.fields
    as_json = frozenset(name for name in fields if isinstance(fields[name], JSONField))
    converted = (n for n in fields if n in as_json or isinstance(fields[n], peewee.BooleanField))
    select = f"SELECT {', '.join(fields)} FROM {table._meta.table_name} WHERE "
    return _Layout(
        select, tuple(fields), tuple((n, fields[n].python_value) for n in converted), as_json
    )


class Table(peewee.Model):
    prefix: ClassVar[str] = ""
    id = peewee.AutoField()

    class Meta:
        database = database
        legacy_table_names = False

    def __init__(self, **values: Any) -> None:
        data = self._meta.get_default_dict() | values
        self.__dict__.update(__data__=data, _dirty=set(), __rel__={})

    @classmethod
    def add(cls, **values: Any) -> Self:
        return cls(**values).store()

    def store(self) -> Self:
        values = self.__data__
        marks = ", ".join("?" * len(values))
        sql = f"INSERT INTO {self._meta.table_name} ({', '.join(values)}) VALUES ({marks})"
        values["id"] = execute(sql, *self._encode(values)).lastrowid
        return self

    def change(self, **values: Any) -> None:
        """Writes these columns, and no others."""
        sql = f"UPDATE {self._meta.table_name} SET {' = ?, '.join(values)} = ? WHERE id = ?"
        execute(sql, *self._encode(values), self.id)
        self.__data__.update(values)

    @classmethod
    def remove(cls, clause: str, *params: object) -> int:
        return execute(f"DELETE FROM {cls._meta.table_name} WHERE {clause}", *params).rowcount

    @classmethod
    def where(cls, clause: str, *params: object) -> list[Self]:
        layout, found = _layout(cls), []
        for values in rows(layout.select + clause, *params):
            data = dict(zip(layout.names, values, strict=True))
            for name, read in layout.readers:
                data[name] = read(data[name])
            row = object.__new__(cls)
            row.__dict__.update(__data__=data, _dirty=set(), __rel__={})
            found.append(row)
        return found

    @classmethod
    def first(cls, clause: str, *params: object) -> Self | None:
        found = cls.where(f"{clause} LIMIT 1", *params)
        return found[0] if found else None

    @classmethod
    def count(cls, clause: str, *params: object) -> int:
        return int(
            rows(f"SELECT count(*) FROM {cls._meta.table_name} WHERE {clause}", *params)[0][0]
        )

    @classmethod
    def load(cls, row_id: int | None) -> Self:
        return cls.where("id = ?", row_id)[0]

    @classmethod
    def value(cls, column: str, row_id: int | None) -> Any:
        """One plain column, where making the whole row would cost more than the step's work."""
        return rows(f"SELECT {column} FROM {cls._meta.table_name} WHERE id = ?", row_id)[0][0]

    @property
    def ref(self) -> str:
        """The id that people see, such as r12. Its letter says what it is the id of."""
        return f"{self.prefix}{self.id}"

    @classmethod
    def ref_of(cls, row_id: int | None) -> str | None:
        return None if row_id is None else f"{cls.prefix}{row_id}"

    @classmethod
    def id_in(cls, ref: str) -> int:
        if match := re.fullmatch(rf"{cls.prefix}?([0-9]{{1,18}})", ref.strip().lower()):
            return int(match[1])
        raise NotFound(f"'{ref[:40]}' is no {cls._noun()} id. Those look like {cls.prefix}12.")

    @classmethod
    def named(cls, ref: str) -> Self:
        if row := cls.first("id = ?", cls.id_in(ref)):
            return row
        raise NotFound(f"There is no {cls._noun()} {ref} in this home. Check the id.")

    @classmethod
    def _noun(cls) -> str:
        return str(cls._meta.table_name).replace("_", " ")

    def _encode(self, values: dict[str, Any]) -> list[Any]:
        as_json = _layout(type(self)).as_json
        return [_as_json(value) if name in as_json else value for name, value in values.items()]
