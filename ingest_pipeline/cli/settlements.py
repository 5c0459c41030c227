"""ingest report settlements"""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from ingest_pipeline.cli.closing import warn_if_incomplete
from ingest_pipeline.cli.options import AsJson, First, Last, open_books, typed_span
from ingest_pipeline.cli.output import finish, heading, say, show_json, table
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.payouts import Decomposed, OrderProblem
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.settlement import PARTS

Orders = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An export of orders, with each one's id and total.")
]


def settlements(
    context: typer.Context,
    first: First = None,
    last: Last = None,
    orders: Orders = None,
    as_json: AsJson = False,
) -> None:
    """Each payout in its parts, and whether the bank has proved it."""
    span = typed_span(first, last)
    with open_books(context.obj) as books:
        found, currency = books.settlements(*span, orders=orders), books.settings.company.currency
        warn_if_incomplete(books.completeness(*span), as_json=as_json)
    if as_json:
        show_json(found)
    else:
        listed = sorted([*found.payouts, *found.outside_payouts], key=lambda payout: payout.provider)
        if not listed:
            say("No settlement report has been accepted for this period.")
        for provider, payouts in groupby(listed, lambda payout: payout.provider):
            heading(provider)
            _show_payouts(list(payouts), currency)
            say()
        if orders:
            _show_orders(found.order_problems, currency)
    finish(needs_a_person=bool(found.order_problems) or any(p.bank == "differs" for p in found.payouts))


def _show_payouts(payouts: list[Decomposed], currency: str) -> None:
    parts = [part for part in PARTS if any(part in payout.parts for payout in payouts)]
    figures = [*(part.replace("_", " ").capitalize() for part in parts), "Net"]
    rows = (
        [
            payout.id or "in no payout",
            spell(payout.date) if payout.date else "",
            *(format_minor(payout.parts[part], currency) if part in payout.parts else "" for part in parts),
            format_minor(payout.amount_minor, currency),
            payout.bank or "",
        ]
        for payout in payouts
    )
    table(["Payout", "Due", *figures, "Bank"], rows, figures=figures)
    for payout in payouts:
        if shares := [f"{format_minor(n, currency)} in {month}" for month, n in payout.straddles.items()]:
            say(f"{payout.id} straddles a month end, and is split: {', '.join(shares)}.")


def _show_orders(problems: list[OrderProblem], currency: str) -> None:
    if not problems:
        say("Every sale agrees with its order.")
        return
    heading("Sales that do not agree with the orders", "review")
    rows = (
        [
            f"{found.filename}, line {found.line}",
            spell(found.date),
            found.order_id or found.description,
            format_minor(found.sales_minor, currency),
            "no order" if found.order_minor is None else format_minor(found.order_minor, currency),
        ]
        for found in problems
    )
    table(["Where", "Date", "Order", "Sale", "Ordered"], rows, figures=["Sale", "Ordered"])
