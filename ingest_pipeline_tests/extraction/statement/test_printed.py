import random
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from ingest_pipeline.extraction.statement.printed import read_statements
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.page import Word
from ingest_pipeline_tests.extraction.statement.typed import pages_of, read, read_all

LAYOUTS = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))

TOP = """
Example Bank statement     1 June 2025 to 30 June 2025
Sort code 20-00-00    Account number 10000001
"""
ENDS = """Opening balance   £100.00
Closing balance   £115.00
"""
HEADINGS = """
Date     Description        Paid out    Paid in    Balance
"""
ROWS = [
    "02 Jun   Example Cafe           5.00                 95.00\n",
    "09 Jun   Sample Ltd                       40.00     135.00\n",
    "16 Jun   Pretend Power         20.00                115.00\n",
]
TABLE = HEADINGS + "".join(ROWS)


def rows_of(statement):
    return [f"{row.date} {row.amount_minor} {row.description}".strip() for row in statement.rows]


def outcome(text):
    _, verdict = read(text)
    return verdict.status, [query.code for query in verdict.queries]


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(name):
    layout = LAYOUTS[name]
    statement, verdict = read(layout["page"])
    assert rows_of(statement) == layout["rows"]
    assert [query.message for query in verdict.queries] == []
    assert [statement.balance_before_minor, statement.balance_after_minor] == layout["ends"]
    assert statement.account == layout.get("account", statement.account)


@pytest.mark.parametrize("name", LAYOUTS)
def test_jitter_specks_and_the_order_of_words_change_nothing(name):
    chance = random.Random(name)
    pages = []
    for page in pages_of(LAYOUTS[name]["page"], is_scan=True):
        words = [
            Word(word.text, *(edge + chance.uniform(-0.7, 0.7) for edge in word.box)) for word in page.words
        ]
        words += [Word(mark, 5, top, 7, top + 9) for mark, top in (("|", 150), (".", 174))]
        chance.shuffle(words)
        pages.append(replace(page, words=words))
    (statement,) = read_statements(pages, Hints())
    assert rows_of(statement) == LAYOUTS[name]["rows"]


def test_rows_are_numbered_through_the_file_and_boxed():
    july = (TOP + ENDS + TABLE).replace("June", "July").replace("Jun ", "Jul ")
    first, second = (statement for statement, _ in read_all(TOP + ENDS + TABLE + "====\n" + july))
    assert [(row.line, row.page) for row in (*first.rows, *second.rows)] == [
        (n, 1 + (n > 3)) for n in range(1, 7)
    ]
    assert first.rows[0].box == (30, 30 + 7 * 12, 30 + 58 * 5, 40 + 7 * 12)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("40.00", "46.00"),
        (ROWS[1], ""),
        (ROWS[1], ROWS[1] * 2),
        ("     20.00           ", "                20.00"),
        ("£115.00", "£116.00"),
        ("£100.00", "£160.00"),
    ],
)
def test_a_statement_that_does_not_add_up_is_blocked(old, new):
    assert outcome(TOP + ENDS + TABLE) == ("ready", [])
    assert outcome((TOP + ENDS + TABLE).replace(old, new))[0] == "blocked"


def test_a_row_before_the_first_balance_is_not_proved():
    statement, verdict = read(TOP + TABLE)
    assert [(query.code, str(query.place)) for query in verdict.queries] == [("unproved", "page 1, row 1")]
    assert (verdict.status, len(statement.rows)) == ("review", 3)


def test_a_row_after_the_last_balance_is_not_proved():
    text = TOP + "Opening balance   £100.00\n" + TABLE.replace("115.00", "")
    assert outcome(text) == ("review", ["unproved"])


def test_totals_prove_the_rows_of_their_side():
    assert outcome(TOP + "Total paid out   £25.00\n" + TABLE) == ("ready", [])
    assert outcome(TOP + "Total paid out   £26.00\n" + TABLE) == ("blocked", ["total-out"])


def test_page_numbers_show_a_lost_last_page():
    _, verdict = read(TOP + "Opening balance   £100.00\n" + TABLE + "\n\nPage 1 of 2\n")
    assert (verdict.status, verdict.checks["V3"]) == ("blocked", "failed")
    assert "page 2 is missing" in verdict.queries[0].message


def test_a_lost_page_is_excused_only_by_both_totals():
    totals = "Total paid out   £25.00\nTotal paid in    £40.00\n"
    assert outcome(TOP + ENDS + TABLE + "\n\nPage 1 of 2\n") == ("review", ["missing-page"])
    assert outcome(TOP + ENDS + totals + TABLE + "\n\nPage 1 of 2\n") == ("ready", [])


def test_a_balance_carried_to_no_page():
    carried = "         Balance carried forward                    115.00\n"
    assert outcome(TOP + "Opening balance   £100.00\n" + TABLE + carried) == ("review", ["missing-page"])


def test_an_account_number_may_look_like_a_date():
    statement, _ = read(TOP.replace("10000001", "20250114") + ENDS + TABLE)
    assert statement.account == "20-00-00 20250114"


def test_a_year_needs_evidence():
    assert outcome("Bank statement\n" + ENDS + TABLE) == ("blocked", ["no-date"] * 3)
    rates = "Bank statement\nOur rates changed on 1 Dec 2023\n"
    assert outcome(rates + ENDS + TABLE) == ("review", ["year"])
    assert outcome("Bank statement\nStatement date 30 June 2025\n" + ENDS + TABLE) == ("ready", [])


@pytest.mark.parametrize(
    ("days", "dates"),
    [
        (("02 Jan", "09 Jan", "16 Jan"), ["2025-01-02", "2025-01-09", "2025-01-16"]),
        (("22 Dec", "29 Dec", "16 Jan"), ["2024-12-22", "2024-12-29", "2025-01-16"]),
    ],
)
def test_the_only_year_in_running_text_is_used_and_asked_about(days, dates):
    table = HEADINGS + "".join(day + row[6:] for day, row in zip(days, ROWS, strict=True))
    text = "Bank statement\nYou have paid no fees in 2025. Call 01632 96 2000\n" + ENDS + table
    statement, _ = read(text)
    assert [str(row.date) for row in statement.rows] == dates
    assert outcome(text) == ("review", ["year"])
    assert outcome(text.replace("in 2025", "in 2024 or 2025"))[0] == "blocked"


def test_a_row_after_the_period_is_asked_about():
    assert outcome(TOP + ENDS + TABLE.replace("16 Jun", "16 Jul")) == ("review", ["date-outside-period"])


def test_a_card_paid_off_to_the_same_balance_is_still_a_debt():
    statement, verdict = read("""
Credit card statement     1 June 2025 to 30 June 2025
Previous balance   £50.00
New balance        £50.00

Date     Description                      Amount
02 Jun   Payment received - thank you      50.00 CR
09 Jun   Example Cafe                      50.00
""")
    assert (statement.opening_minor, statement.closing_minor, verdict.status) == (-5000, -5000, "ready")


def test_a_misread_figure_or_date_keeps_its_row():
    text = TOP + ENDS + TABLE.replace("40.00", "4O.0O").replace("16 Jun", "I6 Jvn")
    (statement,) = scanned(text)
    assert rows_of(statement) == [
        "2025-06-02 -500 Example Cafe",
        "2025-06-09 None Sample Ltd",
        "None -2000 Pretend Power",
    ]


def scanned(text):
    return read_statements(pages_of(text, is_scan=True), Hints())


def test_the_names_in_a_table_of_fees_are_not_misread_dates():
    fees = """         Total                 25.00      40.00

Our fees
Service  When it applies         Fee
Copies   Each page              0.50
"""
    (statement,) = scanned(TOP + ENDS + TABLE + fees)
    assert [row.amount_minor for row in statement.rows] == [-500, 4000, -2000]


@pytest.mark.parametrize(
    ("period", "rows"),
    [
        ("1 July 2025 to 31 July 2025", [2, 1]),
        ("1 June 2025 to 20 June 2025", [3]),
        ("1 June 2026 to 30 June 2026", [3]),
    ],
)
def test_a_scan_starts_another_statement_only_where_both_ends_of_the_period_move(period, rows):
    second = TOP.replace("1 June 2025 to 30 June 2025", period) + HEADINGS + ROWS[2]
    found = scanned(TOP + HEADINGS + ROWS[0] + ROWS[1] + "====\n" + second)
    assert [len(statement.rows) for statement in found] == rows


def test_a_label_that_ocr_broke_up_is_still_a_closing_balance():
    ends = "Balance brought forward     £100.00\nBalance carr i ed forward   £115.00\n"
    (statement,) = scanned(TOP + ends + TABLE)
    assert (statement.opening_minor, statement.closing_minor) == (10000, 11500)


def test_a_colon_read_as_a_semicolon_still_labels_the_account():
    (statement,) = scanned(TOP.replace("number", "no;") + ENDS + TABLE)
    assert statement.account == "20-00-00 10000001"


def test_a_wide_space_does_not_reorder_a_description():
    table = """
Date     Details                      Amount    Balance
02 Jun   Example Cafe   Card 1001      -5.00      95.00
         Sampletown
09 Jun   Sample Ltd                    20.00     115.00
"""
    (statement,) = scanned(TOP + ENDS + table)
    assert statement.rows[0].description == "Example Cafe Card 1001 Sampletown"


def test_an_amount_lifted_to_the_line_above_its_date_keeps_that_date():
    (page,) = pages_of(TOP + ENDS + TABLE.replace(ROWS[2], "\n" + ROWS[2]), is_scan=True)
    lifted = [
        word._replace(top=word.top - 6, bottom=word.bottom - 6)
        if word.text in ("Pretend", "Power", "20.00")
        else word
        for word in page.words
    ]
    (statement,) = read_statements([replace(page, words=lifted)], Hints())
    assert rows_of(statement)[2] == "2025-06-16 -2000 Pretend Power"


SUPPLIER = """
Example Supplies Ltd            Statement of account      30 June 2025
Sort code 20-00-00    Account number 10000001
Opening balance   £100.00

Date         Details            Amount     Balance
02/06/2025   {0} 1001        50.00      150.00
13/06/2025   {0} 1002        30.00      180.00
20/06/2025   Payment           -100.00       80.00
{1}
"""


@pytest.mark.parametrize(
    "text",
    [
        SUPPLIER.format("Invoice", ""),
        SUPPLIER.format("Goods  ", "\n\nAmount due   £80.00"),
        SUPPLIER.format("Goods  ", "\n\nCurrent     30 days     60 days"),
        "Invoice 1001\nDate         Description     Amount\n13/06/2025   Design          100.00\n",
        "Payslip\nDate         Payments    Balance\n30/06/2025   2,000.00   1,700.00",
        "Example Cafe\n13/06/25   Tea     3.00\n13/06/25   Cake    4.00\n13/06/25   Total   7.00\n",
        "",
    ],
)
def test_other_documents_are_not_statements(text):
    assert read_all(text) == []


def test_a_statement_that_could_be_a_suppliers_is_asked_about():
    assert outcome(SUPPLIER.format("Goods  ", "")) == ("review", ["not-a-statement"])


def test_a_table_that_is_no_statement_is_not_passed_over_in_silence():
    other = SUPPLIER.format("Invoice", "\n\nAmount due   £80.00").replace("10000001", "55500077")
    found = read_all(TOP + ENDS + TABLE + "====\n" + other)
    assert [(each.kind, verdict.status) for each, verdict in found] == [
        ("statement", "ready"),
        ("unknown", "blocked"),
    ]
