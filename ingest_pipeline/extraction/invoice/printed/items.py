"""The amounts of an invoice's lines, which must come to its net or its gross."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import accumulate, combinations

from ingest_pipeline.extraction.invoice.printed.cells import Cell
from ingest_pipeline.extraction.invoice.printed.figures import Found, Value, rate_in
from ingest_pipeline.extraction.invoice.printed.totals import Totals, adjustments
from ingest_pipeline.extraction.invoice.printed.vocabulary import sum_role, sum_words
from ingest_pipeline.model.invoice import VatLine
from ingest_pipeline.model.vat import vat_on

_MOST_COLUMNS = 3
_FEW_LINES = 6  # among more, some would fit any VAT by chance
_FIGURE = re.compile(r"\d[.,]\d\S*$")


@dataclass
class Items:
    amounts: tuple[int, ...] = ()  # empty unless they are surely all there
    cells: list[Cell] = field(default_factory=list)
    description: str = ""
    rates: list[Decimal | None] = field(default_factory=list)  # of each cell


def read_items(found: Found, totals: Totals, value: Value) -> Items:
    gross = totals.sources.get("gross_minor")
    last = max((each.row for each in found.figures if gross and each.minor == gross.minor), default=0)
    rows = [row for row in found.items if any(cell.is_money for cell in row) and _is_charged(row)]
    rows = [row for row in rows if gross is None or row[0].page <= gross.cell.page or row[0].row < last]
    if not rows or gross is None:
        return Items()
    description = "; ".join(dict.fromkeys(filter(None, map(_wording, rows[:5]))))
    changes = adjustments(found.figures, rows[-1][0].row, gross.row)
    columns = list(_columns(rows))
    for cells in columns:
        amounts = [value(cell) or 0 for cell in cells]
        turned, discounted = [-amount for amount in amounts], _discounted(amounts, cells, rows)
        for signed in (amounts, turned, discounted, _without_running_sums(discounted, cells, rows)):
            for count, total in enumerate(accumulate(changes, initial=sum(signed))):
                if total in (totals.net, totals.gross):
                    return Items((*signed, *changes[:count]), cells, description, _rates(cells, rows))
    cells = columns[0]
    amounts = [value(cell) or 0 for cell in cells]
    # Lines that come to a printed subtotal are right, whatever else lies between it and the total.
    above = [each for each in found.figures if each.row <= gross.row]
    subtotals = {each.minor for each in above if each.role in ("subtotal", "total", "net")}
    if sum(amounts) in subtotals or not _is_whole(found, cells, value):
        return Items((), cells, description)
    return Items((*amounts, *changes), cells, description)


def _is_charged(row: list[Cell]) -> bool:
    """Not a sum carried between pages or invoices, nor a note of what another line includes."""
    first = row[0].text.partition(" ")[0]
    role = sum_role(row[0].text)
    is_carried = role == "earlier" or (
        len(row) == 2 and role == "paid" and "unknown" not in sum_words(row[0].text)
    )
    is_aside = role == "aside" and sum(cell.is_amount for cell in row) < 3
    return not is_carried and not is_aside and not sum_words(first) & {"with", "within"}


def _wording(row: list[Cell]) -> str:
    return max((cell.text for cell in row if not cell.is_amount), key=_letters, default="")


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _columns(rows: list[list[Cell]]) -> Iterator[list[Cell]]:
    """The columns of money, from the right."""
    cells = [cell for row in rows for cell in row if cell.is_money]
    for _ in range(_MOST_COLUMNS):
        if not cells:
            return
        edge = max(cell.word.left for cell in cells)
        yield [cell for cell in cells if cell.word.right > edge]
        cells = [cell for cell in cells if cell.word.right <= edge]


def _discounted(amounts: list[int], cells: list[Cell], rows: list[list[Cell]]) -> list[int]:
    """A discount may be printed without its minus."""
    off = {row[0].row for row in rows if sum_role(row[0].text) == "discount"}
    return [-abs(amount) if cell.row in off else amount for amount, cell in zip(amounts, cells, strict=True)]


def _without_running_sums(amounts: list[int], cells: list[Cell], rows: list[list[Cell]]) -> list[int]:
    """A lone amount that is the sum of those above it is a subtotal, whatever it is called."""
    lone = {row[0].row for row in rows if sum(cell.is_amount for cell in row) == 1}
    kept: list[int] = []
    total = 0
    for amount, cell in zip(amounts, cells, strict=True):
        if not (cell.row in lone and kept and amount == total):
            kept.append(amount)
            total += amount
    return kept


def _rates(cells: list[Cell], rows: list[list[Cell]]) -> list[Decimal | None]:
    rates = {row[0].row: [rate_in(cell.text) for cell in row[1:] if "%" in cell.text] for row in rows}
    return [(rates[cell.row] or [None])[-1] for cell in cells]


def _is_whole(found: Found, cells: list[Cell], value: Value) -> bool:
    """Whether every amount was legible, and every page up to the totals has its part of the table."""
    left = min(cell.word.left for cell in cells)
    ends = [row[-1] for row in found.items if row[-1].word.right > left]
    if any(_FIGURE.search(cell.text) and (not cell.is_amount or value(cell) is None) for cell in ends):
        return False
    pages = {cell.page for cell in cells}
    following = [each.cell.page for each in found.figures if each.row > cells[-1].row and each.role]
    return bool(following) and len(pages) == following[0] - min(pages) + 1


def _taxed_lines(items: Items, line: VatLine) -> int | None:
    """Where the table gives no rates, the sum of those lines that bear exactly this VAT."""
    amounts = items.amounts
    if not line.rate or any(items.rates) or not len(amounts) == len(items.cells) <= _FEW_LINES:
        return None
    sums = (sum(some) for count in range(1, len(amounts)) for some in combinations(amounts, count))
    return next(
        (net for net in sums if net < sum(amounts) and vat_on(net, line.rate) == line.vat_minor), None
    )


def with_nets(totals: Totals, items: Items) -> tuple[VatLine, ...]:
    """The rates, with the net at each where the lines or the totals show it."""
    if totals.rates and all(line.net_minor is not None for line in totals.rates):
        return totals.rates
    nets: dict[Decimal, int] = {}
    if (
        len(items.rates) == len(items.amounts)
        and sum(items.amounts) == totals.net
        and None not in items.rates
    ):
        for rate, amount in zip(items.rates, items.amounts, strict=True):
            nets[rate or Decimal(0)] = nets.get(rate or Decimal(0), 0) + amount
    printed = {line.rate: line for line in totals.rates}
    if printed and nets and {rate for rate in nets if rate} == {rate for rate in printed if rate}:
        untaxed = VatLine(None, None, 0)
        lines = [(rate, net, printed.get(rate, untaxed)) for rate, net in nets.items()]
        return tuple(VatLine(rate, net, line.vat_minor, line.place) for rate, net, line in lines)
    if not printed and nets and totals.vat is not None:
        worked = {rate: vat_on(net, rate) for rate, net in nets.items()}
        if abs(sum(worked.values()) - totals.vat) <= len(items.amounts):
            taxed = [rate for rate in nets if rate]
            vats = {rate: totals.vat if len(taxed) == 1 else None for rate in taxed}
            return tuple(VatLine(rate, net, vats.get(rate, 0)) for rate, net in nets.items())
    if len(printed) == 1 and totals.net is not None:
        (line,) = totals.rates
        if line.rate is not None and abs(vat_on(totals.net, line.rate) - (line.vat_minor or 0)) <= max(
            len(items.amounts), 1
        ):
            return (VatLine(line.rate, totals.net, line.vat_minor, line.place),)
        if sum(items.amounts) == totals.net and (taxed_net := _taxed_lines(items, line)):
            return replace(line, net_minor=taxed_net), VatLine(None, totals.net - taxed_net, 0)
    if len(printed) == 1 and 0 in items.rates and 0 not in printed:
        return (*totals.rates, VatLine(Decimal(0), None, 0))
    return totals.rates
