import ast
import re
from functools import cache
from pathlib import Path

import bottle

from crew.agents import templates
from crew.base.files import read_text
from crew.flows import library
from crew.flows.documents import title_of
from crew.text import catalog

ROOT = Path(__file__).parents[3]


@cache
def modules():
    packages = ("crew", "tasks", "web", "workflows")
    paths = (path for name in packages for path in sorted((ROOT / name).rglob("*.py")))
    return {str(path.relative_to(ROOT)): ast.parse(path.read_text()) for path in paths}


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def is_t(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "t"


@cache
def calls_to_t():
    """In the code and in the templates."""
    pages = sorted((ROOT / "web/templates").rglob("*.html"))
    compiled = [ast.parse(bottle.SimpleTemplate(page.read_text()).code) for page in pages]
    return [n for tree in (*modules().values(), *compiled) for n in ast.walk(tree) if is_t(n)]


def shipped_texts():
    """What the page shows of the ready-made agents and the built-in flows."""
    for settings in templates.available().values():
        yield from (settings.name, settings.description)
    for path in sorted(library.BUILT_IN.glob("*.yaml")):
        code = library.code_path_of(path)
        flow = library.checked(path, read_text(path), code, read_text(code)).definition
        yield from (path.stem, flow.description, *flow.inputs, *flow.roles, *flow.artifacts)
        for given in flow.inputs.values():
            yield from (given.instruction, *given.choices)
        for kind in flow.artifacts:
            yield from texts_of(flow.fields_of(kind))


def texts_of(fields):
    for key, field in fields.items():
        yield from (title_of(key), field.instruction.strip(), *texts_of(field.inner))


def fixed_texts():
    written = (call.args[0].value for call in calls_to_t())
    return list(dict.fromkeys(filter(None, (*written, *shipped_texts()))))


def test_the_vietnamese_catalog_has_every_text_and_no_others():
    assert set(catalog("vi")) == set(fixed_texts())


def test_no_text_is_in_the_catalog_twice():
    lines = "".join(p.read_text() for p in (ROOT / "crew/text/locales/vi").glob("*.yaml"))
    assert len(re.findall(r'(?m)^"', lines)) == len(catalog("vi"))


def test_a_translation_keeps_its_placeholders():
    for english, translated in catalog("vi").items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translated)), english


def test_every_text_can_be_filled_in_with_what_its_call_gives():
    for call in calls_to_t():
        english, given = call.args[0].value, dict.fromkeys(each.arg for each in call.keywords)
        if None not in given:  # Which stands for **values.
            for text in (english, catalog("vi").get(english, "")):
                text.format(**given)


def test_nothing_is_translated_on_import_when_no_language_is_known():
    def on_import(node):
        if is_t(node):
            yield node.lineno
        elif not isinstance(node, ast.FunctionDef | ast.Lambda):
            for child in ast.iter_child_nodes(node):
                yield from on_import(child)

    assert [f"{path}:{n}" for path, tree in modules().items() for n in on_import(tree)] == []
