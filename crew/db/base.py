"""The base of every table. Its helpers skip peewee's query builder, which is slow for each step."""

import json
import re
from typing import TYPE_CHECKING, Any, ClassVar, Self

import peewee

from crew.db.connection import database
from crew.errors import NotFound

# Field is generic in peewee's type stubs only.
if TYPE_CHECKING:
    _AnyField = peewee.Field[Any]
else:
    _AnyField = peewee.Field


class JSONField(_AnyField):
    field_type = "TEXT"

    def db_value(self, value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))

    def python_value(self, value: str) -> Any:
        return json.loads(value)


class Table(peewee.Model):
    prefix: ClassVar[str] = ""
    id = peewee.AutoField()

    class Meta:
        database = database
        legacy_table_names = False

    @classmethod
    def add(cls, **values: Any) -> Self:
        return cls(**values).store()

    def store(self) -> Self:
        values = self.__data__
        marks = ", ".join("?" * len(values))
        sql = f"INSERT INTO {self._meta.table_name} ({', '.join(values)}) VALUES ({marks})"
        self.id = database.execute_sql(sql, self._encode(values)).lastrowid
        return self

    def change(self, **values: Any) -> None:
        """Writes these columns, and no others."""
        sql = f"UPDATE {self._meta.table_name} SET {' = ?, '.join(values)} = ? WHERE id = ?"
        database.execute_sql(sql, [*self._encode(values), self.id])
        self.__data__.update(values)

    @classmethod
    def remove(cls, clause: str, *params: object) -> int:
        sql = f"DELETE FROM {cls._meta.table_name} WHERE {clause}"
        return int(database.execute_sql(sql, params).rowcount)

    @classmethod
    def where(cls, clause: str, *params: object) -> list[Self]:
        return list(cls.raw(f"SELECT * FROM {cls._meta.table_name} WHERE {clause}", *params))

    @classmethod
    def first(cls, clause: str, *params: object) -> Self | None:
        return next(iter(cls.where(f"{clause} LIMIT 1", *params)), None)

    @classmethod
    def count(cls, clause: str, *params: object) -> int:
        sql = f"SELECT count(*) FROM {cls._meta.table_name} WHERE {clause}"
        return int(database.execute_sql(sql, params).fetchall()[0][0])

    @classmethod
    def load(cls, row_id: int | None) -> Self:
        return cls.where("id = ?", row_id)[0]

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
        return [self._meta.fields[name].db_value(value) for name, value in values.items()]
