"""A platform's sales beside the shop's own list of orders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ingest_pipeline.accounting.names import reference_key
from ingest_pipeline.accounting.settlements.repeats import Row
from ingest_pipeline.model.payouts import OrderProblem
from ingest_pipeline.model.period import Span


def order_problems(rows: Iterable[Row], totals: Mapping[str, int], span: Span) -> Iterator[OrderProblem]:
    """An order may be paid in parts, so all of its lines count, even those outside `span`."""
    orders = {reference_key(order): order for order in totals}
    paid: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not row.line.parts.get("sales"):
            continue
        names = [row.line.order_id] if row.line.order_id else row.line.description.split()
        if order := next((orders[key] for key in map(reference_key, names) if key in orders), None):
            paid[order].append(row)
        elif span.holds(row.date):
            yield _problem(row, row.line.order_id, row.line.parts["sales"], None)
    for order, lines in paid.items():
        sales = sum(row.line.parts["sales"] for row in lines)
        if sales != totals[order] and any(span.holds(row.date) for row in lines):
            yield _problem(lines[0], order, sales, totals[order])


def _problem(row: Row, order: str, sales_minor: int, order_minor: int | None) -> OrderProblem:
    return OrderProblem(
        provider=row.paper.document.provider,
        filename=row.paper.filename,
        line=row.line.line,
        date=row.date,
        description=row.text,
        order_id=order,
        sales_minor=sales_minor,
        order_minor=order_minor,
    )
