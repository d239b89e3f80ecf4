import ast
import re
from functools import cache
from pathlib import Path

import bottle

from crew.text import catalog

ROOT = Path(__file__).parents[3]


@cache
def fixed_texts():
    """The first argument of every call to t(), in the code and in the templates."""
    packages = ("crew", "web", "workflows")
    sources = [
        path.read_text() for name in packages for path in sorted((ROOT / name).rglob("*.py"))
    ]
    for template in sorted((ROOT / "web/templates").rglob("*.html")):
        sources.append(bottle.SimpleTemplate(template.read_text()).code)
    nodes = (node for source in sources for node in ast.walk(ast.parse(source)))
    calls = (n for n in nodes if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "t")
    return list(dict.fromkeys(call.args[0].value for call in calls))


def test_the_vietnamese_catalog_has_every_text_and_no_others():
    assert set(catalog("vi")) == set(fixed_texts())


def test_a_translation_keeps_its_placeholders():
    for english, translated in catalog("vi").items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translated)), english
