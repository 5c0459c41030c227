import random
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace

import pypdfium2 as pdfium
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

from ingest_pipeline.model.page import Page
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.pdf import read_pages
from ingest_pipeline.reading.source import Source
from ingest_pipeline_tests.pdfs import HEIGHT, WIDTH, pdf, saying, statement


@pytest.fixture
def read(file, monkeypatch):
    """A page that goes to OCR comes back as a scan with no words."""

    def read_scans(images):
        for number, image, dpi in images:
            yield Page(number, image.width * 72 / dpi, image.height * 72 / dpi, [], list)

    monkeypatch.setitem(sys.modules, "ingest_pipeline.reading.scans", SimpleNamespace(read_scans=read_scans))
    return lambda content, password=None: list(read_pages(Source(file(content), password)))


def texts(page):
    return [word.text for word in sorted(page.words, key=lambda word: (round(word.bottom / 4), word.left))]


def width(text):
    return stringWidth(text, "Helvetica", 10)


def edited(content, change):
    out = BytesIO()
    with pdfium.PdfDocument(content) as document:
        change(document[0])
        document.save(out)
    return out.getvalue()


def picture_of(draw):
    with pdfium.PdfDocument(pdf(draw)) as document:
        image = ImageReader(document[0].render(2, grayscale=True).to_pil().copy())
    return lambda canvas: canvas.drawImage(image, 0, 0, WIDTH, HEIGHT)


def together(*drawings):
    def draw(canvas):
        for drawing in drawings:
            canvas.saveState()
            drawing(canvas)
            canvas.restoreState()

    return draw


def operators(content):
    return lambda canvas: canvas.addLiteral(f"BT /F1 10 Tf 50 700 Td {content} ET")


def in_colour(grey, draw):
    return lambda canvas: (canvas.setFillGray(grey), draw(canvas))


def panel(grey):
    return in_colour(grey, lambda canvas: canvas.rect(40, 690, 200, 25, stroke=0, fill=1))


def turned(degrees, text):
    return lambda c: (c.translate(300, 300), c.rotate(degrees), c.drawString(0, 0, text))


def in_a_form(draw):
    return lambda c: (c.beginForm("form"), draw(c), c.endForm(), c.doForm("form"))


@pytest.mark.parametrize("stated", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
@pytest.mark.parametrize("wrapped", [together, in_a_form])
def test_boxes_are_upright_however_the_page_is_turned(read, stated, drawn, wrapped):
    def draw(canvas):
        canvas.translate(*{0: (0, 0), 90: (WIDTH, 0), 180: (WIDTH, HEIGHT), 270: (0, HEIGHT)}[drawn])
        canvas.rotate(drawn)
        wrapped(lambda c: (c.setFont("Helvetica", 10), c.drawString(50, 500, "Paid 12.50")))(canvas)

    [page] = read(edited(pdf(draw), lambda page: page.set_rotation(stated)))
    assert (page.width, page.height) == ((HEIGHT, WIDTH) if drawn % 180 else (WIDTH, HEIGHT))
    assert texts(page) == ["Paid", "12.50"]
    amount = max(page.words, key=lambda word: word.left)
    assert (amount.left, amount.right) == pytest.approx((50 + width("Paid "), 50 + width("Paid 12.50")), 0.01)
    assert amount.top < page.height - 500 - 6 < page.height - 500 < amount.bottom < amount.top + 14


def test_only_the_crop_box_is_read(read):
    content = pdf(together(saying("inside"), lambda canvas: canvas.drawString(50, 20, "outside")))
    [page] = read(edited(content, lambda page: page.set_cropbox(30, 100, 500, 750)))
    assert (page.width, page.height, texts(page)) == (470, 650, ["inside"])
    assert page.words[0].left == pytest.approx(20) and page.words[0].top < 50 < page.words[0].bottom


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("[(12.50) -6000 (987.50)] TJ", "12.50 987.50"),
        ("[(Paid) -250 (out)] TJ", "Paid out"),
        ("[(53,903.1 ) 278 (8)] TJ", "53,903.18"),
        ("[(A) 120 (VERAGE)] TJ", "AVERAGE"),
        ("3 Tc (CLOSING BALANCE) Tj", "CLOSING BALANCE"),
        ("(S T A T E M E N T) Tj", "STATEMENT"),
        ("(MR A B C SAMPLE) Tj", "MR A B C SAMPLE"),
        ("[(1) -3000 (2) -3000 (3) -3000 (4) -3000 (5)] TJ", "1 2 3 4 5"),
        ("(Total 5.00) Tj 0.3 0 Td (Total 5.00) Tj", "Total 5.00"),
        ("[(1) 530 (1) 26 (1) 530 (1) 26 (.) 252 (.) 26 (5) 530 (5)] TJ", "11.5"),
        ("(150.00-) Tj 0 -12 Td (DR-) Tj 0 -12 Td (next) Tj", "150.00- DR- next"),
        (r"(\2555.00) Tj", "-5.00"),
        ("(1,187.50) Tj 2 -3 Td (Page) Tj", "1,187.50 Page"),
        ("(seen) Tj 3 Tr (unseen) Tj", "seen"),
        ("(12.50) Tj 1 g (.) Tj -3 0 Td (blank) Tj", "12.50"),
        ("/F1 -10 Tf -1 0 0 -1 50 700 Tm (Paid out) Tj", "Paid out"),
    ],
)
def test_words_are_as_they_look(read, content, expected):
    [page] = read(pdf(operators(content)))
    assert sorted(texts(page)) == sorted(expected.split())


def test_ligatures_and_minus_signs_are_plain(read):
    registerFont(TTFont("Vera", "Vera.ttf"))
    [page] = read(pdf(lambda c: (c.setFont("Vera", 10), saying("Of\ufb01ce \u22125.00 a\xa0b")(c))))
    assert texts(page) == ["Office", "-5.00", "a", "b"]


@pytest.mark.parametrize("seed", range(5))
def test_letters_may_be_drawn_in_any_order(read, seed):
    lines = ["13 Jun CARD PAYMENT 1,112.50", "14 Jun Example Ltd 7.25"]
    letters = [
        (50 + width(line[:at]), 700 - 12 * row, letter)
        for row, line in enumerate(lines)
        for at, letter in enumerate(line)
        if letter != " "
    ]
    random.Random(seed).shuffle(letters)
    [page] = read(pdf(lambda canvas: [canvas.drawString(*letter) for letter in letters]))
    assert texts(page) == " ".join(lines).split()


@pytest.mark.parametrize(
    ("drawings", "expected"),
    [
        ([panel(0.2), in_colour(1, saying("Heading"))], ["Heading"]),
        ([picture_of(panel(0.2)), in_colour(1, saying("Heading"))], ["Heading"]),
        ([panel(1), in_colour(1, saying("hidden"))], []),
        ([saying("99.00"), panel(1), saying("12.50")], ["12.50"]),
        ([saying("marked"), lambda c: (c.setFillAlpha(0.2), c.rect(40, 690, 99, 25, fill=1))], ["marked"]),
        ([turned(45, "SPECIMEN"), turned(90, "margin"), turned(180, "inverted")], []),
        ([in_a_form(turned(30, "SPECIMEN"))], []),
        ([in_colour(0.85, lambda c: (c.setFontSize(70), c.drawString(99, 400, "COPY")))], []),
    ],
)
def test_only_what_a_reader_would_read_is_kept(read, drawings, expected):
    footer = "Example Bank is a made up bank with a long enough footer"
    [page] = read(pdf(together(*drawings, lambda canvas: canvas.drawString(50, 50, footer))))
    assert texts(page) == expected + footer.split()


def test_each_page_is_judged_as_text_or_picture(read):
    scan, letterhead = picture_of(statement), picture_of(together(panel(0.9), saying("Example Bank")))
    pages = [
        (statement, False),
        (scan, True),
        (together(scan, lambda canvas: (canvas.addLiteral("3 Tr"), statement(canvas))), True),
        (together(statement, scan), True),
        (together(scan, lambda canvas: canvas.drawString(50, 50, "Received 2 July 2025")), True),
        (together(letterhead, statement), False),
        (lambda canvas: None, False),
    ]
    found = read(pdf(*(draw for draw, _ in pages)))
    assert [(page.number, page.is_scan) for page in found] == [(n, p[1]) for n, p in enumerate(pages, 1)]
    assert [(round(page.width), round(page.height)) for page in found] == [(WIDTH, HEIGHT)] * len(pages)


def test_a_font_that_does_not_name_its_letters_goes_to_ocr(read):
    names = " ".join(f"/g{number}" for number in range(96))
    plain = pdf(statement)
    garbled = plain.replace(b"/WinAnsiEncoding", f"<< /Differences [32 {names}] >>".encode())
    assert garbled != plain and read(garbled)[0].is_scan


@pytest.mark.parametrize(
    ("content", "password", "code", "cause"),
    [
        (pdf(statement, statement)[:-300], None, "damaged-file", "cut short"),
        (b"%PDF-1.7\nnothing\n%%EOF", None, "damaged-file", "damaged"),
        (pdf(statement, encrypt="sesame"), None, "locked-file", "needs a password"),
        (pdf(statement, encrypt="sesame"), "barley", "locked-file", "does not open it"),
    ],
    ids=["cut", "damaged", "locked", "wrong"],
)
def test_a_file_that_cannot_be_read_says_why(read, content, password, code, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read(content, password)
    assert refusal.value.code == code


def test_a_needless_password_and_a_web_servers_wrapping_do_no_harm(read, file):
    content = b"\r\n\r\n" + pdf(saying("Paid")) + b"<html></html>"
    assert Source(file(content)).is_pdf and texts(read(content, "sesame")[0]) == ["Paid"]


def test_too_many_pages_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(Unreadable, match="limit of 2 pages"):
        read(pdf(*[saying("Paid")] * 3))


def test_too_many_characters_on_a_page_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGE_CHARACTERS", 3)
    with pytest.raises(Unreadable, match="limit of 3 characters"):
        read(pdf(saying("Paid")))


def test_a_long_file_is_shared_out_and_comes_back_in_order(read, monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 2)
    pages = [picture_of(statement) if n == 30 else saying(f"page{n}") for n in range(1, 411)]
    found = read(pdf(*pages, encrypt="sesame"), "sesame")
    assert [texts(page) for page in found] == [[] if n == 30 else [f"page{n}"] for n in range(1, 411)]
    assert [page.number for page in found if page.is_scan] == [30]


def test_threads_can_read_at_once(file):
    sources = [Source(file(pdf(*[saying(f"file{n}")] * 10))) for n in range(8)]
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda source: [texts(page) for page in read_pages(source)], sources)
    assert list(found) == [[[f"file{n}"]] * 10 for n in range(8)]
