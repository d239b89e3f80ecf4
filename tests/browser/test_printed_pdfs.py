"""PDFs as a browser prints them."""

import re

import pytest

from crew.reading.pdf_reader import read


@pytest.fixture
def printed(browser, tmp_path):
    page = browser.new_page()

    def lines(html):
        page.set_content(html)
        page.pdf(path=tmp_path / "a.pdf")
        return read(str(tmp_path / "a.pdf"), [1], 0)["pages"][0]["text"].splitlines()

    yield lines
    page.close()


def test_wordy_cells_stay_in_their_rows_and_prose_stays_in_its_columns(printed):
    sizes = {1: (50, 50), 2: (2, 2), 3: (40, 60), 4: (60, 40)}
    rows = (f"<tr><td>{f'name{n} ' * a}<td>{f'dose{n} ' * b}" for n, (a, b) in sizes.items())
    table = f"<table style='width: 100%; table-layout: fixed'>{''.join(rows)}</table>"
    for style in ("vertical-align: top", "padding: 8px", "text-align: center"):
        lines = printed(f"<style>td {{ {style} }}</style>{table}")
        numbers = re.findall(r"\d", " ".join(lines))
        assert numbers == sorted(numbers) and "" not in lines, style

    words = [f"word{n}" for n in range(300)]
    parts = " ".join(words[:150]), " ".join(words[150:])
    lines = printed("".join(f"<h2>Part</h2><div style='columns: 2'>{part}</div>" for part in parts))
    assert re.findall(r"word\d+", " ".join(lines)) == words


def test_small_words_beside_a_large_number_are_not_raised(printed):
    html = """<p style="display: flex; gap: 8px; align-items: center">
        <span>Total due</span><b style="font-size: 48px">120</b><span>EUR by Friday</span></p>
        <p>Due <b style="font-size: 30px; vertical-align: middle">7</b> days</p>
        <p><b style="font-size: 48px">3</b> <span style="vertical-align: 20px">rooms</span></p>"""
    html += "<p style='font-size: 40px'>$19<sup style='font-size: 16px'>99</sup></p>"
    html += "<p>x<sup>2</sup>3, 1<sup>1</sup>/<sub>2</sub>, e<sup>max</sup></p>"
    assert [" ".join(line.split()) for line in printed(html)] == [
        "Total due 120 EUR by Friday",
        "Due 7 days",
        "3 rooms",
        "$19^99",
        "x^(2)3, 1 1/2, e^(max)",
    ]
