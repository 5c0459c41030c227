"""Finds what was paid by its label, and proves it by the receipt's own arithmetic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ingest_pipeline.extraction.invoice.till.rows import Figure, Row, amounts_in, having, items_of
from ingest_pipeline.extraction.invoice.till.tax import table_lines
from ingest_pipeline.model.extraction import Rereading
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.query import Query, Status

_MOST_ROUNDING = 9
_MOST_REREADINGS = 12
_PAYMENTS = ("cash", "card", "paid")
_SETTLING = ("total", "subtotal", "rounding", "change", *_PAYMENTS)


@dataclass(frozen=True)
class Total:
    row: Row
    minor: int  # without its sign
    rounding: int  # what was added to reach it
    doubt: Query | None = None


def proved_total(rows: list[Row]) -> tuple[Total | None, list[Row], tuple[Rereading, ...]]:
    """The total and the lines behind it. One second reading is taken, if that is what proves it."""
    first = _find_total(rows)
    if first is None or first.doubt:
        for mended, rereading in _mended(rows):
            if (second := _find_total(mended)) and not second.doubt:
                return second, mended, (rereading,)
    return first, rows, ()


def _mended(rows: list[Row]) -> Iterator[tuple[list[Row], Rereading]]:
    settling = [row for row in rows if row.role in _SETTLING and row.page.is_scan and not row.in_tax_table]
    for row in settling[:_MOST_REREADINGS]:
        word = row.figures[-1].word if row.figures else row.line.phrases()[-1]
        text = row.second_reading(word)
        if (amounts := amounts_in(text)) and not (row.figures and amounts[-1] == row.minor):
            again = replace(row, figures=(*row.figures[:-1], Figure(amounts[-1], word)))
            rereading = Rereading(row.page.number, word.box, word.text, text)
            yield [again if each is row else each for each in rows], rereading


def _find_total(rows: Sequence[Row]) -> Total | None:
    totals, paid = _totals(rows), _paid(rows)
    totals += _unlabelled(rows, totals, paid)
    if not totals:
        return None
    total = next((each for each in reversed(totals) if each.minor in paid), None)
    if total and total.minor >= totals[-1].minor - _MOST_ROUNDING:
        if any(row.minor for row in having(rows[rows.index(total.row) :], "extra")):
            return _doubted(total, "total-disagrees", "but a tip or service charge follows it")
        return total
    total = totals[-1]
    if paid and not _is_cash_without_change(rows, total.minor):
        told = f"but the payment comes to {format_minor(paid[0])}"
        return _doubted(total, "total-disagrees", told)
    if {total.minor, total.minor - total.rounding} & _sums(rows, total) and _is_last_word(rows, total):
        return total
    return _doubted(total, "unproved-total", "and nothing else on the receipt adds up to that")


def _doubted(total: Total, code: str, told: str) -> Total:
    message = f"the total reads {format_minor(total.minor)}, {told}. Check it, and set the amount paid."
    place = total.row.place(total.row.figures[-1].word)
    return replace(total, doubt=Query(code, message, Status.REVIEW, place=place, fields=("gross_minor",)))


def _totals(rows: Sequence[Row]) -> list[Total]:
    """Each figure that may be the total, down to the payment. The last is the likeliest."""
    roles = ("total", "rounding") if having(rows, "total") else ("subtotal", "rounding")
    totals: list[Total] = []
    for row in having(rows, *roles, "cash", "card", "change"):
        size = abs(row.minor)
        if row.role not in roles:
            if totals:
                break
        elif row.role == "rounding" and size <= _MOST_ROUNDING:
            if totals and size and not totals[-1].rounding:
                totals.append(_rounded(totals[-1], row.minor))
        elif size and (totals or row.role != "rounding" or having(rows, "subtotal")):
            step = size - (totals[-1].minor - totals[-1].rounding) if totals else 0
            totals.append(Total(row, size, step if abs(step) <= _MOST_ROUNDING else 0))
    return totals


def _unlabelled(rows: Sequence[Row], totals: Sequence[Total], paid: Sequence[int]) -> list[Total]:
    """A total whose label is strange or illegible still stands just above the payment, and equals it."""
    if not paid or any(total.minor in paid for total in totals):
        return []
    start = rows.index(totals[-1].row) + 1 if totals else 0
    above = [row for row in rows[start : rows.index(having(rows, *_PAYMENTS)[0])] if row.figures]
    return [Total(row, row.minor, 0) for row in above[-1:] if row.minor > 0 and row.minor in paid]


def _rounded(total: Total, step: int) -> Total:
    """Rounding ends on a multiple of five, which shows a lost sign, or a total that is rounded already."""
    if total.minor % 5 == 0:
        return replace(total, rounding=step)
    step = -step if (total.minor - step) % 5 == 0 else step
    return Total(total.row, total.minor + step, step)


def _paid(rows: Sequence[Row]) -> list[int]:
    """What the payments come to, less change. One payment may be printed twice, as on a card slip."""
    tendered = [abs(row.minor) for row in having(rows, *_PAYMENTS) if row.minor]
    change = max((abs(row.minor) for row in having(rows, "change")), default=0)
    ways = [sum(tendered), sum(set(tendered)), max(tendered)] if tendered else []
    return [way - change for way in ways]


def _is_cash_without_change(rows: Sequence[Row], total: int) -> bool:
    cash = having(rows, "cash", "paid")
    enough = all(row.minor > total + _MOST_ROUNDING for row in cash)
    return enough and not having(rows, "change", "card")


def _is_last_word(rows: Sequence[Row], total: Total) -> bool:
    """With no payment to go by, nothing below the total may alter it, nor be a total that is illegible."""
    below = [row for row in rows[rows.index(total.row) + 1 :] if not row.in_tax_table]
    if total.row.role == "subtotal" or any(row.minor for row in having(below, "discount", "extra")):
        return False
    return not any(row.role in ("total", "rounding") and not row.figures for row in below)


def _sums(rows: Sequence[Row], total: Total) -> set[int]:
    """What the items, the other totals and the tax table each come to."""
    starts = {abs(row.minor) for row in having(rows, "subtotal", "net", "total") if row is not total.row}
    starts.add(abs(sum(row.minor for row in items_of(rows))))
    taxes = {abs(row.minor) for row in rows if row.role == "tax" and row.figures}
    extra = sum(row.minor for row in having(rows, "extra"))
    off = sum(abs(row.minor) for row in having(rows, "discount"))
    steps = {tax + other for tax in (0, sum(taxes), *taxes) for other in (0, extra - off)}
    table = sum((line.net_minor or 0) + (line.vat_minor or 0) for line in table_lines(rows))
    return {table, *(start + step for start in starts if start for step in steps)}
