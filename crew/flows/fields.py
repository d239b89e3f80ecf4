"""An artifact's fields. One declaration gives the prompt, the JSON Schema and the validation."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, ConfigDict, TypeAdapter, ValidationError, model_validator
from typing_extensions import TypedDict

from crew.base.errors import BadInput, suggest
from crew.base.files import storable
from crew.config.complaints import complaint_in
from crew.config.values import Many, Section, Strict
from crew.text import excerpt, t

LARGEST_ARTIFACT = 2_000_000
LIST_OF = "list of "
_JSON_TYPES = {
    **dict.fromkeys(("text", "code", "mermaid", "path"), "string"),
    **{name: name for name in ("integer", "number", "boolean", "object")},
    "file": "object",
}
_ALSO_SPELLED = {
    **dict.fromkeys(("str", "string"), "text"),
    **{"int": "integer", "float": "number", "bool": "boolean"},
}


class InvalidArtifact(BadInput):
    pass


def _type_name(written: str) -> str:
    listed = re.fullmatch(r"list(?: of |\[)(\w+?)s?\]?", written.lower())
    name = listed[1] if listed else written.lower()
    name = _ALSO_SPELLED.get(name, name)
    if name not in _JSON_TYPES:
        known = [*_JSON_TYPES, f"{LIST_OF}text"]
        raise ValueError(
            t(
                "there is no type '{written}'. {hint}",
                written=excerpt(written, 30),
                hint=suggest(written, known),
            )
        )
    return LIST_OF + name if listed else name


def inside_path(path: str) -> str:
    parts = PurePosixPath(path).parts
    is_outside = not parts or path.startswith("/") or parts[0].lower() in (".flow", "~")
    if is_outside or {"..", ".git"} & {part.lower() for part in parts}:
        raise ValueError(t("give a path inside the project, such as src/main.py"))
    if not path.isprintable() or "\\" in path or max(len(part.encode()) for part in parts) > 200:
        raise ValueError(t("give a short path of printable characters, with / between its parts"))
    return "/".join(parts)


class Field(Strict):
    type: Annotated[str, AfterValidator(_type_name)] = "text"
    instruction: str
    example: Any = None
    fields: Section[dict[str, "Field"]] = {}
    choices: Many[str] = []
    at_least: Annotated[int, pydantic.Field(ge=0)] = 0  # Items of a list, or characters of a text.

    @property
    def is_list(self) -> bool:
        return self.type.startswith(LIST_OF)

    @property
    def item_type(self) -> str:
        return self.type.removeprefix(LIST_OF)

    @property
    def inner(self) -> "Fields":
        return _FILE if self.item_type == "file" else self.fields

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.fields) != (self.item_type == "object"):
            raise ValueError(t("an object needs `fields`, and no other type takes them"))
        if self.choices and self.item_type != "text":
            raise ValueError(t("only text takes `choices`"))
        if self.example is None and not self.inner:
            raise ValueError(t("give it an `example`"))
        try:
            self.sample()
        except ValidationError as invalid:
            raise ValueError(
                t("its example does not fit its type: {invalid}", invalid=_faults(invalid))
            ) from None
        return self

    def sample(self) -> Any:
        """The example, whose scalars were read as text, in its proper type."""
        given = example_of(self.inner) if self.example is None else self.example
        listed = [given] if self.is_list and not isinstance(given, list) else given
        return TypeAdapter(_annotation(self.model_copy(update={"at_least": 0}))).validate_python(
            listed
        )


Fields = dict[str, Field]
_FILE: Fields = {
    key: Field.model_construct(type=kind, instruction=instruction, example=example)
    for key, kind, instruction, example in (
        ("path", "path", "Relative to the project folder.", "main.py"),
        ("content", "text", "The whole file.", "print('hello')\n"),
    )
}


def example_of(fields: Fields) -> dict[str, Any]:
    return {key: field.sample() for key, field in fields.items()}


def prompt_for(fields: Fields) -> str:
    example = json.dumps(example_of(fields), ensure_ascii=False)
    return "\n".join(
        [
            "Answer with one JSON object and nothing else. Its keys:",
            *_described(fields, ""),
            f"An example of the form, not of the content:\n{example}",
        ]
    )


def _described(fields: Fields, indent: str) -> Iterator[str]:
    for key, field in fields.items():
        choices = f", one of {', '.join(field.choices)}" if field.choices else ""
        yield f"{indent}- {key} ({field.type}{choices}): {field.instruction.strip()}"
        yield from _described(field.inner, indent + "  ")


def json_schema(fields: Fields) -> dict[str, Any]:
    """With every key required and no references, which strict providers need."""
    properties = {key: _schema_of(field) for key, field in fields.items()}
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _schema_of(field: Field) -> dict[str, Any]:
    schema = json_schema(field.inner) if field.inner else {"type": _JSON_TYPES[field.item_type]}
    schema |= {"enum": field.choices} if field.choices else {}
    if field.is_list:
        schema = {"type": "array", "items": schema, "minItems": field.at_least}
    return schema | {"description": field.instruction.strip()}


def validate(fields: Fields, value: Any) -> dict[str, Any]:
    """The value if it fits the fields. Otherwise raises InvalidArtifact, saying where and why."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidArtifact(t("It is not JSON: {error}.", error=error)) from None
    if len(text) > LARGEST_ARTIFACT:
        raise InvalidArtifact(
            t("An artifact holds at most {n} characters.", n=f"{LARGEST_ARTIFACT:,}")
        )
    try:
        valid: dict[str, Any] = TypeAdapter(_object(fields)).validate_json(
            storable(text), strict=True
        )
    except ValidationError as invalid:
        raise InvalidArtifact(f"{_faults(invalid)}.") from None
    return valid


def parse(fields: Fields, answer: str) -> dict[str, Any]:
    """From an answer that may wrap its JSON in a code fence. Broken JSON is never repaired."""
    for fenced in re.findall(r"(?ms)^```\w*\s*\n(\s*\{.*?\})\s*^```", answer)[-1:]:
        with suppress(ValueError, RecursionError):
            return validate(fields, json.loads(fenced))
    try:
        value = json.loads(answer)
    except (ValueError, RecursionError) as error:
        raise InvalidArtifact(t("It is not valid JSON: {error}.", error=error)) from None
    return validate(fields, value)


def holds_files(fields: Fields) -> bool:
    return any(each.item_type == "file" or holds_files(each.fields) for each in fields.values())


def files_in(fields: Fields, value: dict[str, Any]) -> Iterator[dict[str, str]]:
    for key, field in fields.items():
        for item in value[key] if field.is_list else [value[key]]:
            yield from [item] if field.item_type == "file" else files_in(field.inner, item)


def _object(fields: Fields) -> Any:
    members = {key: _annotation(field) for key, field in fields.items()}
    shape = TypedDict("artifact", members)  # type: ignore[misc]
    shape.__pydantic_config__ = ConfigDict(extra="forbid")  # type: ignore[attr-defined]
    return shape


def _annotation(field: Field) -> Any:
    scalars = {"integer": int, "number": float, "boolean": bool}
    item: Any = scalars.get(field.item_type, str)
    if field.inner:
        item = _object(field.inner)
    elif field.choices:
        item = Literal[tuple(field.choices)]
    elif field.item_type == "path":
        item = Annotated[str, AfterValidator(inside_path)]
    whole = list[item] if field.is_list else item
    has_length = field.is_list or item is str
    return Annotated[whole, pydantic.Field(min_length=field.at_least)] if has_length else whole


def _faults(invalid: ValidationError) -> str:
    return "; ".join(
        f"{excerpt('.'.join(map(str, error['loc']))) or t('the whole')}: " + complaint_in(error)
        for error in invalid.errors()[:10]
    )
