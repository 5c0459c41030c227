from datetime import date
from itertools import permutations

import pytest

from ingest_pipeline.demo.printing.invoice.bill import Party
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline_tests.builders import (
    SETTINGS,
    assert_sound,
    balances,
    codes,
    june,
    ofx_export,
    pounds,
    query,
    rule,
    standing,
)
from ingest_pipeline_tests.paperwork import REGISTERED, SUPPLIER, invoice

RATED = "\n[providers.stripe]\nsales_vat_rate = 20\n"
HEADINGS = (
    "automatic_payout_id,automatic_payout_effective_at,balance_transaction_id,created_utc,"
    "currency,gross,fee,net,reporting_category,description\n"
)


def line(name, gross, fee=0, kind="charge", *, at="2025-06-16 10:00:00", payout="po_a", text="", unit="gbp"):
    due = "2025-06-20 00:00:00" if payout else ""
    figures = ",".join(map(pounds, (gross, fee, gross - fee)))
    return f"{payout},{due},{name},{at},{unit},{figures},{kind},{text}\n"


def report(*lines):
    return HEADINGS + "".join(lines)


def bank(amount_minor):
    return ofx_export([june(20, "STRIPE PAYMENTS UK", amount_minor, "b1")])


def held(books):
    assert_sound(books)
    return {account: amount for account, amount in balances(books).items() if amount}


SALE = line("t1", 12000, 300, text="Order A-1")
REFUND = line("t2", -2400, kind="refund", text="Order A-0")
POSTED_SALE = {"stripe_clearing": 11700, "sales": -10000, "vat_output": -2000, "fees": 300}


@pytest.fixture
def run(open_books, file):
    """Books that have been given these files, one run at a time."""

    def run_them(*contents, more=RATED, settings=REGISTERED, name="books"):
        books = open_books(more, settings=settings, name=name)
        for content in contents:
            books.run([file(content)])
        return books

    return run_them


def test_a_payout_is_posted_in_its_parts_and_cleared_by_the_bank(run):
    dispute, reserve = line("t3", -1200, 2000, "dispute"), line("t4", -500, kind="risk_reserved_funds")
    books = run(report(SALE, REFUND, dispute, reserve), bank(5600))
    assert held(books) == {
        "current": 5600,
        "sales": -10000,
        "refunds": 3000,
        "vat_output": -1400,
        "fees": 2300,
        "reserves": 500,
    }
    assert not books.queries() and not books.settlement_breaches()
    [payout] = books.settlements().payouts
    assert (payout.id, payout.amount_minor, payout.bank) == ("po_a", 5600, "proved")
    assert payout.parts == {
        "sales": 12000,
        "refunds": -2400,
        "disputes": -1200,
        "fees": -2300,
        "reserves": -500,
    }
    assert any(found.stored_path.startswith("settlements/stripe/2025/") for found in books.documents())


def test_lines_are_held_while_the_bank_shows_another_amount(run, file):
    books = run(report(SALE), bank(9300))
    assert codes(books) == ["payout-differs"]
    assert held(books) == {"current": 9300, "stripe_clearing": -9300}
    assert books.settlements().payouts[0].bank == "differs"
    books.run([file(report(REFUND))])
    assert not books.queries()
    assert held(books) == {
        "current": 9300,
        "sales": -10000,
        "refunds": 2000,
        "vat_output": -1600,
        "fees": 300,
    }


def test_the_rate_is_asked_once_for_the_platform(run, file):
    books = run(report(SALE), report(REFUND), more="")
    assert (codes(books), held(books)) == (["sales-vat-rate"], {})
    assert any(gap.kind == "settlement" for gap in books.completeness().gaps)
    for wrong in ("standard", "0.2"):
        with pytest.raises(BadInput, match="per cent"):
            books.resolve(query(books, "sales-vat-rate").id, wrong)
    books.resolve(query(books, "sales-vat-rate").id, "20%")
    books.run([file(report(line("t5", 600)))])
    assert (codes(books), held(books)["vat_output"]) == ([], -1700)


def test_a_company_with_no_vat_number_is_not_asked(run):
    books = run(report(SALE), more='[providers.stripe]\nfee_vat = "standard"\n', settings=SETTINGS)
    assert (codes(books), held(books)) == ([], {"stripe_clearing": 11700, "sales": -12000, "fees": 300})


@pytest.mark.parametrize(
    ("treatment", "boxes"),
    [
        ("exempt", (2000, 0, 10000, 300)),
        ("standard", (2000, 50, 10000, 250)),
        ("reverse_charge", (2060, 60, 10300, 300)),
    ],
)
def test_vat_on_fees(run, treatment, boxes):
    books = run(report(SALE), more=f'{RATED}fee_vat = "{treatment}"\n')
    found = books.vat(date(2025, 4, 1), date(2025, 6, 30)).boxes
    assert (found[1], found[4], found[6], found[7]) == boxes
    assert held(books)["stripe_clearing"] == 11700


@pytest.mark.parametrize("setting", ["", 'fee_vat = "standard"\n'])
def test_a_fee_invoice_claims_its_vat_once_and_adds_no_cost(run, setting):
    bill = invoice(250, supplier=Party("Stripe Payments UK Ltd", SUPPLIER.vat_number), what="Processing fees")
    books = run(report(SALE), bill, more=RATED + setting)
    assert held(books) == POSTED_SALE | {"fees": 250, "vat_input": 50}
    assert not books.queries()


@pytest.mark.parametrize(
    ("supplier", "what", "expected"),
    [
        ("Amazon EU Sarl", "Coffee beans", {"purchases": 1000, "vat_input": 200, "creditors": -1200}),
        ("Amazon EU Sarl", "Seller fees", {"fees": -200, "vat_input": 200}),
        ("Stripe Painters Ltd", "Survey fees", {"purchases": 1000, "vat_input": 200, "creditors": -1200}),
    ],
)
def test_only_a_platforms_fees_are_taken_as_already_posted(run, supplier, what, expected):
    assert held(run(invoice(1000, supplier=Party(supplier, SUPPLIER.vat_number), what=what))) == expected


@pytest.mark.parametrize("has_ids", [True, False])
def test_overlapping_reports_post_once_in_any_order(run, has_ids):
    def sales(*numbers, payout="po_a"):
        return report(*(line(f"t{n}" * has_ids, 1200, payout=payout) for n in numbers))

    for number, files in enumerate(permutations([sales(1, payout=""), sales(1, 2), sales(1, 2, 3)])):
        books = run(*files, name=f"books-{number}")
        assert held(books) == {"stripe_clearing": 3600, "sales": -3000, "vat_output": -600}
        assert [(item.label, item.amount_minor) for item in books.unpaid()] == [("po_a", 3600)]


def test_equal_rows_in_different_payouts_are_different_sales(run):
    books = run(report(line("", 1200)), report(line("", 1200, payout="po_b")))
    assert held(books)["sales"] == -2000


def test_neither_version_of_a_disputed_transaction_is_posted(run):
    books = run(report(SALE), report(line("t1", 13000, 300)))
    assert (codes(books), held(books)) == (["reports-disagree"], {})
    books.resolve(query(books, "reports-disagree").id, "set-aside")
    assert (codes(books), held(books)) == ([], POSTED_SALE)


def test_a_payout_that_straddles_a_month_end_is_split_by_london_dates(run):
    books = run(report(line("t1", 1200, at="2025-05-31 22:30:00"), line("t2", 600, at="2025-05-31 23:30:00")))
    assert [entry["date"] for entry in standing(books, "sales")] == ["2025-05-31", "2025-06-01"]
    [payout] = books.settlements(end=date(2025, 5, 31)).payouts
    assert (payout.straddles, payout.bank) == ({"2025-05": 1200, "2025-06": 600}, "waiting")
    assert not books.queries()
    assert "straddles 2025-05 and 2025-06" in books.trace("JNL-1").basis


def test_purchases_follow_rules_or_wait_in_suspense(run):
    given = line("t2", -500, kind="contribution", text="Sample trees")
    moved = line("t3", 900, kind="topup", text="Float")
    books = run(report(SALE, given, moved), more=RATED + rule("sample trees", "sundries"))
    assert (held(books)["sundries"], held(books)["suspense"]) == (500, -900)
    books.resolve(query(books, "unexplained-line").id, "transfers")
    assert (codes(books), held(books)["transfers"]) == ([], -900)


def test_another_currency_is_a_query(run):
    books = run(report(line("t1", 1200, unit="eur")))
    assert (codes(books), held(books)) == (["currency"], {})


def test_sales_are_compared_with_an_order_export(run, file):
    books = run(
        report(
            SALE,
            line("t2", 500, text="Order A-2"),
            line("t3", 700, text="Order A-3"),
        )
    )
    orders = file("Shop orders\n\nOrder No.;Item;TOTAL\n#A-1;Mug;120,00\n#A-1;Jug;\n#A-2;Cup;5,50\n")
    found = books.settlements(orders=orders).order_problems
    assert {(each.line, each.sales_minor, each.order_minor) for each in found} == {
        (3, 500, 550),
        (4, 700, None),
    }
    with pytest.raises(BadInput, match="column of order ids"):
        books.settlements(orders=file("Item,Colour\nMug,Blue\n"))
    with pytest.raises(BadInput, match="cannot be read"):
        books.settlements(orders=orders.with_name("absent.csv"))
