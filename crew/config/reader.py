"""Reads a settings file strictly, and says where and how to mend it. It never echoes a value."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from crew.base.errors import ConfigError, suggest
from crew.config.complaints import complaint_in, wanted_by
from crew.config.schema import AgentSettings, Config
from crew.text import t

Settings = TypeVar("Settings", bound=BaseModel)
Location = tuple[str | int, ...]

_LITERAL = re.compile(r"(?ai)true|false|-?(0|[1-9]\d{0,30})(\.\d+)?(e-?\d\d?)?")


class Document:
    """YAML with every scalar kept as text, so that `name: no` and `max_steps: "30"` both work."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._lines: dict[Location, int] = {}
        # Word processors and web pages leave these where a space was typed.
        text = text.replace("\u00a0", " ").replace("\ufeff", "").replace("\u200b", "")
        text = re.sub(r"(?m)[ \t]+$", "", re.sub(r"(?m)^( *[\w-]+:)\t+", r"\1 ", text))
        # YAML gives a leading * or @ a meaning, which in a cron line is never the one meant.
        text = re.sub(r"(?m)^([ -]*cron: +)([*@][^\"\n]*?)( +#.*)?$", r'\1"\2"\3', text)
        try:
            root = yaml.compose(text, yaml.SafeLoader)
            self.data = (self._plain(root, ()) if root else None) or {}
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            fix = _fix_for(str(error.problem))
            line = mark.line + 1 if mark else 1
            raise ConfigError(
                t(
                    "{path}:{line}: not valid YAML ({problem}). {fix}.",
                    path=path,
                    line=line,
                    problem=error.problem,
                    fix=fix,
                )
            ) from None
        except (yaml.YAMLError, RecursionError):
            raise ConfigError(
                t("{path}: not valid YAML. Look for a stray character.", path=path)
            ) from None
        if not isinstance(self.data, dict):
            raise ConfigError(t("{path}:1: write the settings as key: value lines.", path=path))

    def check(self, schema: type[Settings], **context: object) -> Settings:
        try:
            return schema.model_validate(self.data, context=context)
        except ValidationError as invalid:
            problems = [self._problem(schema, error) for error in invalid.errors()]
            raise ConfigError("\n".join(problems)) from None

    def _plain(self, node: yaml.Node, at: Location) -> Any:
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._lines[*at, index] = item.start_mark.line + 1
            return [self._plain(item, (*at, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, at)
        if node.value and node.tag.endswith(":null"):
            return None
        if (
            at[:1] == ("params",)
            and not getattr(node, "style", "")
            and _LITERAL.fullmatch(node.value)
        ):
            return json.loads(node.value.lower())  # No schema says what type a provider wants.
        return re.sub(r"^[“‘„](.*)[”’“]$", r"\1", node.value)

    def _mapping(self, node: yaml.MappingNode, at: Location) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, line = str(self._plain(key_node, at)), key_node.start_mark.line + 1
            if key in own:
                raise ConfigError(
                    t(
                        "{path}:{line}: {key}: this key is repeated (first on line {first}). Keep "
                        "one of the two.",
                        path=self._path,
                        line=line,
                        key=_dotted((*at, key)),
                        first=self._lines[*at, key],
                    )
                )
            self._lines[*at, key] = line
            value = self._plain(value_node, (*at, key))
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                own[key] = value
        return merged | own

    def _problem(self, schema: type[BaseModel], error: ErrorDetails) -> str:
        at = tuple(part for part in error["loc"] if part != "[key]")
        wanted = wanted_by(error)
        is_settings = schema in (Config, AgentSettings) and len(at) == 1
        if error["type"] == "extra_forbidden" and is_settings and (file := _file_for(str(at[0]))):
            advice = t("this key belongs in {file}", file=file)
        elif error["type"] == "extra_forbidden":
            advice = t("unknown key. {hint}", hint=suggest(str(at[-1]), _keys_beside(schema, at)))
        elif error["type"] == "missing":
            advice = t("this key is missing. Add it.")
        elif error["type"] == "string_pattern_mismatch":
            advice = t("name it with up to 40 letters, digits, - and _")
        elif wanted and error["type"] != "string_too_short":
            is_empty = error["input"] == ""
            advice = (
                t("it has no value. Give {wanted}", wanted=wanted)
                if is_empty
                else t("give {wanted}", wanted=wanted)
            )
        else:
            advice = complaint_in(error).replace("Input should", "it should")
        return self.fault(at, advice)

    def fault(self, at: Location, advice: str) -> str:
        known = (at[:length] for length in range(len(at), 0, -1) if at[:length] in self._lines)
        line = self._lines.get(next(known, ()), 1)
        return f"{self._path}:{line}: {_dotted(at)}: {advice}{'' if advice[-1] in '.?' else '.'}"


def first_fault(invalid: ValidationError) -> str:
    """For settings that come from a form or a call, and so have no line."""
    error = invalid.errors()[0]
    return ": ".join([*map(str, error["loc"]), complaint_in(error)]) + "."


def _fix_for(problem: str) -> str:
    by_sign = {
        "\\t": t("Indent with spaces, not tabs"),
        "'`'": t("Remove the backticks"),
        "mapping values": t(
            "Check its indentation, and put quotes around a value that has a colon"
        ),
    }
    fixes = (fix for sign, fix in by_sign.items() if sign in problem)
    return next(fixes, t("Check its indentation and quotes"))


def _file_for(key: str) -> str | None:
    if key in AgentSettings.model_fields:
        return t("an agent's agent.yaml")
    return "config.yaml" if key in Config.model_fields else None


def _dotted(at: Location) -> str:
    return ".".join(part for part in at if isinstance(part, str))


def _keys_beside(schema: type[BaseModel], at: Location) -> list[str]:
    for part in at[:-1]:
        if field := schema.model_fields.get(str(part)):
            schema = _section_in(field.annotation) or schema
    return list(schema.model_fields)


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
