"""An artifact as a form, with a control for each value, and that form read back.

A control is named by its value's place, as in `field.files.0.content`.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Any

from crew.flows.documents import title_of
from crew.flows.fields import Field, Fields
from crew.text import t, translated
from workflows.server.editing import as_shown

ROOT = "field"
_CODE = ("code", "mermaid")
_ONE_LINE = ("path", "integer", "number")


@dataclass
class Control:
    name: str
    label: str
    look: str  # line, text, lines, code or choice; or group, item or new, which hold others.
    value: str = ""
    hint: str = ""
    choices: list[str] = field(default_factory=list)
    inner: list["Control"] = field(default_factory=list)


def controls(fields: Fields, data: dict[str, Any] | None, at: str = ROOT) -> list[Control]:
    return [
        _control(declared, data[key] if data else None, f"{at}.{key}", translated(title_of(key)))
        for key, declared in fields.items()
    ]


def _control(declared: Field, value: Any, name: str, label: str) -> Control:
    hint = translated(declared.instruction.strip())
    if not declared.is_list:
        return _single(declared, value, name, label, hint)
    texts = [_shown(item) for item in value or []]
    is_plain = not (declared.inner or declared.item_type in _CODE)
    if is_plain and all(text and text == text.strip() and "\n" not in text for text in texts):
        return Control(name, label, "lines", "\n".join(texts), f"{hint} {t('One on each line.')}")
    items = []
    for position, item in enumerate([*(value or []), None]):
        own = _single(declared, item, f"{name}.{position}", label, "")
        look, title = ("new", t("Add one")) if item is None else ("item", f"{label} {position + 1}")
        items.append(Control(own.name, title, look, inner=own.inner or [own]))
    return Control(name, label, "group", hint=hint, inner=items)


def _single(declared: Field, value: Any, name: str, label: str, hint: str) -> Control:
    kind = declared.item_type
    if declared.inner:
        inner = controls(declared.inner, value, name)
        if kind == "file":
            inner[-1].look = "code"
        return Control(name, label, "group", hint=hint, inner=inner)
    if choices := ["true", "false"] if kind == "boolean" else declared.choices:
        unset = [""] if value is None else []
        return Control(name, label, "choice", _shown(value), hint, [*unset, *choices])
    look = "code" if kind in _CODE else "line" if kind in _ONE_LINE else "text"
    return Control(name, label, look, _shown(value), hint)


def _shown(value: Any) -> str:
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return as_shown(text.replace("\r\n", "\n"))


def read(fields: Fields, form: dict[str, str], was: Any, at: str = ROOT) -> dict[str, Any]:
    """What is left as it was shown keeps its exact value, line ends and control characters too."""
    return {
        key: _read(declared, form, was[key] if was else None, f"{at}.{key}")
        for key, declared in fields.items()
    }


def _read(declared: Field, form: dict[str, str], was: Any, name: str) -> Any:
    if not declared.is_list:
        return _read_single(declared, form, was, name)
    old = was or []
    if name in form:
        by_look = {_shown(item): item for item in old}
        lines = filter(None, map(str.strip, form[name].split("\n")))
        return [by_look[line] if line in by_look else _typed(declared, line) for line in lines]
    items = []
    for position in takewhile(lambda n: f"item.{name}.{n}" in form, count()):
        at, before = f"{name}.{position}", old[position] if position < len(old) else None
        if f"remove.{at}" not in form and (before is not None or _is_filled(form, at)):
            items.append(_read_single(declared, form, before, at))
    return items


def _is_filled(form: dict[str, str], at: str) -> bool:
    return any(text.strip() for name, text in form.items() if f"{name}.".startswith(f"{at}."))


def _read_single(declared: Field, form: dict[str, str], was: Any, name: str) -> Any:
    if declared.inner:
        return read(declared.inner, form, was, name)
    typed = form.get(name, "")
    return was if was is not None and typed == _shown(was) else _typed(declared, typed)


def _typed(declared: Field, text: str) -> Any:
    """What is not of its type stays text, for the validation to name."""
    kind = declared.item_type
    with suppress(ValueError, KeyError):
        if kind == "boolean":
            return {"true": True, "false": False}[text.strip().lower()]
        if kind in ("integer", "number"):
            return int(text) if kind == "integer" else float(text)
    return text.strip() if kind == "path" else text
