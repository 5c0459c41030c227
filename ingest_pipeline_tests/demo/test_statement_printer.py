import re
from collections import Counter
from datetime import date
from itertools import accumulate, combinations

import pypdfium2 as pdfium
import pytest

from ingest_pipeline.demo.printing.sheet import Finish
from ingest_pipeline.demo.printing.statement.history import History
from ingest_pipeline.demo.printing.statement.printer import generate, print_history, tampered
from ingest_pipeline.demo.printing.statement.tampering import TAMPERINGS
from ingest_pipeline_tests.builders import JUNE, pounds

SEEDS = range(40)


def page_texts(printed):
    with pdfium.PdfDocument(printed.pdf, printed.password) as document:
        return [page.get_textpage().get_text_range() for page in document]


def assert_figures_are_printed(printed):
    figures = Counter(re.findall(r"\d+\.\d\d", " ".join(page_texts(printed)).replace(",", "")))
    amounts = Counter(pounds(abs(m.amount_minor)) for history in printed.truth for m in history.movements)
    assert not amounts - figures
    return figures


def overlaps(sheet):
    boxes = [
        (t.text, t.left, t.baseline - 0.75 * t.font.size, t.left + t.font.width(t.text), t.baseline)
        for t in sheet.texts
    ]
    assert all(
        left > 0 and right < sheet.size[0] and base < sheet.size[1] for _, left, _, right, base in boxes
    )
    return [
        (a[0], b[0])
        for a, b in combinations(boxes, 2)
        if a[2] < b[4] and b[2] < a[4] and a[1] < b[3] + 3 and b[1] < a[3] + 3
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_truth_adds_up_and_is_what_the_pages_show(seed):
    printed = generate(seed)
    figures = assert_figures_are_printed(printed)
    for history in printed.truth:
        days, _, amounts, balances = zip(*history.movements, strict=True)
        assert tuple(accumulate(amounts, initial=history.opening_minor))[1:] == balances
        assert history.closing_minor == balances[-1]
        assert history.total_in_minor + history.total_out_minor == sum(amounts)
        assert [history.start, *days, history.end] == sorted([history.start, *days, history.end])
        assert {pounds(abs(history.opening_minor)), pounds(abs(history.closing_minor))} <= set(figures)
    assert [pair for sheet in printed.sheets for pair in overlaps(sheet)] == []


@pytest.mark.parametrize("how", TAMPERINGS)
@pytest.mark.parametrize("seed", range(5))
def test_a_tampered_statement_does_not_add_up(seed, how):
    printed = tampered(seed, how)
    (history,) = printed.truth
    assert history.opening_minor + sum(m.amount_minor for m in history.movements) != history.closing_minor
    figures = assert_figures_are_printed(printed)
    if how == "lost-page":
        assert len(page_texts(printed)) == 2
    else:
        assert pounds(abs(history.closing_minor)) in figures


def test_a_seed_always_gives_the_same_file():
    assert generate(1).pdf == generate(1).pdf != generate(2).pdf


@pytest.mark.parametrize("seed", range(4))
def test_the_length_can_be_chosen(seed):
    assert [len(history.movements) for history in generate(seed, rows=17).truth] == [17]
    assert [len(page_texts(generate(seed, pages=pages))) for pages in (1, 4)] == [1, 4]


def test_a_given_history_is_printed_as_it_is():
    rows = [move[:3] for move in JUNE]
    history = History.of(rows, opening_minor=10_000, start=date(2025, 6, 1), end=date(2025, 6, 30))
    (text,) = page_texts(print_history(history, 3, finish=Finish()))
    assert all(words in text for words in ("11112222", "SAMPLE CUSTOMER", "100.00", "12.50", "280.25"))


def test_a_password_locks_the_file():
    printed = generate(1, finish=Finish(password="open sesame"))
    with pytest.raises(pdfium.PdfiumError, match="password"):
        pdfium.PdfDocument(printed.pdf)
    assert printed.layout.bank in page_texts(printed)[0]
