"""Bring rows to one for each movement, signed as it affects the payout and in the payout's currency."""

import re
from collections import defaultdict
from decimal import Decimal

from ingest_pipeline.extraction.settlement.headings import is_among
from ingest_pipeline.extraction.settlement.rows import Row
from ingest_pipeline.model.extraction import Excluded
from ingest_pipeline.model.vat import rounded
from ingest_pipeline.platforms.report import Report

_CONVERTED = ("amount", "discount", "fees", "withheld_tax", "sales_tax", "fee_tax")
_CONVERSION_ROUNDING = 2  # minor units: the platform rounds each fee on its own


def joined(rows: list[Row], report: Report) -> tuple[list[Row], list[Excluded]]:
    _sign_fees(rows, report)
    reasons = _paid_outside(rows)
    if report.items_follow_order:
        reasons |= _items(rows)
    if report.repeat_types:
        reasons |= _repeats(rows, report)
    kept = [row for row in rows if row.line not in reasons]
    for row in kept:
        if row.rate:
            _convert(row)
    return kept, [Excluded(line, reason) for line, reason in reasons.items()]


def _sign_fees(rows: list[Row], report: Report) -> None:
    is_positive = report.fees_are == "positive"
    if report.fees_are == "either":
        gaps = [(row.fees, row.net - (row.amount or 0)) for row in rows if row.fees and row.net is not None]
        is_positive = sum((gap == -fees) - (gap == fees) for fees, gap in gaps) > 0
    if is_positive:
        for row in rows:
            row.fees, row.fee_tax = row.fees and -row.fees, row.fee_tax and -row.fee_tax


def _paid_outside(rows: list[Row]) -> dict[int, str]:
    """A till's report lists cash with the cards, though the platform never holds it."""
    reasons = {}
    for row in rows:
        if row.paid_outside and row.amount is not None:
            whole, row.amount = row.amount, row.amount - row.paid_outside
            row.net = None if row.net is None else row.net - row.paid_outside
            if row.sales_tax and whole:
                row.sales_tax = rounded(Decimal(row.sales_tax) * row.amount / whole)
            if not (row.amount or row.fees or row.net):
                reasons[row.line] = "paid in cash or outside the platform"
    return reasons


def _items(rows: list[Row]) -> dict[int, str]:
    items = [row for row in rows if row.net is None and row.amount is None and row.order]
    totals = [row for row in rows if row.net is not None]
    orders = defaultdict(list)
    for row in totals:
        orders[row.order, row.type].append(row)
    reasons = {}
    for item in items:
        if candidates := orders[item.order, item.type]:
            order = next((row for row in reversed(candidates) if row.line < item.line), candidates[0])
            order.fees = (order.fees or 0) + (item.fees or 0)
            reasons[item.line] = f"an item of the order on line {order.line}"
    return reasons


def _repeats(rows: list[Row], report: Report) -> dict[int, str]:
    """The repeat has the last word on the fee and the payout; the sale keeps its date and tax."""
    firsts, repeats = defaultdict(list), []
    for row in rows:
        if row.id and is_among(row.type, report.repeat_types):
            repeats.append(row)
        else:
            firsts[row.id].append(row)
    reasons: dict[int, str] = {}
    for repeat in repeats:
        group = firsts[repeat.id]
        sale = next((row for row in group if row.amount == repeat.amount), None)
        if sale is None or (sale.payout_id and sale.payout_id != repeat.payout_id):
            continue
        if not (repeat.payout_id or repeat.fees or sum(row.amount or 0 for row in group)):
            reasons |= {row.line: "refunded in full before it was paid out" for row in (*group, repeat)}
        else:
            sale.fees, sale.net = repeat.fees, repeat.net
            sale.payout_id, sale.payout_date = repeat.payout_id, repeat.payout_date
            reasons[repeat.line] = f"repeats line {sale.line}, with its payout"
    return reasons


def _convert(row: Row) -> None:
    """At the row's own rate. Only rounding is absorbed, so a row that is wrong still fails its check."""
    if row.net is None or not re.fullmatch(r"\d{1,6}(?:[.,]\d{1,12})?", row.rate):
        return
    if _total(row) == row.net:
        return
    rate = Decimal(row.rate.replace(",", "."))
    for role in _CONVERTED:
        if minor := getattr(row, role):
            setattr(row, role, rounded(minor * rate))
    if abs(gap := row.net - _total(row)) <= _CONVERSION_ROUNDING:
        row.fees = (row.fees or 0) + gap


def _total(row: Row) -> int:
    return sum(filter(None, [row.amount, row.discount, row.fees, row.withheld_tax]))
