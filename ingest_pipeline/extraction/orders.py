"""A shop's export of its orders: each order's id and total."""

from collections import defaultdict
from pathlib import Path

from ingest_pipeline.extraction.amounts import amount_parser, decimal_mark
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.money import exponent
from ingest_pipeline.reading import delimited
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.reading.source import Source

# Headings without spaces or punctuation, the likeliest first.
_IDS = (
    "orderid",
    "ordernumber",
    "orderno",
    "orderref",
    "orderreference",
    "amazonorderid",
    "order",
    "name",
    "id",
)
_TOTALS = ("ordertotal", "ordertotalamount", "grandtotal", "total", "totalprice", "totalamount", "amount")


def read_orders(path: Path, currency: str) -> dict[str, int]:
    try:
        for grid in _grids(Source(path)):
            if (cells := _ids_and_totals(grid)) is not None:
                return _totals(cells, path.name, currency)
    except (Unreadable, OSError) as error:
        raise BadInput(f"{path.name} cannot be read: {error}") from None
    raise BadInput(
        f'{path.name} needs a column of order ids and one of totals, such as "Order ID" and "Total".'
    )


def _grids(source: Source) -> list[Grid]:
    if source.members or source.magic.startswith(b"\xd0\xcf\x11\xe0"):
        from ingest_pipeline.reading import workbook

        return list(workbook.read(source))
    return delimited.read(source) if source.head.strip() else []


def _ids_and_totals(grid: Grid) -> list[tuple[int, str, str]] | None:
    lines = grid.lines()
    for _, cells in lines:
        headings = ["".join(filter(str.isalpha, cell.partition("(")[0].lower())) for cell in cells]
        order, total = (
            next((headings.index(name) for name in names if name in headings), None)
            for names in (_IDS, _TOTALS)
        )
        if order is not None and total is not None:
            whole = ((number, row) for number, row in lines if len(row) > max(order, total))
            return [(number, row[order].strip(), row[total].strip()) for number, row in whole]
    return None


def _totals(cells: list[tuple[int, str, str]], filename: str, currency: str) -> dict[str, int]:
    """An export with a row for each item repeats the order's total, leaves it blank, or gives the item's."""
    parse = amount_parser(decimal_mark(text for _, _, text in cells) or ".", exponent(currency))
    amounts = defaultdict(list)
    for number, order, text in cells:
        if order and text:
            if (amount := parse(text)) is None:
                raise BadInput(f"{filename}, line {number}: {text!r} is not an amount.")
            amounts[order].append(amount)
    return {order: each[0] if len(set(each)) == 1 else sum(each) for order, each in amounts.items()}
