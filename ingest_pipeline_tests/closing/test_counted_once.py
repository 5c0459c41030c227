"""A rule on a party's name must not post a payment again, nor ask about every standing charge."""

from datetime import date

import pytest

from ingest_pipeline.demo.printing.invoice.bill import Party
from ingest_pipeline.demo.printing.payslip import Pay, print_payslip
from ingest_pipeline_tests.builders import balances, codes, june, query, rule
from ingest_pipeline_tests.paperwork import COMPANY, CUSTOMER, SUPPLIER, invoice, receipt

PAID = "SAMPLE SUPPLIES"
RULES = {
    PAID: "purchases",
    "SMPL": "purchases",
    "SPECIMEN": "sales",
    "WAGES": "wages",
    "DIVIDEND": "dividends",
}


@pytest.fixture
def books(open_books):
    return open_books("".join(rule(*each) for each in RULES.items()))


def payslip(employee="A Mock"):
    pay = Pay(day=date(2025, 6, 16), salary=300000, tax=40000, ni=15000, employee=employee)
    return print_payslip(pay, seed=0, layout="side-by-side")


# Against an invoice of 16 June for 1,000 and 200 VAT: payments by day, and the cost that results.
@pytest.mark.parametrize("is_bank_first", [True, False])
@pytest.mark.parametrize(
    ("payments", "cost"),
    [
        ({20: 600}, 1000),
        ({20: 500, 30: 500, 40: 200}, 1000),
        ({2: 300, 30: 900}, 1000),
        ({2: 77, 20: 700, 30: 500}, 1077),
        ({2: 30, 32: 30, 62: 30}, 1090),
        ({-200: 77, 20: 500}, 1077),
    ],
    ids=["part", "instalments", "deposit", "after another", "standing charge", "long after another"],
)
def test_these_payments_need_no_query(books, post, bank, payments, cost, is_bank_first):
    moves = [june(day, PAID, -amount * 100) for day, amount in payments.items()]
    for arrive in [lambda: bank(*moves), lambda: post(invoice(100000))][:: 1 if is_bank_first else -1]:
        arrive()
    assert (balances(books)["purchases"], codes(books)) == (cost * 100, [])


def test_a_customer_who_pays_a_penny_short_owes_a_penny(books, post, bank):
    post(invoice(100000, supplier=COMPANY, customer=CUSTOMER))
    bank(june(19, "DIVIDEND", -100), june(20, "SPECIMEN STORES", 119999))
    assert (balances(books)["sales"], balances(books)["debtors"], codes(books)) == (-100000, 1, [])


@pytest.mark.parametrize(("words", "paid"), [("SMPLMKTPLACE", 12000), (PAID, 12100)])
def test_a_payment_that_may_count_twice_is_a_gap_until_answered(books, post, bank, words, paid):
    bank(june(17, words, -paid))
    post(invoice())
    assert "held" in [gap.kind for gap in books.completeness().gaps]
    books.resolve(query(books, "possible-payment").id, "INV-101")
    assert (balances(books)["purchases"], codes(books)) == (10000, [])


def test_one_answer_stops_the_asking_about_an_invoice(books, post, bank):
    post(invoice(100000))
    bank(june(20, PAID, -3000), june(25, PAID, -4100), june(50, PAID, -52000))
    assert codes(books) == ["possible-payment"]
    books.resolve(query(books, "possible-payment").id, "no-match")
    assert (balances(books)["purchases"], codes(books)) == (100000 + 3000 + 4100 + 52000, [])


def test_a_tip_is_all_that_a_card_line_adds_to_its_receipt(books, post, bank):
    post(receipt(4800))
    bank(june(17, PAID, -5300))
    asked = query(books, "possible-payment")
    books.resolve(asked.id, asked.candidates[0])
    assert balances(books) == {"purchases": 4500, "vat_input": 800, "current": -5300}


def test_late_pay_clears_its_payslip_and_a_dividend_does_not(books, post, bank):
    post(payslip())
    bank(june(20, "A MOCK DIVIDEND", -100000))
    assert codes(books) == []
    bank(june(40, "A MOCK WAGES", -245000), account="savings")
    assert (balances(books)["wages"], balances(books).get("net_pay"), codes(books)) == (300000, None, [])


def test_an_employees_surname_does_not_hide_a_supplier(books, post, bank):
    post(payslip("A Sample"), invoice(), invoice(20000, number="INV-102"))
    bank(june(20, PAID, -36000))
    assert (balances(books)["purchases"], balances(books).get("creditors")) == (30000, None)


@pytest.mark.parametrize("step", [1, -1])
def test_an_invoice_under_two_names_is_posted_once_and_paid_under_either(books, post, bank, step):
    for supplier in [SUPPLIER, Party("Mockworld", SUPPLIER.vat_number)][::step]:
        post(invoice(supplier=supplier))
    bank(june(20, PAID, -12000))
    assert balances(books) == {"purchases": 10000, "vat_input": 2000, "current": -12000}
