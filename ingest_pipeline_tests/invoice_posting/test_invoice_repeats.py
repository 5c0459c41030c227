from datetime import date
from hashlib import sha256

import pytest

from ingest_pipeline_tests.builders import assert_sound, balances, codes, journal, query
from ingest_pipeline_tests.paperwork import COMPANY, CUSTOMER, SUPPLIER, exchange_rate, invoice, receipt


def owed(books):
    return -balances(books).get("creditors", 0)


def hash_of(pdf):
    return sha256(pdf).hexdigest()


def test_the_same_invoice_in_other_bytes_is_posted_once(books, post):
    post(books, invoice())
    post(books, invoice(seed=3, number="INV101", supplier=SUPPLIER._replace(name="SAMPLE SUPPLIES LIMITED")))
    assert (owed(books), codes(books), books.open_items()) == (12000, [], [])
    assert len(books.trace(books.documents()[0].posted_ref).evidence) == 2
    assert_sound(books)


def test_another_suppliers_invoice_may_have_the_same_number(books, post):
    post(books, invoice(), invoice(supplier=SUPPLIER._replace(name="Mock Joinery", vat_number="GB222222227")))
    assert (owed(books), codes(books)) == (24000, [])


def test_a_copy_that_shows_the_vat_number_brings_the_claim(books, post):
    post(books, invoice(supplier=SUPPLIER._replace(vat_number=None)))
    post(books, invoice())
    assert (owed(books), balances(books)["vat_input"], codes(books)) == (12000, 2000, [])


@pytest.mark.parametrize(
    ("answer", "total"), [("replaces", 18000), ("different", 30000), ("set-aside", 12000)]
)
def test_other_figures_are_a_correction_to_confirm(books, post, answer, total):
    post(books, invoice())
    post(books, invoice(15000))
    assert (owed(books), codes(books)) == (12000, ["possible-correction"])
    books.resolve(query(books, "possible-correction").id, answer)
    assert (owed(books), codes(books), len(books.documents())) == (total, [], 2)
    assert_sound(books)


@pytest.mark.parametrize("other", [{"seed": 3}, {"net_minor": 11000}])
@pytest.mark.parametrize("way", ["answer", "supersede"])
def test_a_confirmed_correction_outranks_every_earlier_version(books, post, other, way):
    for pdf in (invoice(), invoice(**other), invoice(15000)):
        post(books, pdf)
    if way == "answer":
        books.resolve(query(books, "possible-correction", "180.00").id, "replaces")
    else:
        books.supersede(hash_of(invoice()), hash_of(invoice(15000)))
    assert owed(books) == 18000
    assert_sound(books)


def test_supersede_reverses_the_old_entry_and_keeps_the_old_file(books, post):
    old, new = invoice(), invoice(15000)
    post(books, old)
    post(books, new)
    posted = books.supersede(hash_of(old), hash_of(new))
    assert (posted.entries, posted.reversals, owed(books), codes(books)) == (1, 1, 18000, [])
    assert len({line["entry"] for line in journal(books)}) == 3
    [kept] = [document for document in books.documents() if document.superseded_by == hash_of(new)]
    assert (books.folder / "documents" / kept.stored_path).read_bytes() == old


@pytest.mark.parametrize("step", [1, -1])
def test_a_receipt_for_an_invoice_is_not_a_second_purchase(books, post, step):
    for pdf in [invoice(), receipt(12000, day=date(2025, 6, 18))][::step]:
        post(books, pdf)
    assert (owed(books), balances(books)["vat_input"], codes(books)) == (12000, 2000, [])
    post(books, receipt(12000, day=date(2025, 6, 27)))
    assert owed(books) == 24000
    assert_sound(books)


def test_a_receipt_is_not_for_an_invoice_in_another_currency(open_books, post):
    books = open_books(exchange_rate("EUR", "2025-06", 1.2))
    post(books, invoice(currency="EUR"), receipt(12000))
    assert owed(books) == 22000


@pytest.mark.parametrize(("answer", "total"), [("same", 1200), ("different", 2400)])
def test_twin_receipts_with_no_number_are_asked_about(books, post, answer, total):
    post(books, receipt(), receipt(time="17:45"))
    assert (owed(books), codes(books)) == (1200, ["possible-duplicate"])
    books.resolve(query(books, "possible-duplicate").id, answer)
    assert (owed(books), codes(books)) == (total, [])
    assert_sound(books)


@pytest.mark.parametrize(("answer", "owed"), [("same", -12000), ("different", -24000)])
def test_a_receipt_weeks_after_an_equal_invoice_is_asked_about(books, post, answer, owed):
    post(books, invoice(), receipt(12000, day=date(2025, 7, 16)))
    assert balances(books)["creditors"] == -12000
    books.resolve(query(books, "possible-duplicate").id, answer)
    assert balances(books)["creditors"] == owed


def test_a_sale_reissued_to_another_name_is_posted_once(books, post):
    renamed = CUSTOMER._replace(name="Mock Holdings Ltd")
    post(books, *(invoice(supplier=COMPANY, customer=customer) for customer in (CUSTOMER, renamed)))
    assert balances(books)["debtors"] == 12000
