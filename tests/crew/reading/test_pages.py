import pytest

from crew.reading.fetching import Fetched
from crew.reading.pages import readable

MENU = "".join(f"<li><a href=/section/{n}>Section number {n}</a></li>" for n in range(120))
STORY = "<p>The river rose through the night, and by morning the lower town was cut off.</p>"
STORY += "".join(
    f"<p>On day {n}, boats brought bread and blankets to those who had stayed at home.</p>"
    for n in range(30)
)


def read(html):
    return readable(Fetched("https://news.example/", "text/html", None, html.encode(), False))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> for $19<sup>99</sup>", "10^6 for $19^99"),
        ("H<sub>2</sub>O, x<sup>n+1</sup>, Crew<sup>®</sup>", "H_2O, x^(n+1), Crew®"),
        ("x<sup>2</sup>3, a<sub>1</sub><span>0.5</span>", "x^(2)3, a_(1)0.5"),
        ("1<sup>1</sup>/<sub>2</sub> or <sup>3</sup>&frasl;<sub>4</sub>", "1 1/2 or 3/4"),
        ("<math><mroot><mi>x</mi><mn>3</mn></mroot></math>", "(x)^(1/(3))"),
        ("<math><munderover><mo>∑</mo><mn>1</mn><mn>9</mn></munderover></math>", "∑_1^9"),
        ("<math><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr>", "[1, 2; 3]"),
        ("<math><mi>f</mi><mfenced><mn>1</mn><mn>2</mn></mfenced></math>", "f(1, 2)"),
        ("<strike>20</strike>15", "~~20~~15"),
        ("<math><mfrac><msup><mn>2</mn><mn>5</mn></msup><mn>3</mn></mfrac></math>", "(2^5)/(3)"),
        ("<math alttext='a^2'><mi>a</mi><mn>2</mn></math>", "$a^2$"),
    ],
)
def test_what_is_raised_lowered_or_struck_keeps_its_meaning(html, text):
    assert read(html) == text


@pytest.mark.parametrize(
    "layout",
    [
        "<ul>{menu}</ul><main><h1>Flood</h1>{story}</main>",
        "<main><ul>{menu}</ul><article><h1>Flood</h1>{story}</article></main>",
        "<div><ul>{menu}</ul></div><div><h1>Flood</h1>{story}</div>",
        "<table><tr><td><ul>{menu}</ul></td><td><h1>Flood</h1>{story}</td></tr></table>",
    ],
)
def test_the_article_comes_first_and_nothing_is_dropped(layout):
    text = read(f"<title>News</title>{layout.format(menu=MENU, story=STORY)}<p>Call 555</p>")
    assert text.startswith("News\n\n# Flood\n\nThe river rose")
    assert text.count("Section number") == 120 and "Call 555" in text and "stood above" in text


def test_a_page_with_no_menu_keeps_its_order():
    text = read(f"<aside>{'<p>Short note.</p>' * 300}</aside><div>{STORY}</div>")
    assert text.startswith("Short note.") and "stood above" not in text


def test_bytes_that_do_not_fit_the_charset_are_named():
    page = Fetched("u", "text/csv", "utf-8", "Müsli".encode("cp1252"), False)
    assert "1 character(s) are lost" in readable(page)


@pytest.mark.parametrize(
    ("html", "needs_it"),
    [
        ("<title>Shop</title><div id=root></div><script src=a.js></script>", True),
        (
            "<header>Shop, since 1990</header><app-root></app-root><script type=module></script>",
            True,
        ),
        ("<noscript>You need to enable JavaScript.</noscript><h1>Shop</h1>", True),
        ("<title>Shop</title><div>Loading…</div><script src=a.js></script>", True),
        ("<title>Shop</title><body><script src=a.js></script></body>", True),
        (f"<div id=root></div><noscript>This app needs JavaScript.</noscript>{STORY}", True),
        ("<div id=app>Loading</div><p>Since 1990</p><script src=a.js></script>", True),
        (
            "<p>Status: loading</p><div id=content><img></div><script src=counter.js></script>",
            False,
        ),
        ("<h1>Closed on Mondays</h1><script src=counter.js></script>", False),
        ("<main></main><script type='application/ld+json'>{}</script>", False),
        (f"<noscript>Comments need JavaScript.</noscript>{STORY}<div id=app></div>", False),
    ],
)
def test_a_page_that_scripts_would_fill_says_so(html, needs_it):
    assert ("seems to need JavaScript" in read(html)) == needs_it
