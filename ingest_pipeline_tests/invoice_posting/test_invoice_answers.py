from datetime import date

import pytest

from ingest_pipeline.accounting.trade.memory import remembered, to_remember
from ingest_pipeline.demo.printing.invoice.bill import Totals
from ingest_pipeline.model.decision import Decision, Decisions, Topic
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.results import Amendment
from ingest_pipeline_tests.builders import assert_sound, balances, codes, csv_export, june, query, rule
from ingest_pipeline_tests.paperwork import COMPANY, SUPPLIER, invoice

JULY = {"number": "INV-102", "day": date(2025, 7, 16)}


def amend(books, summary, **values):
    return books.resolve(summary.arrivals[0].document.sha256[:12], Amendment(values), why="Checked")


@pytest.mark.parametrize("match", ["sample supplies", "copier paper"])
def test_a_rule_chooses_the_account(open_books, post, match):
    books = open_books(rule("Sample Supplies", "creditors") + rule(match, "office"))
    post(books, invoice())
    assert balances(books) == {"office": 10000, "vat_input": 2000, "creditors": -12000}


def test_a_new_rule_moves_an_invoice_that_is_posted(open_books, post):
    post(open_books(), invoice())
    books = open_books(rule("Sample Supplies", "office"))
    books.run()
    assert balances(books) == {"office": 10000, "vat_input": 2000, "creditors": -12000}


def test_the_suppliers_history_chooses_the_next_account(books, post):
    post(books, invoice())
    books.resolve(books.documents()[0].posted_ref, "office")
    post(books, invoice(5000, **JULY))
    assert balances(books) == {"office": 15000, "vat_input": 3000, "creditors": -18000}


def test_an_answer_about_a_bank_payee_places_its_invoices(books, post, send):
    send(csv_export([june(14, "SAMPLE SUPPLIES LTD", -700)]))
    post(books, invoice())
    books.resolve(query(books, "unexplained-payee").id, "office")
    assert balances(books)["office"] == 10700


@pytest.mark.parametrize("account", ["creditors", "debtors", "vat_input", "current", "nowhere"])
def test_an_invoice_cannot_be_moved_to_a_control_account(books, post, account):
    post(books, invoice())
    with pytest.raises(BadInput):
        books.resolve(books.documents()[0].posted_ref, account)


def test_a_wrong_total_posts_only_when_the_set_figures_add_up(books, post):
    sent = post(books, invoice(stated=Totals(10000, 2000, 17000, ()), seed=3))
    assert balances(books) == {}
    with pytest.raises(BadInput, match="why"):
        books.resolve(books.queries()[0].id, Amendment({"gross": "120.00"}))
    amend(books, sent, gross="130.00")
    assert balances(books) == {}
    books.resolve(books.queries()[0].id, Amendment({"gross": "120.00"}), why="Supplier confirmed")
    assert (balances(books), codes(books)) == (
        {"purchases": 10000, "vat_input": 2000, "creditors": -12000},
        [],
    )
    assert any(
        "Supplier confirmed" in told for told in books.trace(books.documents()[0].posted_ref).decisions
    )


@pytest.mark.parametrize(
    "values",
    [{"colour": "red"}, {"gross": "lots"}, {"date": "16/06"}, {"currency": "euros"}, {"kind": "poem"}],
)
def test_a_bad_amendment_is_refused(books, post, values):
    sent = post(books, invoice())
    with pytest.raises(BadInput):
        amend(books, sent, **values)
    assert balances(books)["creditors"] == -12000


def test_a_page_that_cannot_be_read_can_be_typed_in(books, file):
    sent = books.run([file("A note about some paper", "note.txt")])
    amend(books, sent, kind="receipt", supplier="Mock Joinery", date="2025-06-16", gross="12.50")
    assert (balances(books), codes(books)) == ({"purchases": 1250, "creditors": -1250}, [])


def test_a_correction_is_remembered_for_the_suppliers_next_invoice(books, post):
    misprinted = SUPPLIER._replace(vat_number="GB123456783")
    sent = post(books, invoice(supplier=misprinted))
    amend(books, sent, supplier_vat_number=SUPPLIER.vat_number, date="2025-06-17")
    post(books, invoice(5000, supplier=misprinted, **JULY))
    assert (balances(books)["vat_input"], codes(books)) == (3000, [])
    assert sorted(batch.start for batch in books.batches()) == [date(2025, 6, 17), JULY["day"]]


def test_corrections_that_build_on_each_other_apply_in_one_run(books, post):
    misprinted = SUPPLIER._replace(name="Mock Trading", vat_number="GB123456783")
    sent = post(books, invoice(supplier=misprinted))
    amend(books, sent, supplier=SUPPLIER.name)
    amend(books, sent, supplier_vat_number=SUPPLIER.vat_number)
    post(books, invoice(5000, supplier=misprinted, **JULY))
    assert (balances(books)["vat_input"], codes(books)) == (3000, [])
    assert_sound(books)


def test_a_customer_who_was_not_read_is_not_carried_to_the_next_sale():
    sale = Invoice(route="pdf", supplier=COMPANY.name)
    assert to_remember(sale, {"customer": "Mock Joinery"}) == {}


def test_suppliers_misread_alike_do_not_share_a_correction():
    one, other = (
        Invoice(route="pdf", supplier="Head Office", supplier_vat_number=party.vat_number)
        for party in (SUPPLIER, COMPANY)
    )
    [(subject, name)] = to_remember(one, {"supplier": SUPPLIER.name}).items()
    decided = Decisions([Decision(Topic.SENDER, subject, name, "A Sample", "", "2025-06-16")])
    assert (remembered(one, decided), remembered(other, decided)) == ({"supplier": SUPPLIER.name}, {})


def test_a_document_is_set_aside_and_restored_by_its_hash(books, post):
    start = post(books, invoice()).arrivals[0].document.sha256[:12]
    books.resolve(start, "set-aside")
    assert (balances(books), books.open_items()) == ({}, [])
    books.resolve(start, "restore")
    assert balances(books)["creditors"] == -12000
    assert books.documents()[0].posted_ref.startswith("JNL")
