from datetime import date

import pytest

from ingest_pipeline.demo.printing.invoice.bill import Party
from ingest_pipeline.demo.printing.payslip import Pay, print_payslip
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline_tests.builders import assert_sound, balances, codes, june, query, rule, standing
from ingest_pipeline_tests.paperwork import COMPANY, CUSTOMER, exchange_rate, invoice, receipt

LONG = Party("Placeholder Packaging Services Ltd", "GB123456782")
PAID = "SAMPLE SUPPLIES"


def unpaid(books, until=None):
    return {item.label: item.outstanding_minor for item in books.unpaid(until)}


def ref_of(books, words, account="current"):
    return next(line["entry"] for line in standing(books, account) if words in line["description"])


# Invoices as number and net, at 20% and negative for a credit note; bank lines; and what is left unpaid.
@pytest.mark.parametrize(
    ("bills", "lines", "left"),
    [
        ({"INV-101": 100, "INV-1011": 100}, [(20, f"{PAID} INV-1011", -120)], {"INV-101": -120}),
        ({"INV-101": 100, "INV-1011": 200}, [(20, f"{PAID} INV-101 INV-1011", -360)], {}),
        ({"7001": 100, "INV-7001": 100}, [(20, f"{PAID} INV-7001", -120)], {"7001": -120}),
        (
            {"INV-2025-01": 100, "INV-2025-02": 100},
            [(20, f"{PAID} INV-2025-02", -50)],
            {"INV-2025-01": -120, "INV-2025-02": -70},
        ),
        ({"INV-101": 100}, [(20, PAID, -50), (25, PAID, -70)], {}),
        ({"INV-101": 100}, [(2, PAID, -120)], {}),
        ({"INV-101": 100, "CN-55": -25}, [(20, f"{PAID} INV-101", -90)], {}),
        ({"INV-101": 100, "CN-55": -25}, [(17, f"{PAID} INV-101", -120), (25, f"{PAID} REFUND", 30)], {}),
        ({"INV-101": 100, "INV-102": 100}, [(20, PAID, -120), (21, PAID, -120)], {}),
        ({"INV-101": 100, "INV-102": 30, "INV-103": 70}, [(20, PAID, -156)], {"INV-103": -84}),
    ],
)
def test_payments_settle_invoices(books, post, bank, bills, lines, left):
    bank(*(june(day, text, amount * 100) for day, text, amount in lines))
    post(*(invoice(abs(net) * 100, number=number, is_credit=net < 0) for number, net in bills.items()))
    assert books.queries() == []
    assert unpaid(books) == {number: amount * 100 for number, amount in left.items()}
    assert balances(books).get("creditors", 0) == sum(left.values()) * 100
    assert_sound(books)


def test_a_name_cut_short_is_still_the_name(books, post, bank):
    post(invoice(supplier=LONG))
    bank(june(20, "PLACEHOLDER PACKAG", -5000))
    assert unpaid(books) == {"INV-101": -7000}


def test_lines_that_only_look_like_payments_wait_in_suspense(books, post, bank):
    post(invoice(number="INV-1001"), invoice(supplier=Party("Fictive City Couriers Ltd"), number="C-77"))
    bank(
        june(20, "ANOTHER FIRM INV-1001", -1000),
        june(21, f"{PAID} INV-1002", -2000),
        june(22, "FICTIVE CITY AIRPORT", -4000),
    )
    assert balances(books)["suspense"] == 7000


def test_a_whole_name_beats_a_first_word_with_the_amount(books, post, bank):
    post(invoice(50000), invoice(supplier=Party("Sample Haulage Ltd"), number="H-9001"))
    bank(june(20, PAID, -12000))
    assert unpaid(books) == {"INV-101": -48000, "H-9001": -12000}


def test_an_exchange_difference_is_posted(open_books, file, bank):
    books = open_books(exchange_rate("USD", "2025-06", 1.25))
    books.run([file(invoice(50000, rate=None, currency="USD", supplier=Party("Mock Tools Inc")), "a.pdf")])
    bank(june(25, "MOCK TOOLS INV-101", -40600), into=books)
    assert balances(books) == {"purchases": 40000, "exchange": 600, "current": -40600}


def test_a_receipt_and_its_card_line_make_one_cost(books, post, bank):
    post(receipt(), receipt(supplier=Party("Fictive Cafe", "GB222222227"), time="15:10"))
    bank(june(16, f"{PAID} 0042", -1200), june(17, f"{PAID} 0042", -1200), account="card")
    assert [item.name for item in books.unpaid()] == ["Fictive Cafe"]
    assert balances(books)["suspense"] == 1200


@pytest.mark.parametrize(
    "lines", [[("PAYROLL JUNE", -490000)], [("A SAMPLE", -245000), ("B MOCK WAGES", -245000)]]
)
def test_net_pay_clears_in_one_line_or_several(books, post, bank, lines):
    pay = {"day": date(2025, 6, 27), "salary": 300000, "tax": 40000, "ni": 15000}
    slips = Pay(**pay, employee="A Sample"), Pay(**pay, employee="B Mock", ni_number="QQ654321A")
    post(*(print_payslip(slip, seed=0, layout="side-by-side") for slip in slips))
    bank(*(june(27, *line) for line in lines))
    assert balances(books) == {"wages": 600000, "paye": -110000, "current": -490000}


@pytest.mark.parametrize(
    ("leaving", "arriving", "account", "suspense_lines"),
    [
        ("TRANSFER TO 000000 33334444", "DEPOSIT", "savings", 0),
        ("TFR TO SAVINGS FT25X9Q", "EXAMPLE LTD", "savings", 0),
        ("NOTIONAL CARD SERVICES", "PAYMENT RECEIVED - THANK YOU", "card", 0),
        ("AMERICAN EXPRESS", "PAYMENT RECEIVED - THANK YOU", "card", 0),
        ("NOTIONAL 5555", "PAYMENT RECEIVED - THANK YOU", "card", 0),
        ("CARD PAYMENT TO MOCK JOINERY", "PAYMENT RECEIVED - THANK YOU", "card", 1),
        ("MOCK JOINERY", "SPECIMEN STORES", "savings", 2),
    ],
)
def test_transfers_need_wording_as_well_as_amounts(books, bank, leaving, arriving, account, suspense_lines):
    bank(june(29, leaving, -50000))
    bank(june(33, arriving, 50000), account=account)
    assert len(standing(books, "suspense")) == suspense_lines
    assert len(standing(books, "transfers")) == 2 - suspense_lines


def test_a_customers_500_and_a_suppliers_500_settle_their_own_invoices(books, post, bank):
    post(invoice(50000, rate=0), invoice(50000, rate=0, supplier=COMPANY, customer=CUSTOMER, number="S-9"))
    bank(june(20, PAID, -50000))
    bank(june(20, "SPECIMEN STORES", 50000), account="savings")
    assert balances(books) == {"purchases": 50000, "sales": -50000, "current": -50000, "savings": 50000}


def test_two_invoices_that_fit_are_asked_about(books, post, bank):
    post(invoice(), invoice(number="INV-102"))
    bank(june(20, PAID, -12000))
    books.resolve(query(books, "which-document").id, "inv-102")
    post(invoice(number="INV-100", day=date(2025, 6, 13)))
    assert (codes(books), unpaid(books)) == ([], {"INV-100": -12000, "INV-101": -12000})


def test_an_unnamed_line_is_offered_the_invoice_that_it_equals(books, post, bank):
    post(invoice(), invoice(50000, number="INV-102"))
    bank(june(20, "CHEQUE 000123", -12000), june(21, "CHEQUE 000124", -3000))
    ref, message = ref_of(books, "000123"), query(books, "unexplained-payee").message
    assert "invoice INV-101" in message and f"ingest match {ref} DOCUMENT" in message
    books.match(ref, ["INV-101"])
    assert (unpaid(books), balances(books)["suspense"]) == ({"INV-102": -60000}, 3000)
    assert "equals" not in query(books, "unexplained-payee").message


def test_decisions_outlive_later_documents_and_rules(books, open_books, post, bank):
    post(invoice())
    bank(june(20, f"{PAID} INV-101", -12000), june(21, "MOCK MARKET", -6000))
    books.match(ref_of(books, PAID), [])
    with pytest.raises(BadInput, match=r"come to 50\.00"):
        books.split(ref_of(books, "MOCK"), [("travel", "40"), ("office", "10")])
    books.split(ref_of(books, "MOCK"), [("travel", "40"), ("office", "20")])
    for amount in ("7", "9"):
        lines = [("rent", amount), ("directors_loan", f"-{amount}")]
        books.journal(date(2025, 6, 30), f"Rent {amount}", lines, why="Paid in cash")
        if amount == "7":
            books.resolve(ref_of(books, "Rent 7", "rent"), "set-aside")
    post(invoice(5000, number="M-1", supplier=Party("Mock Market Ltd", "GB222222227")))
    again = open_books(rule("MOCK", "sundries"))
    again.run()
    found = balances(again)
    assert [found[key] for key in ("suspense", "travel", "office", "rent")] == [12000, 4000, 2000, 900]
    assert unpaid(again) == {"INV-101": -12000, "M-1": -6000}
