"""An invoice's dates, and whether they put the day or the month first."""

import re
from dataclasses import dataclass, field
from datetime import date

from ingest_pipeline.extraction.dates import ORDERS, find_dates, is_date, read_date
from ingest_pipeline.extraction.invoice.printed.cells import Cell, Sheet
from ingest_pipeline.extraction.invoice.printed.region import is_american, is_british
from ingest_pipeline.extraction.invoice.printed.vocabulary import pattern
from ingest_pipeline.model.extraction import DateOrder, Hints

_LABELS = {
    "date": ("date", "date_and_tax_point", "bare_date", "tax_point"),
    "tax_point": ("tax_point", "date_and_tax_point"),
    "due_date": ("due_date",),
}
_USUAL_TERMS = (7, 10, 14, 15, 21, 28, 30, 45, 60)
_NUMERIC = re.compile(r"(?<![\w/.-])\d\d?[-/.]\d\d?[-/.](?:20)?\d\d(?![\w/-])")


@dataclass
class Dates:
    days: dict[str, date] = field(default_factory=dict)  # by the name of the field
    cells: dict[str, Cell] = field(default_factory=dict)
    in_doubt: tuple[str, ...] = ()  # the fields that the other order would change
    used_hints: bool = False


def read_dates(sheet: Sheet, heading_row: int, currency: str | None, hints: Hints) -> Dates:
    found = {name: hit for name, kinds in _LABELS.items() if (hit := _labelled(sheet, kinds, heading_row))}
    if "date" not in found and (hit := _unlabelled(sheet, heading_row)):
        found["date"] = hit
    readings = {
        order: {name: day for name, (_, text) in found.items() if (day := read_date(text, order))}
        for order in ORDERS
    }
    cells = {name: cell for name, (cell, _) in found.items()}
    differing = tuple(name for name in found if len({each.get(name) for each in readings.values()}) > 1)
    order = _order(sheet, readings, currency) if differing else "day-first"
    if order:
        return Dates(readings[order], cells)
    if hints.date_order and not (hints.date_order == "day-first" and is_american(sheet)):
        return Dates(readings[hints.date_order], cells, used_hints=True)
    if differing == ("due_date",):
        return Dates(
            {name: day for name, day in readings["day-first"].items() if name not in differing}, cells
        )
    return Dates(readings["month-first" if is_american(sheet) else "day-first"], cells, differing, True)


def date_in(text: str) -> str | None:
    is_whole = is_date(text) and not text.isdigit() and any(read_date(text, order) for order in ORDERS)
    return text if is_whole else next((day for day in find_dates(text) if not day.isdigit()), None)


def _labelled(sheet: Sheet, kinds: tuple[str, ...], heading_row: int) -> tuple[Cell, str] | None:
    for kind in kinds:
        for label in sheet.labelled(kind):
            if label.row == heading_row or (kind == "bare_date" and _dates_another_paper(sheet, label)):
                continue
            for cell in sheet.values(label):
                if text := date_in(cell.text) or date_in(sheet.run_on(cell)):
                    return cell, text
    return None


def _dates_another_paper(sheet: Sheet, label: Cell) -> bool:
    """As in `Order 12 dated 1 May`."""
    first = sheet.rows[label.row][0]
    return label.is_attached and label.text.islower() and first.label in ("other", "original")


def _unlabelled(sheet: Sheet, heading_row: int) -> tuple[Cell, str] | None:
    """The one date at the head of a letter, or failing that the day of delivery."""
    taken = {
        cell
        for label in sheet.labelled("due_date", "delivery_date", "other", "original", "number", "invoice")
        for cell in sheet.values(label)[:1]
    }
    found = {
        text: cell
        for row in sheet.rows[: heading_row if heading_row > 0 else 15]
        for cell in row
        if cell not in taken and (text := date_in(cell.text)) and cell.text.endswith(text)
        if re.fullmatch(
            r"(?:[^\W\d][^\d:,]*, (?:den |le )?|le )?", cell.text.removesuffix(text), re.IGNORECASE
        )
    }
    if len(found) == 1:
        text, cell = found.popitem()
        return cell, text
    return None if found else _labelled(sheet, ("delivery_date",), heading_row)


def _order(
    sheet: Sheet, readings: dict[DateOrder, dict[str, date]], currency: str | None
) -> DateOrder | None:
    numeric = _NUMERIC.findall(sheet.text)
    telling = [text for text in numeric if is_date(text)]
    possible = [order for order in ORDERS if all(read_date(text, order) for text in telling)]
    if len(possible) == 1:
        return possible[0]
    gaps = {
        order: (days["due_date"] - days["date"]).days
        for order, days in readings.items()
        if {"date", "due_date"} <= days.keys()
    }
    stated = [int(net or days) for net, days in pattern("terms").findall(sheet.lower)]
    if len(fitting := [order for order, gap in gaps.items() if gap in stated]) == 1:
        return fitting[0]
    american = is_american(sheet)
    if pattern("foreign").search(sheet.lower) or (
        not american and currency in ("GBP", "EUR") and (currency == "GBP" or is_british(sheet))
    ):
        return "day-first"
    if len(fitting := [order for order, gap in gaps.items() if gap in _USUAL_TERMS]) == 1:
        return fitting[0]
    is_registered_here = re.search(r"\bGB ?\d{3}|Registered in (?:England|Scotland)", sheet.text)
    return "day-first" if is_registered_here and is_british(sheet) and not american else None
