import re
import subprocess
import sys
import time
from html import escape, unescape

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from crew.telegram.formatting import spans_of
from web import markdown_rules
from web.markdown import markdown
from web.typesetting import client
from web.typesetting.colours import as_coloured
from web.typesetting.mathml import as_mathml

# Eight to the power of nine letters.
ENDLESS = r"\newcommand{\a}[1]{" + "{#1}" * 8 + "}" + r"\a{" * 9 + "x" + "}" * 9


def text_of(html):
    return unescape(re.sub("<[^>]*>", "", html)).strip()


def code_in(html):
    return BeautifulSoup(html, "lxml").select_one("pre code")


def test_code_is_coloured_by_its_stated_language_and_keeps_its_text():
    code = '\n\tif a < "<b>&amp;":  # é\n\n        pass  '
    html = markdown(f"```Python title=x\n{code}\n```")
    assert code_in(html).text == code and "style=" not in html
    assert [span.text for span in code_in(html).select(".c-keyword")] == ["if", "pass"]


@pytest.mark.parametrize(
    "text",
    [
        "```\nimport os\n```",
        "```nosuch\nimport os\n```",
        '```"><img>\nimport os\n```',
        "    import os",
        "```python\n" + "import os\n" * 2001 + "```",
    ],
    ids=["unnamed", "unknown", "markup", "indented", "long"],
)
def test_other_code_is_plain_and_can_still_be_copied(text):
    html = markdown(text)
    assert not code_in(html).find() and "<img" not in html and 'aria-label="Copy"' in html


@given(st.text("a1 \t\n\"'<>&#$\\{}/*-:"), st.sampled_from(["python", "bash", "json", "diff"]))
@settings(deadline=None)
def test_colour_changes_no_character(code, language):
    assert unescape(re.sub("<[^>]*>", "", as_coloured(code, language))) == code


@pytest.mark.parametrize(
    "text",
    [
        r"\(x\)",
        r"so \( a_1 * b_2 * c \), then",
        r"\[ E = mc^2 \]",
        "$$x$$",
        "the $x^2$-axis",
        "the $n$th of them",
        "$f(x)$ costs $5",
        r"$\sin x \in [0, 1)$",
        "$$\na\n=\nb\n- c\n\n+ d\n$$",
        "So:\n\\[\na\n=\nb\n\\]\nand on.",
        "1. So:\n   $$\n   a\n   - b\n   $$\n2. Next",
        "> $$\n> a = b\n> $$",
        r"$$\begin{aligned} a &= b \\[2mm] c &= d \end{aligned}$$",
        r"$$a = 1 \\ b = 2$$",
        "| h |\n|-|\n| $x_1$ |",
    ],
)
def test_a_formula_is_typeset(text):
    html = markdown(text)
    assert html.count("<math") == 1 and not re.search(r"<code|<h\d|<ul|<em|<br|\\|\$\$", html)


def test_the_end_of_one_formula_does_not_begin_another():
    html = markdown("First $$\nx = 1\n$$\ny = $$\nz = 2\n$$")
    assert [text_of(each) for each in re.findall("<math.*?</math>", html)] == ["x=1", "z=2"]


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "$5-$10, or $5/$6",
        "5$ or 10$",
        "from $5 to 10$",
        "$5 (US$)",
        "US$5 = CA$7",
        "rated $$ or $$$",
        "$HOME/$USER and $PATH:$HOME",
        "${a}_${b} and $a$b",
        'test "$x" = "$y"',
        "x=$1; y=$? and $a=$(b)",
        "kill $$; pid=$$",
        "$A$1 + $B$2",
        "$$\nx = 1",
    ],
)
def test_prices_and_variables_stay_text(text):
    html = markdown(text)
    assert text_of(html) == text and "<math" not in html


@pytest.mark.parametrize(
    "text",
    [
        "$100 = R$ 540",
        "$50 ≈ A$ 76.",
        "$20-30$ a night",
        "Use $1,$2,$@,$#",
        "cp a.$$ b.$$",
        r"$HOME\Documents costs 5$",
    ],
)
def test_other_uses_of_the_dollar_sign_stay_text(text):
    assert text_of(markdown(text)) == text


def test_a_sign_is_not_lost_and_gains_no_backslash():
    assert text_of(markdown(r"\(a \not= \text{5%} + \text{b\_c}\)")) == "a≠5%+b_c"


def test_escaped_brackets_and_code_are_no_formulas():
    html = markdown(r"file\(s\) \[1\] \(see above\) \$x\$ `$x^2$`")
    assert text_of(html) == "file(s) [1] (see above) $x$ $x^2$"


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{a}",
        r"\nosuch x",
        "x^",
        r"\left( x",
        r"a \not< b",
        r"\begin{array}{c|c} 1 & 2 \end{array}",
        r"x\phantom{y}",
        r"\sqrt{" * 60 + "x" + "}" * 60,
    ],
)
def test_latex_that_fails_is_shown_as_code(latex):
    assert markdown(rf"\({latex}\)") == f"<p><code>\\({escape(latex)}\\)</code></p>\n"


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<img src=x onerror=alert(1)></math><script>}",
        r"\text{&#x3C;img&#x3E;&#x202e;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x} \class{approval}{y}",
        r'\color{red" onclick="x}{y}',
        r"\hspace{-9999em}x\rule{999em}{999em}",
    ],
)
def test_a_formula_brings_no_markup_of_its_own(latex):
    html = markdown(rf"\({latex}\)")
    inside = BeautifulSoup(html, "lxml").select("math *")
    assert inside and all(each.name.startswith("m") and not each.attrs for each in inside)
    assert "\u202e" not in html


def test_styles_become_letters_and_a_percent_sign_hides_nothing():
    assert text_of(as_mathml(r"\mathbf{v1} \mathbb{RZ} \boldsymbol{\alpha}", False)) == "𝐯𝟏ℝℤ𝜶"
    assert text_of(as_mathml("5% + x", False)) == "5%+x"


def test_telegram_still_shows_a_formula_as_code():
    [span] = spans_of(r"\(x^2\)")
    assert (span.text, span.styles[0].tag) == (r"\(x^2\)", "code")


def test_what_takes_too_long_is_plain_and_holds_up_nothing_else(monkeypatch):
    monkeypatch.setattr(markdown_rules, "TYPESETTING_SECONDS", 0.5)
    began = time.monotonic()
    html = markdown("\n\n".join(rf"\({ENDLESS} {n}\)" for n in range(100)))
    assert html.count("<code>") == 100 and time.monotonic() - began < 30
    assert "<math" in markdown("$after^2$")


def test_a_lexer_that_takes_too_long_leaves_its_code_whole():
    code = '"\\' * 9900
    assert code_in(markdown(f"```js\n{code}\n```")).text == code
    assert "c-keyword" in markdown("```js\nlet after\n```")


def test_the_process_ends_when_idle_and_comes_back(monkeypatch):
    monkeypatch.setattr(client, "IDLE_SECONDS", 1)
    typesetter = client.Typesetter()
    assert typesetter.ask("maths", "x", False)
    typesetter._process.wait(30)
    assert typesetter.ask("maths", "y", False)
    typesetter.stop()


def test_the_server_itself_loads_no_library_for_colours_or_maths():
    heavy = {"pygments", "rich", "latex2mathml"}
    imports = "import sys, crew.cli.main, web.server, web.markdown_rules"
    check = f"{imports}; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
