"""From a report's rows to a Settlement for each currency."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ingest_pipeline.extraction.settlement.doubts import MOST_TOLD, currency_doubts, unproved_doubts
from ingest_pipeline.extraction.settlement.headings import Layout, is_among
from ingest_pipeline.extraction.settlement.joining import joined
from ingest_pipeline.extraction.settlement.rows import Row, Table
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.model.settlement import Part, Payout, Settlement, SettlementLine
from ingest_pipeline.reading.grid import Grid

_AMOUNT_IN_TEXT = re.compile(r"\d(?:[\d.,]*\d)?")


class _Meaning(NamedTuple):
    part: Part
    is_tax: bool
    is_discount: bool


def read_report(grid: Grid, layout: Layout, hints: Hints) -> list[Extraction]:
    """The currency with most rows comes first, and carries the rows that were left out."""
    if missing := _missing_column(layout):
        message = f"this {layout.platform.name} report has no {missing} column. Export it again with one."
        return [unreadable("missing-column", message, grid.route)]
    table = Table(grid, layout, hints)
    rows, left_out = joined(table.rows(), layout.report)
    by_currency = defaultdict(list)
    for row in rows:
        by_currency[row.currency].append(row)
    groups = sorted(by_currency.items(), key=lambda group: -len(group[1])) or [(None, [])]
    excluded = tuple(sorted(table.excluded + left_out, key=lambda each: each.line))
    found: list[Extraction] = []
    for currency, group in groups:
        totals = {row.line: row for row in group if row.payout_total is not None}
        moving = [row for row in group if row.line not in totals or row.amount]
        lines = _lines(moving, layout, table)
        payouts = _payouts(lines, list(totals.values()))
        doubts = [
            *(currency_doubts(group) if currency is None and table.is_mixed else ()),
            *unproved_doubts(moving, lines, payouts, layout, table.unread),
        ]
        found.append(
            Settlement(
                route=grid.route,
                queries=(*table.queries, *table.unread[:MOST_TOLD], *doubts),
                open_to_hints=table.dates.open_to_hints,
                provider=layout.provider,
                currency=currency,
                possible_currencies=table.possible_currencies,
                lines=tuple(lines),
                payouts=payouts,
                excluded=() if found else excluded,
            )
        )
    return found


def _missing_column(layout: Layout) -> str | None:
    if layout.first(layout.report.columns.get("date", ())) is None:
        return "date"
    return None if layout.every(layout.report.money.get("amount", ())) else "amount"


def _meaning(layout: Layout, wording: str, is_negative: bool) -> _Meaning:
    report = layout.report
    types = [*layout.platform.types.items(), *report.types.items()]
    part: Part = next((part for part, words in types if is_among(wording, words, is_negative)), "unknown")
    return _Meaning(part, is_among(wording, report.tax_types), is_among(wording, report.discount_types))


def _lines(rows: list[Row], layout: Layout, table: Table) -> list[SettlementLine]:
    meaning = cache(lambda wording, is_negative: _meaning(layout, wording, is_negative))
    meanings = [meaning(row.type, (row.amount or 0) < 0) for row in rows]
    for row, meant in zip(rows, meanings, strict=True):
        if meant.part in layout.report.unsigned_parts and (row.amount or 0) > 0:
            _as_money_out(row)
        if meant.part == "payout":
            _as_payout(row, layout, table)
        elif meant.is_tax and meant.part == "fees":
            row.fee_tax = row.amount
        elif meant.is_tax:
            row.sales_tax = row.amount
        if lead := layout.report.order_follows:
            row.order = "".join(f"{row.order} {row.description}".partition(lead)[2].split()[:1])
    return list(map(_line, rows, meanings))


def _as_payout(row: Row, layout: Layout, table: Table) -> None:
    if row.amount is None and row.net is None:
        written = _AMOUNT_IN_TEXT.findall(row.description)
        size = table.figure(written[0], row.currency) if len(written) == 1 else None
        row.amount = None if size is None else -size
    elif layout.report.unsigned_payouts and (row.amount or 0) > 0:
        row.amount, row.net = -(row.amount or 0), row.net and -row.net


def _as_money_out(row: Row) -> None:
    row.amount, row.discount = -(row.amount or 0), row.discount and -row.discount
    row.net, row.sales_tax = row.net and -abs(row.net), row.sales_tax and -abs(row.sales_tax)


def _line(row: Row, meant: _Meaning) -> SettlementLine:
    amount = (row.amount or 0) + (row.discount or 0)
    parts = {meant.part: amount}
    if row.fees:
        parts["fees"] = parts.get("fees", 0) + row.fees
    if row.withheld_tax:
        parts["withheld_tax"] = parts.get("withheld_tax", 0) + row.withheld_tax
    is_trade = meant.part in ("sales", "refunds")
    return SettlementLine(
        line=row.line,
        date=row.date,
        type=row.type,
        parts=parts,
        description=row.description,
        sales_tax_minor=row.sales_tax if is_trade else None,
        fee_tax_minor=row.fee_tax,
        discount_minor=(amount if meant.is_discount else row.discount or 0) if is_trade else 0,
        stated_net_minor=row.net,
        balance_minor=row.balance,
        transaction_id=row.id,
        order_id=row.order,
        payout_id=row.payout_id or (row.payout_date.isoformat() if row.payout_date else ""),
        payout_date=row.payout_date,
    )


def _payouts(lines: list[SettlementLine], totals: list[Row]) -> tuple[Payout, ...]:
    """A payout is itemised if other lines carry its id. Otherwise it draws on the running balance."""
    itemised = {
        line.payout_id: Payout(id=line.payout_id, date=line.payout_date, stated_minor=None, is_itemised=True)
        for line in lines
        if line.payout_id and "payout" not in line.parts
    }
    for row in totals:
        itemised[row.payout_id] = Payout(
            id=row.payout_id,
            date=row.payout_date,
            stated_minor=row.payout_total,
            is_itemised=True,
            line=row.line,
        )
    drawn = []
    for line in lines:
        if "payout" in line.parts:
            stated, day = -line.parts["payout"], line.payout_date or line.date
            if known := itemised.get(line.payout_id):
                total = (known.stated_minor or 0) + stated
                itemised[known.id] = replace(
                    known, date=known.date or day, stated_minor=total, line=line.line
                )
            else:
                name = line.payout_id or line.transaction_id or f"{day} {stated}"
                drawn.append(
                    Payout(id=name, date=day, stated_minor=stated, is_itemised=False, line=line.line)
                )
    return (*itemised.values(), *drawn)
