"""Marketplaces give tax on the sale's line or on one of its own, and may withhold it."""

from collections import Counter
from datetime import date

import pytest

from ingest_pipeline.accounting.settlements.entries import work_out
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.settlement import Payout, Settlement, SettlementLine
from ingest_pipeline.settings import Settings

DAY = date(2025, 6, 16)
SETTINGS = Settings(
    company={"vat_number": "GB999999973"}, providers={"amazon": {"sales_vat_rate": 20, "fee_vat": "standard"}}
)


def line(tax=None, order="A-1", fee_tax=None, **parts):
    given = {"sales_tax_minor": tax, "fee_tax_minor": fee_tax, "order_id": order, "payout_id": "p"}
    return SettlementLine(line=2, date=DAY, type="Order", parts=parts, **given)


def paper(lines, number=1, stated=None):
    payouts = (Payout(id="p", date=DAY, stated_minor=stated, is_itemised=True),)
    report = Settlement(route="csv", provider="amazon", lines=tuple(lines), payouts=payouts)
    return Paper(number, number, f"{number}:0", "report.csv", report.span, {}, report)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([line(500, sales=10500)], {"sales": -10000, "vat_output": -500}),
        ([line(sales=10000), line(2000, sales=2000)], {"sales": -10000, "vat_output": -2000}),
        ([line(0, sales=12000)], {"sales": -10000, "vat_output": -2000}),
        ([line(200, sales=1200), line(0, "A-2", sales=600)], {"sales": -1600, "vat_output": -200}),
        ([line(sales=10800, withheld_tax=-800)], {"sales": -10000}),
        ([line(sales=10000), line(800, sales=800), line(withheld_tax=-800)], {"sales": -10000}),
        ([line(-800, refunds=-10800, withheld_tax=800)], {"refunds": 10000}),
        ([line(fees=-1000), line(fee_tax=-200, fees=-200)], {"fees": 1000, "vat_input": 200}),
        ([line(other_income=700)], {"other_income": -700}),
    ],
)
def test_tax_is_posted_once_and_only_if_it_is_the_companys(lines, expected):
    totals = Counter()
    for entry in work_out("payout:amazon", [paper(lines)], SETTINGS, Decisions()).entries:
        totals.update(dict(entry.lines))
    assert totals.pop("amazon_clearing") == -sum(expected.values())
    assert {account: amount for account, amount in totals.items() if amount} == expected


def test_a_stated_payout_is_not_posted_twice_from_reports_that_word_it_differently():
    papers = [paper([line(order=order, sales=1200)], n, 1200) for n, order in enumerate(["A-1", ""], 1)]
    worked = work_out("payout:amazon", papers, SETTINGS, Decisions())
    assert (worked.entries, [question.code for question in worked.questions]) == ([], ["reports-disagree"])
