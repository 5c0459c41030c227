from dataclasses import replace
from datetime import date

import pytest

from ingest_pipeline.extraction.invoice.printed import may_be_from_a_bank, read_invoices
from ingest_pipeline.model.extraction import NOT_FOR_POSTING, Hints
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


def test_reads_every_field():
    invoice = read(typed())
    assert (invoice.supplier, invoice.customer) == ("Sample Supplies Ltd", "Example Ltd")
    assert (invoice.number, invoice.date, invoice.currency) == ("A-1001", date(2025, 4, 3), "GBP")
    assert (invoice.supplier_vat_number, invoice.description) == ("GB123456782", "Paper; Toner")
    assert invoice.items_minor == (6000, 4000)
    assert [(line.rate, line.net_minor, line.vat_minor) for line in invoice.rates] == [(20, 10000, 2000)]
    assert invoice.places["number"].box == (350, 30 + 6 * 13, 380, 40 + 6 * 13)


@pytest.mark.parametrize(
    ("totals", "expected"),
    [
        (TOTALS + "; Less deposit paid  £50.00; Amount due  £70.00", (10000, 2000, 12000)),
        (TOTALS + "; Previous balance  £50.00; Amount due  £170.00", (10000, 2000, 12000)),
        (TOTALS + "; Less CIS deduction  £20.00; Amount due  £100.00", (10000, 2000, 12000)),
        ("Total  100.00; VAT  20.00; Total due  120.00", (10000, 2000, 12000)),
        ("Total  100.00; VAT  20.00; Total  120.00", (10000, 2000, 12000)),
        ("Subtotal  100.00; TOTAL VAT 20%  20.00; TOTAL GBP  120.00", (10000, 2000, 12000)),
        ("Subtotal  100.00; Discount  10.00; Carriage  5.00; VAT  19.00; Total  114.00", (9500, 1900, 11400)),
        ("Subtotal  100.00; Shipping (ex VAT)  5.00; VAT  21.00; Total  126.00", (10500, 2100, 12600)),
        (
            "Total Net  100.00; Carriage Net  5.00; Total VAT  21.00; Invoice Total  126.00",
            (10500, 2100, 12600),
        ),
        ("Total  100.00; Includes VAT 20%  16.67", (8333, 1667, 10000)),
        ("Subtotal  100.00; INCLUDES VAT 20%  16.67; TOTAL GBP  100.00", (8333, 1667, 10000)),
        ("Subtotal  100.00; VAT 20%  12.00; VAT 5%  2.00; Total  114.00", (10000, 1400, 11400)),
        ("Subtotal  100.00; TOTAL NO VAT  0.00; TOTAL GBP  100.00", (10000, 0, 10000)),
        ("Subtotal  100.00; VAT (20% on £60.00)  12.00; Total  112.00", (10000, 1200, 11200)),
        ("Subtotal  100.00; VAT  20.00; Balance due  120.00", (10000, 2000, 12000)),
        ("Subtotal  100.00; VAT  20.00; Paid  120.00; Balance due  0.00", (10000, 2000, 12000)),
        ("Subtotal  100.00; VAT  20.00; Total paid  120.00", (10000, 2000, 12000)),
        ("Subtotal  100.00; VAT  20.00; Total payment due  120.00", (10000, 2000, 12000)),
        ("Our fee  100.00; VAT thereon  20.00; Total for May  120.00", (10000, 2000, 12000)),
        ("Total  100.00", (10000, None, 10000)),
    ],
)
def test_totals_mean_what_the_arithmetic_shows(totals, expected):
    invoice = read(typed(totals))
    assert (figures(invoice), codes(invoice)) == (expected, set())


@pytest.mark.parametrize(
    "totals",
    [
        "Subtotal  100.00; VAT  20.00; Total  130.00; Amount due  120.00",
        "Subtotal  100.00; VAT  20.00; Total  110.00; Amount due  120.00",
        "Subtotal  100.00; VAT  20.00; Total  120.00; Amount due  130.00",
        "Subtotal  110.00; VAT  20.00; Total  120.00",
        "Subtotal  110.00; VAT  22.00; Total  132.00",
        "Subtotal  100.00; Total  120.00",
        "Subtotal  100.00; VAT  20.00; Total  100.00; Amount due  120.00; Total  125.00",
        "Total  110.00",
    ],
)
def test_a_figure_that_disagrees_is_a_query(totals):
    assert codes(read(typed(totals)))


@pytest.mark.parametrize("totals", [TOTALS, TOTALS.replace("£", "-£"), TOTALS.replace("£120", "-£120")])
def test_a_credit_note_is_negative_however_it_is_signed(totals):
    invoice = read(typed(totals, HEAD.replace("INVOICE", "CREDIT NOTE").replace("Invoice no", "Credit no")))
    assert (figures(invoice), codes(invoice)) == ((-10000, -2000, -12000), set())


def test_a_credit_note_does_not_take_the_number_of_the_invoice_it_corrects():
    head = HEAD.replace("INVOICE", "CREDIT NOTE CN-7")
    assert read(typed(head=head)).number == "CN-7"


@pytest.mark.parametrize(("total", "vat"), [("250.00", 4167), ("250.01", None)])
def test_vat_is_derived_only_on_a_simplified_invoice(total, vat):
    invoice = read(typed(f"Total  £{total}", lines="") + "\n\nPrices include VAT at 20%")
    assert (invoice.vat_minor, invoice.vat_is_derived) == (vat, vat is not None)


def test_the_customers_vat_number_is_never_the_suppliers():
    head = HEAD.replace("VAT No: GB 123 4567 82", "").replace("2MP\n", "2MP\nVAT No: GB123456727\n")
    invoice = read(typed(head=head))
    assert (invoice.supplier_vat_number, invoice.customer_vat_number) == (None, "GB123456727")
    known = read(typed(), company_name="Example Ltd", company_vat_number="123456782")
    assert known.supplier_vat_number is None


def test_a_british_hint_does_not_settle_an_american_date():
    text = typed(head=HEAD.replace("Sampleford SA9 9ZZ", "Sampleville, NY 10000")).replace("£", "$")
    invoice = read(text, date_order="day-first")
    assert (codes(invoice), invoice.open_to_hints, invoice.currency) == ({"date-order"}, True, "USD")
    assert read(text + "\nDue date: 03/18/2025").date == date(2025, 3, 4)


def test_a_bare_dollar_is_a_query():
    assert "unsure-currency" in codes(read(typed().replace("£", "$")))


def test_vat_is_also_read_in_sterling():
    invoice = read(typed(TOTALS.replace("£", "€") + "; VAT in GBP  £17.10"))
    assert (invoice.currency, invoice.vat_minor, invoice.sterling_vat_minor) == ("EUR", 2000, 1710)


@pytest.mark.parametrize(
    "title", ["PRO FORMA INVOICE", "Quotation", "Order Confirmation", "Payment Reminder", "Remittance Advice"]
)
def test_papers_that_only_look_like_invoices_are_evidence(title):
    assert [query.code for query in read(typed().replace("INVOICE", title)).queries] == [NOT_FOR_POSTING]


def test_a_suppliers_statement_is_evidence_and_a_banks_is_left_alone():
    rows = "Statement\n\n01/04/2025   Invoice 1001     60.00     60.00\n"
    owed = rows + "Current    30 days    60 days    Total due"
    assert not may_be_from_a_bank(page(owed))
    assert read(owed).queries[0].code == NOT_FOR_POSTING
    assert may_be_from_a_bank(page(rows))


def test_a_new_number_starts_a_new_invoice():
    pages = [page(HEAD + LINES), page(typed(lines=""), 2), page(typed().replace("A-1001", "A-1002"), 3)]
    found = read_invoices(pages, Hints())
    assert [(each.number, each.gross_minor) for each in found] == [("A-1001", 12000), ("A-1002", 12000)]


def test_a_letter_is_no_invoice():
    assert read_invoices([page("Dear A Sample,\nThank you for the £20.00.")], Hints()) == []


def scanned(first, second):
    def look_again(boxes):
        words = page(second).words
        return [
            " ".join(w.text for w in words if w.top == top and left <= w.left < right)
            for left, top, right, _ in boxes
        ]

    (invoice,) = read_invoices([replace(page(first), look_again=look_again)], Hints())
    return invoice


def test_a_scanned_total_is_mended_only_with_what_was_read():
    misread = typed().replace("120.00", "128.00")
    mended = scanned(misread, typed())
    assert (mended.gross_minor, codes(mended), len(mended.rereadings)) == (12000, set(), 1)
    assert "does-not-add-up" in codes(scanned(misread, misread))


@pytest.mark.parametrize(("right", "wrong", "field"), [("1001", "1007", "number"), ("03/", "08/", "date")])
def test_two_readings_of_a_scan_must_agree(right, wrong, field):
    assert [query.fields for query in scanned(typed().replace(right, wrong), typed()).queries] == [(field,)]


SUBSCRIPTION = """
Invoice
Invoice number   AB12CD34-0007
Date of issue    April 3, 2025
Date due         April 3, 2025

Sample Cloud, Inc.                 Bill to
1 Specimen Way                     Example Ltd
Sampleville, California 90000      2 Sample Street
United States                      Exampleton EX1 2MP
GB VAT GB123456782                 GB VAT GB123456727

$120.00 USD due April 3, 2025

Description                        Qty   Unit price    Tax     Amount
Team plan                            1      $100.00    20%    $100.00
Apr 3 - May 3, 2025

                    Subtotal                                  $100.00
                    Total excluding tax                       $100.00
                    VAT - United Kingdom (20% on $100.00)      $20.00
                                                             (£15.50)
                    Total                                     $120.00
                    Amount due                            $120.00 USD
"""
MARKETPLACE = """
                                       Invoice
                                       Paid
                                       Sold by Sample Traders Ltd
                                       VAT # GB123456782

EXAMPLE LTD                            Invoice date / Delivery date   03.04.2025
2 SAMPLE STREET                        Invoice #                      AB12CD34-0007
EXAMPLETON, EX1 2MP                    Total payable                  £120.00

Billing address         Delivery address        Sold by
Example Ltd             Example Ltd             Sample Traders Ltd
2 Sample Street         2 Sample Street         1 Specimen Road

Description          Qty   Unit price    VAT rate   Unit price    Item subtotal
                           (excl. VAT)              (incl. VAT)     (incl. VAT)
Desk lamp              2       £48.00         20%       £57.60          £115.20
Shipping Charges                £4.00                    £4.80            £4.80

                               Invoice total                            £120.00
                               VAT rate      Item subtotal         VAT subtotal
                                               (excl. VAT)
                               20%                 £100.00               £20.00
                               Total               £100.00               £20.00
"""
WITH_A_SLIP = """
TAX INVOICE                    Invoice Date        Sample Supplies Ltd
                               3 Apr 2025          1 Specimen Road
    Example Ltd                                    SA9 9ZZ
    2 Sample Street            Invoice Number
    EX1 2MP                    AB12CD34-0007

                               VAT Number
                               123456782

Description            Quantity    Unit Price      VAT     Amount GBP
Balance of design fee      1.00        100.00      20%         100.00
                                              Subtotal         100.00
                                         TOTAL VAT 20%          20.00
                                             TOTAL GBP         120.00
Due Date: 3 May 2025
Please pay into our current account, 00-00-00 12345678

PAYMENT ADVICE                 Customer            Example Ltd
To: Sample Supplies Ltd        Invoice Number      AB12CD34-0007
    1 Specimen Road            Amount Due          120.00
"""
LETTER = """
Sample Supplies Ltd
1 Specimen Road, Sampleford SA9 9ZZ

Example Ltd
2 Sample Street
EX1 2MP

3rd April 2025

INVOICE No. AB12CD34-0007

To preparing the accounts for the year               £80.00
To filing the return                                 £20.00
                                                    £100.00
V.A.T. @ 20%                                         £20.00
TOTAL NOW DUE                                       £120.00

V.A.T. Reg. No. 123 4567 82
"""


@pytest.mark.parametrize("text", [SUBSCRIPTION, MARKETPLACE, WITH_A_SLIP, LETTER], ids=range(4))
def test_common_layouts(text):
    invoice = read(text)
    assert (figures(invoice), codes(invoice)) == ((10000, 2000, 12000), set())
    assert (invoice.number, invoice.date) == ("AB12CD34-0007", date(2025, 4, 3))
    assert (invoice.supplier[:6], invoice.customer.lower()) == ("Sample", "example ltd")
    assert invoice.supports_vat_claim
    assert invoice.supplier_vat_number.endswith("123456782")


def test_a_wide_space_does_not_lose_a_date_or_a_vat_number():
    invoice = read(typed().replace("03/04/2025", "April 3,  2025").replace("123 4567", "123  4567"))
    assert (invoice.date, invoice.supplier_vat_number) == (date(2025, 4, 3), "GB123456782")


def test_a_number_that_cannot_be_read_is_a_query():
    assert codes(read(typed().replace("A-1001", "???"))) == {"no-number"}
