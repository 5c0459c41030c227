import random
from datetime import date

import pytest
from PIL import Image, ImageDraw, ImageFont

from ingest_pipeline.extraction.files import extract_file
from ingest_pipeline.extraction.invoice.till import is_receipt, read_receipt
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.query import Status
from ingest_pipeline.validation.invoice import check_invoices

HEAD = "Example Stores Ltd\n1 Sample Street\nVAT No: 123 4567 82\nReceipt No: 41/207\n03/04/2025 12:30\n"
BASKET = "Paper  6.00 A\nMilk  2.00 B\nFirelogs  4.20 C\nBALANCE DUE  £12.20\nVISA  £12.20\n"


def page(text, misread=None, number=1):
    """`misread` makes it a scan, and maps a first reading to a differing second one."""
    words = []
    for row, line in enumerate(text.splitlines()):
        left = 0
        for word in line.split(" "):
            words += [Word(word, left, 12 * row, left + 6 * len(word), 12 * row + 10)] if word else []
            left += 6 * len(word) + 6

    def look_again(boxes):
        seen = [
            " ".join(w.text for w in words if w.top == b[1] and w.left < b[2] and w.right > b[0])
            for b in boxes
        ]
        return [misread.get(each, each) for each in seen]

    return Page(number, 600, 800, words, None if misread is None else look_again)


def read(text, misread=None, **hints):
    [receipt] = read_receipt([page(text, misread)], Hints(**hints))
    return receipt


def codes(receipt):
    [[verdict]] = check_invoices([receipt])
    return [query.code for query in (*receipt.queries, *verdict.queries)]


def rates(receipt):
    return [(line.rate, line.net_minor, line.vat_minor) for line in receipt.rates]


def test_the_heading_is_read_with_places():
    receipt = read(HEAD + BASKET)
    assert (receipt.supplier, receipt.number) == ("Example Stores Ltd", "41/207")
    assert (receipt.supplier_vat_number, receipt.currency) == ("123456782", "GBP")
    assert (receipt.date, receipt.vat_minor, codes(receipt)) == (date(2025, 4, 3), None, [])
    assert receipt.places["gross_minor"].box == (84, 96, 114, 106)


@pytest.mark.parametrize(
    ("body", "gross"),
    [
        ("TOTAL  7.40\nCASH  20.00\nCHANGE  12.60", 740),
        ("TOTAL  7.40\nTotal paid  20.00\nChange due  12.60", 740),
        ("Tea  2.40\nCake  5.00\nTOTAL  7.40\nCASH  20.00", 740),
        ("Total  7.42\nRounding  -0.02\nCash  10.00\nChange  2.60", 740),
        ("Total  7.42\nRounding  0.02\nRounded total  7.40\nCash  7.40", 740),
        ("Subtotal  10.00\nService charge 10%  1.00\nTotal  11.00", 1100),
        ("TOTAL  30.00\nGift card  10.00\nMastercard  20.00\nTotal savings  4.00", 3000),
        ("TOTAL  30.00\nVisa Debit  50.00\nCashback  20.00", 3000),
        ("AMOUNT  £20.00\nGratuity  £2.00\nTOTAL  £22.00", 2200),
        ("T0 TAL TO PAY\n£1,207.40\nContactless  £1,207.40", 120740),
        ("Tea  2.40\nCake  5.00\nIUIHL  7.40\nCash  10.00\nChange  2.60", 740),
        ("REFUND\nKettle  24.00\nTOTAL  24.00\nVISA  24.00", -2400),
        ("Kettle  -24.00\nTOTAL  -£24.00\nRefund to card  £24.00", -2400),
        ("Pan  30.00\nRefund\nKettle  -24.00\nTOTAL  6.00\nVISA  6.00", 600),
        ("Kettle  24.00\nTOTAL  24.00\nKeep this for a refund", 2400),
    ],
)
def test_the_gross_is_what_was_paid(body, gross):
    receipt = read(HEAD + body)
    assert (receipt.gross_minor, codes(receipt)) == (gross, [])


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("TOTAL  7.40", "unproved-total"),
        ("Subtotal  7.40", "unproved-total"),
        ("Tea  2.40\nTOTAL  7.40\nCASH  20.00", "unproved-total"),
        ("Tea  7.40\nTOTAL  7.40\nVISA  7.90", "total-disagrees"),
        ("TOTAL  7.40\nVISA  7.40\nTip  1.00\nTOTAL  8.40", "total-disagrees"),
        ("TOTAL  7.40\nVISA  7.40\nDECLINED", "maybe-unpaid"),
        ("TOTAL  £7.40\nVISA  £7.40\nIn your currency  €8.70", "unsure-currency"),
        ("TOTAL  12.00\nVISA  12.00\nVAT 20%  2.80", "unproved-vat"),
        (
            BASKET + "VAT RATE  NET  VAT\nA 20%  5.00  1.00\nB 0%  2.00  0.00\nC 5%  4.00  0.80",
            "unproved-vat",
        ),
    ],
)
def test_what_is_not_proved_is_a_query(body, code):
    receipt = read(HEAD + body)
    assert codes(receipt) == [code]
    assert receipt.queries[0].status is Status.REVIEW and receipt.queries[0].fields


@pytest.mark.parametrize(
    "table",
    [
        "VAT RATE  NET  VAT\nA 20%  5.00  1.00\nB 0%  2.00  0.00\nC 5%  4.00  0.20\nTOTAL  11.00  1.20",
        "VAT Summary\nA 20.00%  1.00  6.00\nB 0.00%  0.00  2.00\nC 5.00%  0.20  4.20",
        "Code  Rate  Net  VAT  Gross\n"
        "A  20.00  5.00  1.00  6.00\nB  0.00  2.00  0.00  2.00\nC  5.00  4.00  0.20  4.20",
        "A = 20%\nB = 0%\nC = 5%",
        "Goods at 20%  6.00\nGoods at 0%  2.00\nGoods at 5%  4.20",
    ],
)
def test_each_rate_is_read_or_derived(table):
    receipt = read(HEAD + BASKET + table)
    assert rates(receipt) == [(20, 500, 100), (0, 200, 0), (5, 400, 20)]
    assert (receipt.net_minor, receipt.vat_minor, codes(receipt)) == (1100, 120, [])
    assert receipt.vat_is_derived == ("1.00" not in table)


@pytest.mark.parametrize(
    ("body", "net", "vat"),
    [
        ("Diesel 40.00 L @ 1.500  £60.00\nTOTAL  £60.00\nCARD  £60.00\nVAT @ 20%  £10.00", 5000, 1000),
        ("Net  50.00\nVAT  10.00\nTotal inc VAT  60.00", 5000, 1000),
        ("Total ex VAT  50.00\nTotal VAT  10.00\nTotal  60.00", 5000, 1000),
        ("Pen  6.00 A\nMilk  2.00\nTOTAL  8.00\nVAT RATE  NET  VAT\nA 20%  5.00  1.00", 700, 100),
        ("Pen  6.00\nMilk  2.00\nTOTAL  8.00\nIncludes VAT of  1.00", 700, 100),
        ("Total  6.02\nRounding  -0.02\nCash  6.00\nVAT RATE  NET  VAT\nA 20%  5.02  1.00", 500, 100),
        ("REFUND\nTOTAL  -6.00\nVISA  -6.00\nVAT 20%  -1.00", -500, -100),
    ],
)
def test_printed_vat(body, net, vat):
    receipt = read(HEAD + body)
    assert (receipt.net_minor, receipt.vat_minor, receipt.vat_is_derived, codes(receipt)) == (
        net,
        vat,
        False,
        [],
    )


@pytest.mark.parametrize(("gross", "vat"), [("250.00", 4167), ("250.01", None)])
def test_vat_is_derived_only_up_to_the_limit(gross, vat):
    receipt = read(f"{HEAD}Desk  {gross}\nTOTAL  £{gross}\nAll prices include VAT at 20%")
    assert (receipt.vat_minor, receipt.vat_is_derived, codes(receipt)) == (vat, bool(vat), [])


@pytest.mark.parametrize(
    "text",
    [
        HEAD.replace("4567 82", "4567 83") + "Desk  60.00\nTOTAL  £60.00\nPrices include VAT at 20%",
        HEAD + BASKET + "Prices include VAT at 20%",
        HEAD + "Desk  60.00\nTOTAL  £60.00\nPrices include VAT at 20%\nThis is not a VAT receipt",
        HEAD + "Desk  60.00\nTOTAL  £60.00\n20% off your next visit",
        HEAD + "Desk  60.00\nTOTAL  £60.00\nPrices include VAT at 20% where applicable",
    ],
)
def test_vat_is_not_derived_without_a_valid_number_and_a_sure_rate(text):
    assert read(text).vat_minor is None


def test_an_open_date_order_is_asked_and_a_hint_settles_it():
    text = "Sample Diner\n03/04/2025 12:30\nTOTAL  $7.40\nVISA  $7.40"
    asked, told = read(text), read(text, date_order="month-first")
    assert (codes(asked), asked.open_to_hints, asked.currency) == (["date-order"], True, None)
    assert (codes(told), told.date) == ([], date(2025, 3, 4))
    assert read(HEAD + BASKET, date_order="month-first").date == date(2025, 4, 3)


def test_the_date_is_the_sales_and_must_read_the_same_twice():
    text = "Offer ends 09/09/2025 23:59\n" + HEAD + BASKET
    assert (read(text, {}).date, codes(read(text, {}))) == (date(2025, 4, 3), [])
    assert codes(read(text, {"03/04/2025": "08/04/2025"})) == ["unsure-date"]


def test_a_second_reading_is_taken_only_if_it_proves_the_total():
    text = HEAD + "TOTAL  7.48\nCASH  10.00\nCHANGE  2.60"
    mended = read(text, {"7.48": "7.40"})
    assert (mended.gross_minor, codes(mended), mended.rereadings[0].first) == (740, [], "7.48")
    assert codes(read(text, {"7.48": "7.46"})) == ["total-disagrees"]


def test_one_wrong_digit_never_gives_a_wrong_figure_without_a_query():
    body = BASKET + "VAT RATE  NET  VAT\nA 20%  5.00  1.00\nB 0%  2.00  0.00\nC 5%  4.00  0.20"
    chance = random.Random(4)
    for _ in range(400):
        at = chance.choice([at for at, letter in enumerate(body) if letter.isdigit()])
        receipt = read(HEAD + body[:at] + chance.choice("0123456789J ") + body[at + 1 :], {})
        assert receipt.queries or (receipt.gross_minor, receipt.vat_minor) in ((1220, 120), (None, None))


@pytest.mark.parametrize("line", ["VAT 20%  1.02", "VAT Summary\nA 20%  1.02  6.00"])
def test_vat_a_penny_or_two_off_its_rate_must_read_the_same_twice(line):
    text = f"{HEAD}TOTAL  6.00\nVISA  6.00\n{line}"
    assert read(text, {}).vat_minor == 102
    assert codes(read(text, {"1.02": "1.00"})) == ["unproved-vat"]


def test_a_word_that_spells_a_currency_is_not_one():
    assert read("Sample Sdn BHD\nTOTAL  7.40\nVISA  7.40").currency is None


def test_a_quote_on_a_till_roll_is_only_evidence():
    assert [query.code for query in read(HEAD + "QUOTATION\nDesk  60.00\nTOTAL  60.00").queries] == [
        "not-for-posting"
    ]


@pytest.mark.parametrize(
    "line", ["VAT 123 456 782", "VAT Reg. No.GB123456782", "GB 123 4567 82", "V.A.T:123456782"]
)
def test_vat_numbers(line):
    assert read(f"{line}\n{BASKET}").supplier_vat_number.removeprefix("GB") == "123456782"
    assert read(f"{line}\n{BASKET}", company_vat_number="GB123456782").supplier_vat_number is None


def test_a_picture_of_a_receipt_is_read(tmp_path):
    picture = Image.new("L", (520, 1000), 255)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(30)
    for row, line in enumerate((HEAD + BASKET + "VAT  1.20").replace("£", "").splitlines()):
        for left, text in zip((30, 360), line.split("  "), strict=False):
            pen.text((left, 60 + 50 * row), text, font=font)
    picture.save(tmp_path / "till.png")
    [receipt] = extract_file(tmp_path / "till.png", Hints())
    assert (receipt.kind, receipt.date, codes(receipt)) == ("receipt", date(2025, 4, 3), [])
    assert (receipt.gross_minor, receipt.vat_minor, receipt.supports_vat_claim) == (1220, 120, True)


def test_pages_are_joined_until_a_second_total():
    pages = [page(HEAD + "Tea  2.40"), page("TOTAL  2.40", number=2), page(HEAD + BASKET, number=3)]
    assert [each.gross_minor for each in read_receipt(pages, Hints())] == [240, 1220]


def test_only_narrow_print_with_a_total_is_a_receipt():
    assert is_receipt(page("TAX INVOICE\n" + HEAD + BASKET))
    assert not is_receipt(page(HEAD + "Total" + " " * 90 + "12.20"))
    assert not is_receipt(page(HEAD))
    assert not is_receipt(page(""))


def test_printed_vat_supports_no_claim_on_what_is_not_a_vat_receipt():
    receipt = read(f"{HEAD}TOTAL  12.00\nVAT 20%  2.00\nThis is not a\nVAT receipt")
    assert (receipt.vat_minor, receipt.supports_vat_claim, receipt.vat_at_stake_minor) == (200, False, 200)


def test_one_rate_does_not_cover_a_margin_scheme():
    text = f"{HEAD}TOTAL  12.00\nPrices include VAT at 20%\n"
    assert (read(text).vat_minor, read(text + "Margin scheme").vat_minor) == (200, None)
