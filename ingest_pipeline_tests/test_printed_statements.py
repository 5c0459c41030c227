"""Generated statement PDFs, from the file to the journal."""

from datetime import date

import pytest

from benchmarks.scoring import score_statements
from ingest_pipeline.demo.printing.sheet import Finish
from ingest_pipeline.demo.printing.statement.history import History
from ingest_pipeline.demo.printing.statement.printer import generate, print_history, tampered
from ingest_pipeline_tests.builders import (
    assert_sound,
    balances,
    codes,
    csv_export,
    june,
    standing,
    total,
)

# The day, the CSV's words, the PDF's words and the amount. The two tickets are both real.
MONTH = [
    (3, "EXAMPLE STATIONERS", "Card 4821 Exmpl Stat\nSampletown GB", -1250),
    (13, "IMAGINARY RAILWAYS", "Contactless IR Tickets", -3440),
    (13, "IMAGINARY RAILWAYS", "Contactless IR Tickets", -3440),
    (17, "PAYMENT RECEIVED", "Faster payment - thank you\nRef 550132", 20000),
    (23, "DUMMY SOFTWARE", "DMY*Subscription", -2999),
]
EXPORTED = [june(day, words, amount) for day, words, _, amount in MONTH]
PRINTED = [june(day, words, amount)[:3] for day, _, words, amount in MONTH]
ACCOUNTS = {"current": ("00-00-00 11112222", 100_000), "card": ("5555", -45_000)}


@pytest.mark.parametrize("seed", range(25))
def test_a_sound_statement_is_read_whole_and_is_ready(file, seed):
    printed = generate(seed)
    score = score_statements(file(printed.pdf, "statement.pdf"), printed, password=printed.password)
    assert (score.read, score.ready) == (True, True), (score.faults, score.traits)


@pytest.mark.parametrize("seed", range(12))
def test_a_tampered_statement_is_not_ready(file, seed):
    printed = tampered(seed)
    score = score_statements(file(printed.pdf, "statement.pdf"), printed, password=printed.password)
    assert not score.wrong, score.traits
    assert "not read as a statement" not in score.faults


@pytest.mark.parametrize("order", [("pdf", "csv"), ("csv", "pdf")], ids="-then-".join)
@pytest.mark.parametrize("account", ACCOUNTS)
def test_the_pdf_and_the_csv_of_one_month_post_once(books, file, account, order):
    number, opening = ACCOUNTS[account]
    is_card = account == "card"
    history = History.of(
        PRINTED,
        opening_minor=opening,
        start=date(2025, 6, 1),
        end=date(2025, 6, 30),
        account=number,
        is_card=is_card,
    )
    # As cards are: spending positive on paper, and an export with no balances.
    traits = {"debt_positive": True, "balances": "none"} if is_card else {}
    files = {
        "pdf": file(print_history(history, 2, finish=Finish(), **traits).pdf, "june.pdf"),
        "csv": file(csv_export(EXPORTED, None if is_card else opening), "june.csv"),
    }
    for kind in order:
        books.run([files[kind]], account=account if kind == "csv" else None)

    assert codes(books) == []
    assert balances(books)[account] == opening + total(EXPORTED)
    traces = [books.trace(line["entry"]) for line in standing(books, account)]
    movements = [
        trace for trace in traces if "opening_balances" not in {line.account for line in trace.lines}
    ]
    assert [(trace.date, trace.description) for trace in movements] == [move[:2] for move in EXPORTED]
    for trace, (_, words, _) in zip(movements, PRINTED, strict=True):
        source, repeat = trace.evidence
        assert (source.document.original_filename, repeat.document.original_filename) == (
            "june.csv",
            "june.pdf",
        )
        assert words.replace("\n", " ") in repeat.description
        assert repeat.place.page == 1
    assert_sound(books)
