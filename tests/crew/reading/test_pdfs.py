from io import BytesIO

import pypdf
import pytest
from pypdf import annotations
from pypdf.generic import ArrayObject, ContentStream, FloatObject, read_object

from crew.reading.pdf_reader import read
from crew.reading.pdfs import read_pdf

ARABIC = "مرحباسعي"  # The font R has these in place of A, B, C and so on.
FONTS = f"""<< /Font << /F << /Subtype /Type1 /BaseFont /Helvetica >>
/R << /Subtype /Type1 /BaseFont /Helvetica /FirstChar 32 /Widths [{"500 " * 64}]
/Encoding << /Differences [65 {" ".join(f"/uni{ord(each):04X}" for each in ARABIC)}] >> >> >> >>"""


def parsed(text):
    return read_object(BytesIO(text.encode()), None)


def at(x, y, text, size=10, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET"


def document(*drawn):
    writer = pypdf.PdfWriter()
    page, content = writer.add_blank_page(600, 600), ContentStream(None, writer)
    content.set_data(" ".join(drawn).encode())
    page.replace_contents(content)
    page["/Resources"].update(parsed(FONTS))
    return writer


@pytest.fixture
def lines_of(tmp_path):
    def lines(writer):
        writer.write(tmp_path / "a.pdf")
        return read(str(tmp_path / "a.pdf"), [1], 0)["pages"][0]["text"].splitlines()

    return lines


@pytest.mark.parametrize("way", ["by rows", "by columns", "turned"])
def test_an_amount_stays_under_its_heading(lines_of, way):
    rows = [
        {20: "Date", 60: "Details", 200: "Paid out", 250: "Paid in", 300: "Balance"},
        {20: "1 May", 60: "Transfer", 212: "40.00", 311: "60.00"},
        {20: "2 May", 60: "Transfer", 256: "40.00", 306: "100.00"},
        {20: "3 May", 60: "little still till fill, illicit lilies list it", 256: "11.00"},
    ]
    cells = [(x, 500 - 14 * n, text) for n, row in enumerate(rows) for x, text in row.items()]
    drawn = [at(*cell) for cell in (sorted(cells) if way == "by columns" else cells)]
    head, *body = lines_of(document("0 1 -1 0 600 0 cm" * (way == "turned"), *drawn))

    def under(title):
        start = head.index(title)
        return [line[start - 1 : start + len(title) + 1].strip() for line in body]

    assert under("Paid out") == ["40.00", "", ""] and under("Paid in") == ["", "40.00", "11.00"]


def test_columns_of_prose_follow_one_another_with_their_hyphens(lines_of):
    left = ["The first column of this page is inter-", "national news, and it goes on for a"]
    left.append("few lines before the second starts.")
    right = [f"Line {n} of the second column is here" for n in range(3)]
    columns = ((20, left), (300, right))
    drawn = (at(x, 500 - 12 * n, line) for x, lines in columns for n, line in enumerate(lines))
    assert lines_of(document(*drawn)) == [*left, "", *right]


def test_raised_and_lowered_text_is_marked(lines_of):
    text = "(Area 10) Tj /F 6 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( of CO) Tj /F 6 Tf -2 Ts (2) Tj"
    assert lines_of(document(f"BT /F 10 Tf 20 500 Td {text} ET")) == ["Area 10^6 of CO_2"]


def test_arabic_is_in_reading_order_and_its_numbers_are_not_reversed(lines_of):
    text, note = lines_of(document(at(20, 500, "1,250 BGF EDCBA", font="R")))
    assert text == "مرحبا سعر 1,250" and "can go wrong" in note


def test_a_form_and_its_comments_are_read(lines_of):
    writer = document(at(20, 500, "Surname"), at(20, 470, "Insured"), at(20, 440, "Rent is 900"))
    fields = [
        "/FT /Tx /T (f1) /V (Nguyen) /Rect [90 495 200 512]",
        "/FT /Btn /T (yes) /V /On /AS /On /AP << /N << /On << >> >> >> /Rect [90 467 102 479]",
        "/FT /Btn /T (no) /V /Off /AS /Off /AP << /N << /On << >> >> >> /Rect [120 467 132 479]",
    ]
    added = [writer.add_annotation(0, parsed(f"<< /Subtype /Widget {each} >>")) for each in fields]
    writer.root_object.update(parsed("<< /AcroForm << /Fields [] >> >>"))
    writer.root_object["/AcroForm"]["/Fields"].extend(each.indirect_reference for each in added)
    writer.add_annotation(0, annotations.Text(rect=(300, 300, 320, 320), text="Ask for 850"))
    corners = ArrayObject(map(FloatObject, (52, 450, 75, 450, 52, 437, 75, 437)))
    writer.add_annotation(0, annotations.Highlight(rect=(52, 437, 75, 450), quad_points=corners))
    assert [" ".join(line.split()) for line in lines_of(writer)] == [
        "Surname [Nguyen]",
        "Insured [x] [ ]",
        "Rent is 900",
        "[Form field] f1: Nguyen",
        "[Form field] yes: On",
        "[Comment] Ask for 850",
        '[Highlighted: "900"]',
    ]


def test_what_is_not_read_is_named(tmp_path):
    picture = "q 300 0 0 300 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
    writer = document(at(20, 500, "The figures are in the chart below."), picture)
    writer.add_attachment("invoice.xml", b"<a/>")
    writer.write(tmp_path / "a.pdf")
    text, _ = read_pdf(tmp_path / "a.pdf", "a.pdf", "", can_see=False)
    assert "not read: invoice.xml" in text and "pictures, which are not read" in text
