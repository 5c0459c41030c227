"""What a paper's own words make of its figures."""

from dataclasses import replace

import pytest

from ingest_pipeline.extraction.amendments import amended
from ingest_pipeline.extraction.invoice.printed import read_invoices
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import NOT_FOR_POSTING, Hints
from ingest_pipeline.validation.contract import validate
from ingest_pipeline_tests.extraction.invoice.typed import (
    HEAD,
    LINES,
    TOTALS,
    codes,
    figures,
    page,
    read,
    typed,
)

UNREGISTERED = HEAD.replace("VAT No: GB 123 4567 82", "")
AMERICAN = UNREGISTERED.replace("Sampleford SA9 9ZZ", "Sampleville, NY 10000")
NO_VAT = "Subtotal  £100.00; Total  £100.00"


def titled(title):
    """With the title in large type."""
    plain = page(typed().replace("INVOICE", title))
    top = plain.words[0].top
    words = [w._replace(top=top - 6) if w.top == top and w.left > 200 else w for w in plain.words]
    (invoice,) = read_invoices([replace(plain, words=words)], Hints())
    return invoice


def noted(note, totals=NO_VAT, **parts):
    return read(f"{typed(totals, **parts)}\n\n{note}")


def with_field(field):
    return read(typed().replace("2 Sample Street", f"{'2 Sample Street':46}{field}"))


def rates(invoice):
    return [(line.rate, line.net_minor) for line in invoice.rates]


@pytest.mark.parametrize(
    "title", ["REFUND RECEIPT", "CREDIT", "Credit Advice", "REFUND", "Refund Note", "CREDIT NOTE - RETURNS"]
)
def test_a_refund_is_negative(title):
    invoice = titled(title)
    assert (figures(invoice), codes(invoice)) == ((-10000, -2000, -12000), set())


def test_a_refund_under_an_invoices_title_is_a_query():
    assert codes(read(typed(TOTALS.replace("; Total", "; Total refunded")))) == {"maybe-credit"}
    assert codes(with_field("Type            Refund")) == {"maybe-credit"}


@pytest.mark.parametrize(
    "field",
    ["Terms           Credit", "Refund policy", "Training", "Pro forma ref: 77", "Payment: bank draft"],
)
def test_a_field_is_not_a_title(field):
    invoice = with_field(field)
    assert (invoice.gross_minor, codes(invoice)) == (12000, set())


@pytest.mark.parametrize(("title", "gross"), [("CREDIT NOTE", -12000), ("Gutschrift", 12000)])
def test_only_a_german_title_can_mean_self_billing(title, gross):
    assert noted("Under self-billing.", TOTALS, head=HEAD.replace("INVOICE", title)).gross_minor == gross


@pytest.mark.parametrize(
    ("title", "code"),
    [
        ("PRO-FORMA INVOICE (COPY)", NOT_FOR_POSTING),
        ("Pro Forma VAT Invoice - Deposit", NOT_FOR_POSTING),
        ("INVOICE (PRO FORMA)", NOT_FOR_POSTING),
        ("INVOICE - CANCELLED", "maybe-void"),
        ("VOID INVOICE", "maybe-void"),
        ("CREDIT NOTE (DRAFT)", "maybe-void"),
    ],
)
def test_an_unissued_paper_is_not_posted(title, code):
    assert [query.code for query in titled(title).queries] == [code]


@pytest.mark.parametrize("field", ["Status: DRAFT", "Status          Void"])
def test_a_status_can_void_an_invoice(field):
    assert codes(with_field(field)) == {"maybe-void"}


@pytest.mark.parametrize("note", ["This is not a VAT invoice.", "This does not constitute a\ntax invoice"])
def test_a_paper_that_says_so_supports_no_claim(note):
    paper = noted(note, TOTALS)
    assert (paper.vat_minor, paper.supports_vat_claim, paper.vat_at_stake_minor) == (2000, False, 2000)
    assert amended(paper, {"disclaims_vat": "no"}).supports_vat_claim


@pytest.mark.parametrize(
    ("note", "vat"),
    [
        ("Thank you. All prices include VAT at 20%.", 1667),
        ("VAT rate: 20%", 1667),
        ("Prices include VAT at 20% where applicable.", None),
        ("Delivery is charged plus VAT at 20%.", None),
        ("Prices include VAT at 20%.\nBooks are zero-rated.", None),
        ("Prices include VAT at 20%.\nMargin scheme - second-hand goods", None),
        ("Prices include VAT at 20%.\nThis is not a VAT invoice.", None),
    ],
)
def test_vat_is_derived_only_from_a_rate_that_covers_everything(note, vat):
    assert noted(note).vat_minor == vat


@pytest.mark.parametrize(
    ("note", "head", "applies"),
    [
        ("Reverse charge: customer to pay the VAT to HMRC", HEAD, True),
        ("Reverse charge applies, so tell us if you are an end user.", HEAD, True),
        ("No VAT - reverse charge", HEAD, True),
        ("If you are registered, the reverse charge applies.", AMERICAN, True),
        ("Where the domestic\nreverse charge applies, we will say so.", HEAD, False),
        ("Where the reverse charge applies, we will say so.", UNREGISTERED, False),
        ("The domestic reverse charge does not apply.", UNREGISTERED, False),
        ("Not subject to the VAT reverse charge", HEAD, False),
        ("Reverse charge: No", AMERICAN, False),
    ],
)
def test_the_reverse_charge_must_be_meant(note, head, applies):
    invoice = noted(note, head=head.replace("03/04", "23/04"))
    assert (invoice.reverse_charge, codes(invoice)) == (applies, set())


def test_an_unregistered_british_supplier_cannot_reverse_charge():
    invoice = noted("Reverse charge applies.", head=UNREGISTERED.replace("2MP", "2ZZ"))
    assert codes(invoice) == {"unsure-reverse-charge"}
    answered = amended(invoice, {"reverse_charge": "no"})
    assert (answered.reverse_charge, codes(answered)) == (False, set())
    with pytest.raises(BadInput, match="yes or no"):
        amended(invoice, {"reverse_charge": "5"})


@pytest.mark.parametrize("note", ["Reverse charge applies. VAT rate 5%, £5.00", "Reverse charge @ 5%"])
def test_a_reverse_charge_keeps_its_rate(note):
    invoice = noted(note, "Subtotal  £100.00; VAT  £0.00; Total  £100.00")
    assert (rates(invoice), codes(invoice)) == ([(5, 10000)], set())


def test_a_reverse_charge_keeps_the_rate_of_each_line():
    lines = LINES.replace("30.00       ", "30.00    20%").replace("40.00       ", "40.00     5%")
    invoice = noted("Reverse charge applies.", lines=lines)
    assert (rates(invoice), codes(invoice)) == ([(20, 6000), (5, 4000)], set())


@pytest.mark.parametrize("label", ["Tax (IPT) 20%", "Insurance Premium Tax 20%", "Tax 20%"])
def test_insurance_premium_tax_is_a_cost(label):
    invoice = noted("Tax is insurance premium tax.", TOTALS.replace("VAT 20%", label))
    assert (figures(invoice), invoice.vat_at_stake_minor, codes(invoice)) == (
        (12000, None, 12000),
        None,
        set(),
    )


@pytest.mark.parametrize(
    ("totals", "expected"),
    [
        ("VAT 20%  20.00; Balance brought forward  30.00; Total due  150.00", (10000, 2000, 12000)),
        ("VAT 20%  20.00; Balance b/f  -30.00; Total due  90.00", (10000, 2000, 12000)),
        ("VAT 20%  20.00; Previous balance  30.00; Paid  10.00; Total due  140.00", (10000, 2000, 12000)),
        ("Previous balance  30.00; Total  130.00", (10000, None, 10000)),
        ("Unpaid invoice A-0990  30.00; Total to pay  130.00", (10000, None, 10000)),
        ("Overdue account fee  30.00; Total to pay  130.00", (13000, None, 13000)),
        ("Less tax 20%  -20.00; Amount due  80.00", (10000, None, 10000)),
        ("VAT 20%  20.00; Disbursements (no VAT)  5.00; Total  125.00", (10500, 2000, 12500)),
        ("VAT 20%  12.00; Total  112.00", (10000, 1200, 11200)),
    ],
)
def test_the_cost_is_what_this_invoice_charges(totals, expected):
    invoice = read(typed(f"Subtotal  100.00; {totals}"))
    assert (figures(invoice), codes(invoice)) == (expected, set())


@pytest.mark.parametrize(
    ("totals", "status"),
    [
        ("VAT 20%  20.00; Balance brought forward  30.00; Total due  160.00", "blocked"),
        ("Less tax 20%  -20.00; Total  80.00", "review"),
        ("VAT 20%  20.00; March  30.00; Total  150.00", "review"),
        ("VAT 20%  13.00; Total  113.00", "review"),
        ("VAT 5%  13.00; Total  113.00", "blocked"),
    ],
)
def test_what_the_page_does_not_explain_is_held(totals, status):
    assert validate(read(typed(f"Subtotal  100.00; {totals}"))).status == status
