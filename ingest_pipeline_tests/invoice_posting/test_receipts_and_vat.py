"""Posting rules, on documents as they are once read."""

from datetime import date
from decimal import Decimal

import pytest

from ingest_pipeline.accounting.trade.entries import work_out
from ingest_pipeline.accounting.vat import boxes_of
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.invoice import Invoice, Receipt, VatLine
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.reports.exports.packages import Item
from ingest_pipeline.reports.exports.xero import route

DAY, LATER = date(2025, 6, 16), date(2025, 9, 1)
BRITISH = "GB123456782"


@pytest.fixture
def worked(books):
    def work(*documents):
        summary = {"rate": None, "received": None}
        papers = [
            Paper(at, at, f"{at}:0", f"{at}.pdf", document.span, summary, document)
            for at, document in enumerate(documents, 1)
        ]
        return work_out("purchase:SAMPLE", papers, books.settings, Decisions())

    return work


def paper(kind=Invoice, gross=120000, vat=20000, **more):
    given = {"number": "ST-1001" if kind is Invoice else "R-77", "date": DAY, "supplier_vat_number": BRITISH}
    return kind(route="pdf", supplier="Sample Ltd", gross_minor=gross, vat_minor=vat, **given | more)


def owed(found):
    return -sum(dict(entry.lines)["creditors"] for entry in found.entries)


@pytest.mark.parametrize(
    ("gross", "words", "total", "asked"),
    [
        (60000, "Payment for invoice ST-1001", 120000, []),
        (120000, "ST 1001", 120000, []),
        (150000, "Invoice ST-1001 and glaze", 120000, ["possible-duplicate"]),
        (60000, "Payment on account", 120000, ["possible-duplicate"]),
        (-6000, "Refund on invoice ST-1001", 114000, []),
        (6000, "1001 tiles", 126000, []),
    ],
)
def test_a_receipt_for_paying_an_invoice_is_not_a_purchase(worked, gross, words, total, asked):
    found = worked(paper(), paper(Receipt, gross, gross // 6, description=words, date=LATER))
    assert (owed(found), [question.code for question in found.questions]) == (total, asked)


def test_a_vat_receipt_brings_the_claim_that_its_invoice_lacked(worked):
    invoice = paper(vat=None, supplier_vat_number=None)
    found = worked(invoice, paper(Receipt, description="Invoice ST-1001", date=LATER))
    [entry], [claim] = found.entries, found.claims
    assert dict(entry.lines) == {"purchases": 100000, "vat_input": 20000, "creditors": -120000}
    assert (entry.date, entry.tax_date, claim.reference, found.questions) == (DAY, LATER, "ST-1001", [])


def test_a_vat_receipt_that_contradicts_its_invoice_is_asked_about(worked):
    found = worked(paper(vat=0), paper(Receipt))
    assert (owed(found), [question.code for question in found.questions]) == (120000, ["possible-correction"])


@pytest.mark.parametrize(
    ("number", "rates", "vat", "box_6", "in_xero"),
    [
        (BRITISH, {5: None}, 5000, None, "Domestic Reverse Charge @ 5% (VAT on Expenses)"),
        (BRITISH, {0: 100000}, 20000, None, "Domestic Reverse Charge @ 20% (VAT on Expenses)"),
        (BRITISH, {5: 40000, 20: 60000}, 14000, None, None),
        ("IE1234567T", {23: 100000}, 20000, 100000, "Reverse Charge Expenses (20%)"),
    ],
)
def test_the_reverse_charge_and_its_reversal(books, worked, number, rates, vat, box_6, in_xero):
    rows = tuple(VatLine(Decimal(rate), net, None) for rate, net in rates.items())
    found = worked(paper(gross=100000, vat=None, supplier_vat_number=number, reverse_charge=True, rates=rows))
    [entry] = found.entries
    boxes = boxes_of("purchase:SAMPLE", entry, books.settings.chart)
    assert [boxes.get(box) for box in (1, 4, 6, 7)] == [vat, vat, box_6, 100000]
    undone = boxes_of("purchase:SAMPLE", entry.reversal(), books.settings.chart)
    assert undone == {box: -amount for box, amount in boxes.items()}
    name, _, rows = route(Item("J", "purchase", str(DAY), entry.description, entry.lines), books.settings)
    assert (name == "bills" and in_xero in rows[0]) if in_xero else name == "enter-by-hand"


@pytest.mark.parametrize("scope", ["sale:SPECIMEN", "manual"])
@pytest.mark.parametrize("account", ["other_income", "equipment"])
def test_a_taxed_sale_is_in_box_6_wherever_it_goes(books, scope, account):
    entry = Entry(DAY, "Kiln", (("debtors", 1200), (account, -1000), ("vat_output", -200)), 1, 0, "")
    assert boxes_of(scope, entry, books.settings.chart) == {1: 200, 6: 1000}


def test_xero_counts_in_its_return_what_these_books_count(books):
    def rates(kind, description="", **lines):
        _, _, rows = route(Item("J", kind, str(DAY), description, tuple(lines.items())), books.settings)
        return [cell for row in rows for cell in row if "VAT" in cell or "Rated" in cell]

    assert rates("sale", debtors=100, sales=-100) == ["Zero Rated Income"]
    assert rates("purchase", insurance=100, creditors=-100) == ["Zero Rated Expenses"]
    assert rates("journal", fees=5, wages=95, sales=-100) == [
        "Zero Rated Expenses",
        "No VAT",
        "Zero Rated Income",
    ]
    assert rates("journal", "Opening balances", rent=100, sales=-100) == ["No VAT", "No VAT"]
