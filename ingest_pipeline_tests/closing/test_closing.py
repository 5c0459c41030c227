import json
from datetime import date

import pytest
from typer.testing import CliRunner

from ingest_pipeline.cli.app import app
from ingest_pipeline.demo.printing.invoice.bill import Party
from ingest_pipeline.demo.printing.payslip import Pay, print_payslip
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.results import Amendment
from ingest_pipeline_tests.builders import assert_sound, balances, june, rule, sha256_of, standing
from ingest_pipeline_tests.paperwork import COMPANY, CUSTOMER, REGISTERED, invoice, receipt

QUARTER = date(2025, 4, 1), date(2025, 6, 30)
NEXT = date(2025, 7, 1), date(2025, 9, 30)
DATES = "--from", "2025-04-01", "--to", "2025-06-30"


@pytest.fixture
def ingest(books):
    return lambda *words: CliRunner().invoke(app, ["--books", str(books.folder), *words])


def boxes(books, span):
    return {box: amount for box, amount in books.vat(*span).boxes.items() if amount}


def differences(books, until=None):
    return {c.account: c.ledger_minor - c.evidence_minor for c in books.controls(until)}


def test_nine_boxes_with_a_reverse_charge_each_open_into_their_lines(open_books, file):
    books = open_books(rule("Mock Cloud", "software") + 'vat = "reverse_charge"\n')
    papers = (
        invoice(100000),
        invoice(10000, number="CN-55", is_credit=True),
        invoice(30000, supplier=COMPANY, customer=CUSTOMER, number="S-9"),
        invoice(5000, rate=None, supplier=Party("Mock Cloud Inc"), number="MC-1"),
    )
    books.run([file(pdf, f"{index}.pdf") for index, pdf in enumerate(papers)])
    found = books.vat(*QUARTER)
    assert boxes(books, QUARTER) == {1: 7000, 3: 7000, 4: 19000, 5: 12000, 6: 35000, 7: 95000}
    assert found.is_repayment
    assert {box: sum(line.amount_minor for line in found.lines[box]) for box in range(1, 10)} == found.boxes


def test_vat_split_from_a_bank_line_is_in_no_box_and_the_report_says_so(books, bank):
    bank(june(20, "MOCK MARKET", -6000))
    books.split(standing(books)[-1]["entry"], [("office", "50"), ("vat_input", "10")])
    assert boxes(books, QUARTER) == {7: 5000}
    assert "10.00 went to the VAT accounts" in books.vat(*QUARTER).notes[0]


def test_another_scheme_is_refused_by_name(open_books):
    books = open_books(settings=REGISTERED.replace("[company]\n", '[company]\nvat_scheme = "flat-rate"\n'))
    with pytest.raises(Refused, match="flat-rate"):
        books.vat(*QUARTER)


def test_completeness_names_each_gap_and_every_report_says_so_first(books, bank, ingest):
    bank(june(2, "STRIPE PAYMENTS UK", 9000), june(15, "QQ 1234", -500), june(29, "QQ 1235", -500))
    missing = [(gap.kind, gap.missing) for gap in books.completeness(*QUARTER).gaps]
    assert missing == [
        ("statement", "current: no statement for 1 Apr 2025 to 31 May 2025"),
        ("statement", "savings: no statement for 1 Apr 2025 to 30 Jun 2025"),
        ("statement", "card: no statement for 1 Apr 2025 to 30 Jun 2025"),
        ("settlement", "Stripe: no report for 1 payout of 90.00"),
        ("invoice", "nothing explains 2 bank lines of 10.00 in all: QQ"),
    ]
    for report in (["completeness"], ["balances"], ["payroll"], ["unpaid"], ["controls"], ["vat", *DATES]):
        assert ingest("report", *report).stdout.startswith("INCOMPLETE"), report
        json.loads(ingest("report", *report, "--json").stdout)


def test_controls_agree_before_and_after_a_prepaid_invoice_and_paye(open_books, file, bank):
    books = open_books(rule("HMRC PAYE", "paye"))
    slip = Pay(day=date(2025, 5, 28), salary=300000, tax=40000, ni=15000)
    books.run([file(invoice(), "a.pdf"), file(print_payslip(slip, seed=0, layout="side-by-side"), "b.pdf")])
    bank(june(2, "SAMPLE SUPPLIES INV-101", -12000), june(20, "HMRC PAYE", -55000), into=books)
    assert differences(books, date(2025, 6, 10)) == {"creditors": 0, "net_pay": 0, "paye": 0}
    assert differences(books) == {"current": 0, "net_pay": 0}


def test_a_locked_period_never_moves(books, open_books, post, bank, file):
    first = file(invoice(), "first.pdf")
    books.run([first])
    post(invoice(20000, number="INV-102"))
    bank(june(16, "MOCK CAFE", -7200), june(20, "EXAMPLE RAILWAYS", -3000))
    books.lock(QUARTER[1])
    filed = books.balances(QUARTER[1]), books.vat(*QUARTER)

    post(invoice(5000, number="INV-103"), receipt(7200, supplier=Party("Mock Cafe", "GB222222227")))
    second = file(invoice(9000), "second.pdf")
    books.run([second])
    books.supersede(sha256_of(first), sha256_of(second))
    [line] = [line for line in standing(books, "purchases") if "INV-102" in line["description"]]
    books.resolve(line["entry"], Amendment({"date": "2025-07-02"}), why="Misdated")
    books = open_books(rule("RAILWAYS", "travel"))
    books.run()

    assert (books.balances(QUARTER[1]), books.vat(*QUARTER)) == filed
    # The late invoice, the receipt, the smaller version and, in box 7, the fare.
    assert boxes(books, NEXT) == {4: 1000 + 1200 - 200, 5: 2000, 7: 5000 + 6000 - 1000 + 3000}
    assert "suspense" not in balances(books)
    with pytest.raises(Refused, match="never lifted"):
        books.lock(date(2025, 3, 31))
    assert_sound(books)


def test_a_locked_box_outlasts_the_account_behind_it(open_books, bank):
    books = open_books('[accounts.meals]\ntype = "expense"\n' + rule("CAFE", "meals"))
    bank(june(16, "MOCK CAFE", -7200), into=books)
    books.lock(QUARTER[1])
    books = open_books(rule("CAFE", "directors_loan"))
    books.run()
    assert (boxes(books, QUARTER), boxes(books, NEXT)) == ({7: 7200}, {7: -7200})


def test_the_commands_match_trace_split_journal_and_lock(books, post, bank, ingest):
    def ref():
        return standing(books)[-1]["entry"]

    post(invoice(), invoice(number="INV-102"))
    bank(june(20, "SAMPLE SUPPLIES", -12000))
    assert "DOCUMENT is a number" in ingest("queries").stdout
    assert ingest("match", ref(), "INV-102").exit_code == 0
    traced = ingest("trace", ref()).stdout
    assert "Settles: paper-2.pdf" in traced and "INV-102" in traced and "INV-101" not in traced
    ingest("unmatch", ref())
    assert balances(books)["suspense"] == 12000
    ingest("split", ref(), "travel=100", "office=20")
    ingest("journal", "rent=5", "travel=-5", "--date", "2025-06-30", "--description", "Move", "--why", "Desk")
    assert [balances(books)[key] for key in ("travel", "office", "rent")] == [9500, 2000, 500]
    assert json.loads(ingest("lock", "2025-06-30", "--json").stdout) == {"locked_until": "2025-06-30"}
    assert (
        sum(
            line["amount_minor"]
            for line in json.loads(ingest("report", "vat", *DATES, "--box", "4", "--json").stdout)
        )
        == 4000
    )
