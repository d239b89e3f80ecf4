"""An artifact as a Markdown document."""

import re
from typing import Any

from crew.flows.fields import Field, Fields
from crew.text import in_english, t, translated


@in_english()  # A saved one is compared with this, to tell whether someone has edited it.
def document(kind: str, fields: Fields, data: dict[str, Any]) -> str:
    sections = (
        f"## {title_of(key)}\n\n{section(field, data[key])}" for key, field in fields.items()
    )
    return "\n\n".join([f"# {title_of(kind)}", *sections]) + "\n"


def title_of(key: str) -> str:
    return key.replace("_", " ").replace("-", " ").capitalize()


def section(field: Field, value: Any) -> str:
    if not field.is_list:
        return _item(field, value)
    items = [_item(field, item) for item in value]
    if field.item_type == "file":
        return "\n\n".join(items) or t("None.")
    return "\n".join("- " + item.replace("\n", "\n  ") for item in items) or t("None.")


def _item(field: Field, value: Any) -> str:
    if field.item_type == "file":
        return f"`{value['path']}`\n\n{_fenced(value['content'])}"
    if field.item_type in ("code", "mermaid"):
        return _fenced(value, "mermaid" if field.item_type == "mermaid" else "")
    if field.item_type == "path":
        return f"`{value}`"
    if field.item_type == "boolean":
        return t("Yes") if value else t("No")
    if field.inner:
        return "  \n".join(_member(key, inner, value[key]) for key, inner in field.inner.items())
    return str(value).strip()


def _member(key: str, field: Field, value: Any) -> str:
    if field.is_list and not field.inner:
        text = ", ".join(_item(field, item) for item in value) or t("none")
    else:
        text = section(field, value)
    return f"**{translated(title_of(key))}:**" + (f"\n\n{text}\n" if "\n" in text else f" {text}")


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"
