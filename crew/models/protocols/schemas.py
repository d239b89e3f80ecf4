"""A tool's parameters in the part of JSON Schema that every provider takes.

What is sent is only a guide to the model. A call is still checked against the whole schema.
"""

from typing import Any

_CHOICES = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_CHOICES, "$ref", "not", "enum", "const", "if", "then", "else")
_NAMED_SCHEMAS = ("properties", "$defs", "definitions")
_ANYTHING = {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "object")]}
DEEPEST = 40
LARGEST_COUNT = 1000  # llama.cpp unrolls a count into its grammar, and drops one that gets too big.


def acceptable(schema: dict[str, Any]) -> dict[str, Any]:
    """Anthropic and OpenAI want one plain object at the top, and Gemini every array's items."""
    properties, required = _fields(schema, schema, 0)
    top = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_TOP}
    mended: dict[str, Any] = _mended(
        top | {"type": "object", "properties": properties, "required": required}, 0
    )
    return mended


def _fields(node: Any, root: dict[str, Any], depth: int) -> tuple[dict[str, Any], list[str]]:
    """The properties of all its branches, and those that every branch requires."""
    if not isinstance(node, dict) or depth > 3:
        return {}, []
    properties, required = dict(_typed(node, "properties", dict)), _typed(node, "required", list)
    groups = {key: _typed(node, key, list) for key in _CHOICES}
    groups["allOf"] = [*groups["allOf"], _target_of(node, root)]
    for key, branches in groups.items():
        found = [_fields(branch, root, depth + 1) for branch in branches[:50]]
        for own, wanted in found:
            for name, each in own.items():
                properties[name] = _either(properties[name], each) if name in properties else each
            always = (n for n in wanted if key == "allOf" or all(n in other for _, other in found))
            required = [*required, *(name for name in always if name not in required)]
    return properties, required


def _either(one: Any, other: Any) -> Any:
    choices = one["anyOf"] if isinstance(one, dict) and one.keys() == {"anyOf"} else [one]
    return one if other == one or other in choices else {"anyOf": [*choices, other]}


def _target_of(node: dict[str, Any], root: dict[str, Any]) -> Any:
    section, _, name = str(node.get("$ref")).removeprefix("#/").partition("/")
    return _typed(root, section, dict).get(name)


def _mended(node: Any, depth: int) -> Any:
    if not isinstance(node, dict) or depth > DEEPEST:
        return node if isinstance(node, dict) else _ANYTHING
    node = {key: value for key, value in node.items() if not _is_left_out(key, value)}
    for key in filter(node.__contains__, _NAMED_SCHEMAS):
        node[key] = {n: _mended(each, depth + 1) for n, each in _typed(node, key, dict).items()}
    for key in filter(node.__contains__, (*_CHOICES, "prefixItems")):
        node[key] = [_mended(each, depth + 1) for each in _typed(node, key, list)]
    if isinstance(node.get("additionalProperties"), dict):
        node["additionalProperties"] = _mended(node["additionalProperties"], depth + 1)
    if "array" in [node.get("type"), *_typed(node, "type", list)]:
        items = node.get("items") or node.get("prefixItems")
        node["items"] = _mended({"anyOf": items} if isinstance(items, list) else items, depth + 1)
    named = _typed(node, "properties", dict)
    required = [name for name in _typed(node, "required", list) if str(name) in named]
    node.pop("required", None)
    return node | {"required": required} if required else node


def _is_left_out(key: str, value: Any) -> bool:
    is_count = key in ("maxLength", "maxItems") and isinstance(value, int)
    return key == "$schema" or (is_count and value > LARGEST_COUNT)


def _typed(node: dict[str, Any], key: str, kind: type) -> Any:
    """A server's schema may have anything anywhere."""
    return node[key] if isinstance(node.get(key), kind) else kind()
