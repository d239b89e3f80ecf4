"""What an owner can read must come from t(). test_catalog.py then requires its Vietnamese."""

import ast
import re

import pytest

from tests.crew.text.test_catalog import ROOT, is_t, modules, name_of

EXEMPT = (
    *("crew/cli/", "crew/admin/", "crew/evals/"),  # Only the command line shows these.
    "web/api/",  # Scripts read these.
    # These end a start, before there is a page or a bot.
    *("crew/base/home.py", "crew/db/opening.py", "crew/db/upgrading.py"),
    *("web/server.py", "workflows/server/process.py"),
)
# Besides the errors: why a step fails or waits, and what is told or said in a chat.
SINKS = {"Fail", "Retry", "Blocked", "Explanation", "InvalidArtifact", "ScriptFault"}
SINKS |= {"Notice", "Stuck", "add_notice", "tell", "post_on_page", "say", "require_confirmation"}
# These read what the owner has typed, and a form shows their ValueErrors.
READERS = ("crew/config/", "crew/flows/", "crew/kits/", "crew/scripts/", "crew/text/")
# Every sentence in these is a finding, which the page shows.
FINDINGS = (
    "crew/flows/soundness.py",
    "workflows/server/check.py",
    "workflows/server/kit_review.py",
)
PROSE = re.compile(r"(?<![\w/-])[A-Za-z]{2,}[,.:]? [a-z{]|\} [a-z]{2,}\b(?!:)")


def is_prose(text):
    return PROSE.search(text) and not text.startswith("/")  # Or it is a command.


def owners_errors():
    classes = [n for m in modules().values() for n in ast.walk(m) if isinstance(n, ast.ClassDef)]
    found = {"CrewError", "ScriptFault", "UnclearDate"}
    while more := {c.name for c in classes if found & set(map(name_of, c.bases))} - found:
        found |= more
    return found


def sentences_in(node, values=None):
    """Those that t() has not made. `values` holds what each variable in sight is ever given."""
    values = dict(values or {})
    match node:
        case ast.Expr(ast.Constant()):  # A docstring.
            return
        case ast.Call(keywords=inner) if is_t(node):
            pass
        case ast.Name(name):
            inner = values.pop(name, [])
        case ast.Constant(str(text)):
            inner = []
            yield from [node] if is_prose(text) else []
        case ast.JoinedStr(parts):
            inner = [part for part in parts if isinstance(part, ast.FormattedValue)]
            text = "".join("{}" if part in inner else part.value for part in parts)
            yield from [node] if is_prose(text) else []
        case ast.Compare():
            return
        case ast.Call(func, args, keywords):  # What it is given may be anything.
            is_text = name_of(func) in ("strip", "join", "format", "redact", "storable", "excerpt")
            inner = [func, *args, *keywords] if is_text or not values else []
        case _:
            inner = ast.iter_child_nodes(node)
    for child in inner:
        yield from sentences_in(child, values)


def assigned_in(statements):
    values = {}
    for node in statements:
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and node.value:
                values.setdefault(target.id, []).append(node.value)
    return values


def messages_in(call, sinks):
    name, arguments = name_of(call.func), [*call.args, *call.keywords]
    if name == "partial":
        name = name_of(arguments.pop(0))
    if name == "Explanation":  # The rest is for the terminal and the API.
        return arguments[:1]
    return arguments if name in sinks else []


def untranslated(tree, sinks):
    for function in (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)):
        if "terminal" in (ast.get_docstring(function) or ""):  # It says that it is for that.
            continue
        values = {"": []} | assigned_in(tree.body) | assigned_in(ast.walk(function))
        for call in (n for n in ast.walk(function) if isinstance(n, ast.Call)):
            for message in messages_in(call, sinks):
                yield from sentences_in(message, values)


def test_every_error_reason_and_notice_for_the_owner_is_made_by_t():
    sinks, found = SINKS | owners_errors(), set()
    for path, tree in modules().items():
        if path in FINDINGS:
            nodes = sentences_in(tree)
        elif not path.startswith(EXEMPT):
            nodes = untranslated(
                tree, sinks | {"ValueError"} if path.startswith(READERS) else sinks
            )
        else:
            continue
        found |= {f"{path}:{node.lineno}: {ast.unparse(node)[:70]}" for node in nodes}
    assert not found, "\n".join(sorted(found))


@pytest.mark.parametrize(
    "body",
    [
        'raise NotFound("There is none.")',
        'raise errors.NotFound(f"{name} is gone.".strip())',
        'why = f"{name} is gone."; return partial(Fail, why)',
        'raise NotFound(t("Not found.") + " Try another.")',
        'raise NotFound(t("Not found: {why}.", why=why or "no reason given"))',
    ],
)
def test_the_search_finds_english_however_it_gets_there(body):
    assert list(untranslated(ast.parse(f"def f(): {body}"), SINKS | owners_errors()))


def test_the_templates_have_no_words_of_their_own():
    found = []
    for template in sorted((ROOT / "web/templates").rglob("*.html")):
        html = re.sub(r"(?ms)^\s*%[^\n]*|<%.*?%>|\{\{.*?\}\}", "", template.read_text())
        labels = re.findall(r'(?:title|placeholder|aria-label|data-confirm|alt)="([^"]*)"', html)
        texts = (*labels, *re.split(r"<[^>]*>", html))
        found += [(template.name, text.strip()) for text in texts if PROSE.search(text)]
    assert found == [("setup.html", "Chat completions")]  # The name of a protocol.
