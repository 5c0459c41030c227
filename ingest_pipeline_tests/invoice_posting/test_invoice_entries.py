from datetime import date

import pytest

from ingest_pipeline.demo.printing.invoice.bill import Party
from ingest_pipeline.demo.printing.invoice.printer import generate, tampered
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.storage import ledger
from ingest_pipeline_tests.builders import SETTINGS, assert_sound, balances, codes, journal, query, rule
from ingest_pipeline_tests.paperwork import (
    COMPANY,
    CUSTOMER,
    REGISTERED,
    SUPPLIER,
    exchange_rate,
    invoice,
    receipt,
)

CLAIMED = {"purchases": 10000, "vat_input": 2000, "creditors": -12000}
AT_GROSS = {"purchases": 12000, "creditors": -12000}
SOLD = {"debtors": 12000, "sales": -10000, "vat_output": -2000}
GERMAN = Party("Muster Technik GmbH", "DE136695976", ("Musterweg 1", "12345 Musterstadt", "Germany"))


def test_a_purchase_is_posted_filed_and_traced_to_its_total(books, post):
    post(books, invoice())
    assert (balances(books), codes(books)) == (CLAIMED, [])
    [document] = books.documents()
    assert document.stored_path == "purchases/2025/2025-06/sample-supplies-ltd-inv-101.pdf"
    [evidence] = books.trace(document.posted_ref).evidence
    assert evidence.place.page == 1
    assert evidence.place.box[0] > 450  # among the totals, on the right
    assert_sound(books)


def test_a_sale_is_known_by_the_companys_name(books, post):
    post(books, invoice(supplier=COMPANY._replace(name="EXAMPLE LIMITED"), customer=CUSTOMER))
    assert (balances(books), codes(books)) == (SOLD, [])
    assert books.documents()[0].stored_path == "sales/2025/2025-06/inv-101.pdf"


def test_a_sale_under_another_name(open_books, post):
    books = open_books(settings=REGISTERED.replace("[company]", '[company]\nother_names = ["Mock Crafts"]'))
    post(books, invoice(supplier=COMPANY._replace(name="Mock Crafts"), customer=CUSTOMER))
    assert balances(books) == SOLD


def test_a_purchase_is_known_by_the_companys_vat_number(books, post):
    post(books, invoice(customer=COMPANY._replace(name="Mock Crafts")))
    assert balances(books) == CLAIMED


def test_an_invoice_between_strangers_is_asked_about_once(books, post):
    post(books, invoice(customer=CUSTOMER))
    assert (balances(books), codes(books)) == ({}, ["whose-invoice"])
    books.resolve(query(books, "whose-invoice").id, "purchase")
    post(books, invoice(5000, number="INV-102", customer=CUSTOMER))
    assert (balances(books)["creditors"], codes(books)) == (-18000, [])


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_a_credit_note_undoes_part_of_an_invoice(books, post, seed):
    post(books, invoice(), invoice(2500, number="CN-7", is_credit=True, seed=seed))
    assert balances(books) == {"purchases": 7500, "vat_input": 1500, "creditors": -9000}


@pytest.mark.parametrize(
    ("number", "customer"),
    [(None, Party(COMPANY.name)), ("GB123456789", Party(COMPANY.name)), (None, COMPANY)],
)
def test_without_the_suppliers_valid_number_nothing_is_claimed(books, post, number, customer):
    post(books, invoice(supplier=SUPPLIER._replace(vat_number=number), customer=customer))
    assert (balances(books), codes(books)) == (AT_GROSS, ["vat-not-claimed"])
    books.resolve(query(books, "vat-not-claimed", "VAT at stake: 20.00").id, "noted")
    assert (balances(books), codes(books)) == (AT_GROSS, [])


def test_without_a_vat_amount_nothing_is_claimed(books, post):
    post(books, invoice(12000, rate=None))
    assert balances(books) == AT_GROSS
    assert "up to 20.00" in query(books, "vat-not-claimed").message


def test_an_unregistered_supplier_raises_no_query(books, post):
    post(books, invoice(12000, rate=None, supplier=Party("Mock Joinery")))
    assert (balances(books), codes(books)) == (AT_GROSS, [])


def test_a_company_claims_only_once_it_has_a_vat_number(open_books, post):
    books = open_books(settings=SETTINGS)
    post(books, invoice())
    assert (balances(books), codes(books)) == (AT_GROSS, [])
    books = open_books()
    books.run()
    assert balances(books) == CLAIMED


def test_vat_is_derived_on_a_simplified_invoice(books, post):
    post(books, receipt(25000))
    assert balances(books) == {"purchases": 20833, "vat_input": 4167, "creditors": -25000}
    [document] = books.documents()
    assert "derived" in books.trace(document.posted_ref).basis
    assert document.stored_path.startswith("purchases/2025/2025-06/sample-supplies-ltd-receipt-")


def test_vat_is_not_derived_above_the_simplified_limit(books, post):
    post(books, receipt(25001))
    assert (balances(books), codes(books)) == ({"purchases": 25001, "creditors": -25001}, ["vat-not-claimed"])


def test_foreign_vat_is_part_of_the_cost_at_the_rate_in_the_settings(open_books, post):
    books = open_books(exchange_rate("EUR", "2025-06", 1.25))
    post(books, invoice(rate=19, supplier=GERMAN, currency="EUR"))
    assert (balances(books), codes(books)) == ({"purchases": 9520, "creditors": -9520}, [])
    assert "1.25 (HMRC monthly rates)" in books.trace(books.documents()[0].posted_ref).basis


def test_foreign_vat_charged_in_sterling_is_not_claimed(books, post):
    post(books, invoice(rate=19, supplier=GERMAN))
    assert (balances(books), codes(books)) == ({"purchases": 11900, "creditors": -11900}, [])


def test_a_foreign_invoice_waits_for_its_months_rate_and_a_source(open_books, post):
    books = open_books(exchange_rate("EUR", "2025-05", 1.1))
    post(books, *(invoice(rate=19, supplier=GERMAN, currency="EUR", number=n) for n in ("R-101", "R-102")))
    assert (balances(books), codes(books)) == ({}, ["exchange-rate"] * 2)
    asked = query(books, "exchange-rate").id
    for answer, why in [("1.19", ""), ("0", "Bank"), ("soon", "Bank")]:
        with pytest.raises(BadInput):
            books.resolve(asked, answer, why=why)
    books.resolve(asked, "1.19", why="Card statement")
    assert (balances(books), codes(books)) == ({"purchases": 20000, "creditors": -20000}, [])
    assert "Card statement" in books.trace(books.documents()[0].posted_ref).basis


def test_reverse_charge_stated_on_the_invoice(books, post):
    notes = ("Reverse charge: customer to account for VAT to HMRC.",)
    post(books, invoice(rate=0, supplier=GERMAN, notes=notes))
    assert balances(books) == {
        "purchases": 10000,
        "creditors": -10000,
        "vat_input": 2000,
        "vat_output": -2000,
    }


def test_reverse_charge_by_rule(open_books, post):
    books = open_books(rule("Sample Supplies", "software") + 'vat = "reverse_charge"\n')
    post(books, invoice(rate=None))
    assert balances(books) == {"software": 10000, "creditors": -10000, "vat_input": 2000, "vat_output": -2000}
    assert codes(books) == []


@pytest.mark.parametrize("number", [SUPPLIER.vat_number, None])
def test_blocked_vat_is_neither_claimed_nor_at_stake(open_books, post, number):
    books = open_books(rule("Sample Supplies", "sundries") + 'vat = "blocked"\n')
    post(books, invoice(supplier=SUPPLIER._replace(vat_number=number)))
    assert (balances(books), codes(books)) == ({"sundries": 12000, "creditors": -12000}, [])


@pytest.mark.parametrize(
    ("received", "vat_date"), [(None, date(2025, 5, 29)), ("2025-07-02", date(2025, 7, 2))]
)
def test_date_tax_point_and_receipt_are_kept_apart(books, database, file, received, vat_date):
    books.add(file(invoice(tax_point=date(2025, 5, 29)), "late.pdf"), received_at=received)
    books.run()
    assert books.documents()[0].tax_point == "2025-05-29"
    assert {line["date"] for line in journal(books)} == {"2025-06-16"}
    with database.read() as connection:
        assert ledger.get_live(connection, 1).entry.tax_date == vat_date


@pytest.mark.parametrize("title", ["PRO FORMA INVOICE", "Quotation"])
def test_a_pro_forma_is_stored_and_never_posted(books, post, title):
    post(books, invoice(title=title))
    assert (balances(books), codes(books), len(books.documents()), books.open_items()) == ({}, [], 1, [])
    post(books, invoice())
    assert (balances(books), codes(books)) == (CLAIMED, [])


NAMED = REGISTERED.replace("[company]", '[company]\nother_names = ["Example Trading", "Example Studio"]')


def test_generated_invoices_reach_the_journal(open_books, post):
    months = [f"{year}-{month:02}" for year in (2025, 2026) for month in range(1, 13)]
    books = open_books("".join(exchange_rate("EUR", month, 0.5) for month in months), settings=NAMED)
    printed = [generate(seed) for seed in range(20)]
    post(books, *(each.pdf for each in printed))
    owed = claimed = 0
    for bill in (each.truth for each in printed):
        sign, is_sterling = -1 if bill.is_credit else 1, bill.currency == "GBP"
        owed += sign * bill.totals.gross_minor * (1 if is_sterling else 2)
        claimed += sign * bill.totals.vat_minor if is_sterling and bill.supplier.vat_number else 0
    assert set(codes(books)) <= {"vat-not-claimed"}
    assert balances(books) == {"purchases": owed - claimed, "vat_input": claimed, "creditors": -owed}
    assert_sound(books)


def test_no_tampered_invoice_reaches_the_journal(open_books, post):
    books = open_books(settings=NAMED)
    post(books, *(tampered(seed, language="en").pdf for seed in range(8)))
    assert journal(books) == []
    assert len({asked.sha256 for asked in books.queries()}) == 8
