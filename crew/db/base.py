"""The base of every table: its field types, and reading and writing one row by its id."""

import json
import re
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import peewee
from peewee import Value, fn

from crew.base import clock
from crew.base.errors import NotFound
from crew.db.compiled import Statement
from crew.db.connection import database
from crew.text import t

# Field is generic in peewee's type stubs only.
if TYPE_CHECKING:
    _AnyField = peewee.Field[Any]
else:
    _AnyField = peewee.Field


E = TypeVar("E", bound=StrEnum)
_dump = json.JSONEncoder(separators=(",", ":")).encode
_parse = json.JSONDecoder().raw_decode
_NOTHING: dict[str, Callable[[], Any]] = {"{}": dict, "[]": list, "null": type(None)}


class JSONField(_AnyField):
    field_type = "TEXT"

    def db_value(self, value: Any) -> str:
        return "{}" if value == {} else "[]" if value == [] else _dump(value)

    def python_value(self, value: str) -> Any:
        return _NOTHING[value]() if value in _NOTHING else _parse(value)[0]


class _EnumField(_AnyField):
    field_type = "TEXT"

    def __init__(self, members: type[StrEnum], **options: Any) -> None:
        super().__init__(**options)
        self.members = {member.value: member for member in members}
        self.python_value = self.members.get  # type: ignore[method-assign]


def choice(members: type[E], default: E | None = None) -> "peewee.Field[E]":
    """A column that holds one of an enum's values. Its table has a CHECK to match."""
    return _EnumField(members, default=default)


def optional_choice(members: type[E]) -> "peewee.Field[E | None]":
    return _EnumField(members, null=True)


def now() -> float:
    """A default that follows the clock, even one that a test has replaced."""
    return clock.now()


class Table(peewee.Model):
    prefix: ClassVar[str] = ""
    id = peewee.AutoField()

    class Meta:
        database = database
        legacy_table_names = False

    def __init__(self, **values: Any) -> None:
        is_loaded = values.pop("__no_default__", False)
        data = values if is_loaded else self._meta.get_default_dict() | values
        self.__dict__.update(__data__=data, _dirty=set(), __rel__={})

    @classmethod
    def add(cls, **values: Any) -> Self:
        return cls(**values).store()

    def store(self) -> Self:
        values = self.__data__
        values["id"] = _insert(type(self), *values).run(self._encoded(values)).lastrowid
        return self

    def change(self, **values: Any) -> None:
        """Writes these columns, and no others."""
        _update(type(self), *values).run([self.id, *self._encoded(values)])
        self.__data__.update(values)

    @classmethod
    def load(cls, row_id: int | None) -> Self:
        """A row that is known to be there."""
        row: Self = _select(cls).rows([row_id])[0]
        return row

    @classmethod
    def find(cls, row_id: int | None) -> Self | None:
        return next(iter(_select(cls).rows([row_id])), None)

    @classmethod
    def remove(cls, row_id: int) -> bool:
        """Returns whether it was there."""
        return _delete(cls).run([row_id]).rowcount > 0

    @classmethod
    def value(cls, column: str, row_id: int | None) -> Any:
        """One plain column, where making the whole row would cost more than the step's work."""
        return _select(cls, column).tuples([row_id])[0][0]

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
        raise NotFound(
            t(
                "'{ref}' is no {noun} id. Those look like {prefix}12.",
                ref=ref[:40],
                noun=cls._noun(),
                prefix=cls.prefix,
            )
        )

    @classmethod
    def named(cls, ref: str) -> Self:
        if row := cls.find(cls.id_in(ref)):
            return row
        raise NotFound(
            t("There is no {noun} {ref} in this home. Check the id.", noun=cls._noun(), ref=ref)
        )

    @classmethod
    def _noun(cls) -> str:
        noun = str(cls._meta.table_name).replace("_", " ")
        return {
            "approval": t("approval"),
            "canvas": t("canvas"),
            "conversation": t("conversation"),
            "grant": t("grant"),
            "message": t("message"),
            "occurrence": t("occurrence"),
            "proposal": t("proposal"),
            "run": t("run"),
            "schedule": t("schedule"),
            "step": t("step"),
        }.get(noun, noun)

    def _encoded(self, values: dict[str, Any]) -> list[Any]:
        as_json = _json_writers(type(self))
        return [as_json[name](v) if name in as_json else v for name, v in values.items()]


@cache
def _json_writers(table: Any) -> dict[str, Callable[[Any], str]]:
    columns = table._meta.fields.items()
    return {name: column.db_value for name, column in columns if isinstance(column, JSONField)}


@cache
def _select(table: Any, *names: str) -> Statement:
    columns = (getattr(table, name) for name in names)
    return Statement(lambda row_id: table.select(*columns).where(table.id == row_id), 1)


@cache
def _insert(table: Any, *names: str) -> Statement:
    return Statement(lambda *row: table.insert(dict(zip(names, row, strict=True))), len(names))


@cache
def _update(table: Any, *names: str) -> Statement:
    def build(row_id: object, *row: object) -> Any:
        return table.update(dict(zip(names, row, strict=True))).where(table.id == row_id)

    return Statement(build, len(names) + 1)


def replace_start(column: "peewee.Field[Any]", old: str, new: str) -> None:
    """In every row whose text in that column starts with `old`."""
    rest = fn.substr(column, len(old) + 1)
    column.model.update({column: Value(new).concat(rest)}).where(
        fn.instr(column, old) == 1
    ).execute()


@cache
def _delete(table: Any) -> Statement:
    return Statement(lambda row_id: table.delete().where(table.id == row_id), 1)
