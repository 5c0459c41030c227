"""Finds the labelled amounts on an invoice, and the rows of its table of items."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from ingest_pipeline.extraction.amounts import amount_parser, currency_in, decimal_mark
from ingest_pipeline.extraction.invoice.printed.cells import Cell, Sheet
from ingest_pipeline.extraction.invoice.printed.vocabulary import headings_in, sum_role, sum_words
from ingest_pipeline.model.money import exponent

Value = Callable[[Cell], int | None]

_RATE = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")
_PRICED = re.compile(r"\d+[.,]\d\d(?! ?%|\d)")
TOTALS = ("gross", "total")
_CLOSING = (*TOTALS, "net", "subtotal", "vat", "due")


@dataclass(eq=False, slots=True)
class Figure:
    role: str | None  # see sum_role
    label: str
    cell: Cell
    minor: int
    before: tuple[int, ...] = ()  # other amounts between the label and this one
    rate: Decimal | None = None
    is_in_column: bool = False  # under its label, as in a summary of VAT

    @property
    def row(self) -> int:
        return self.cell.row

    @property
    def currency(self) -> str | None:
        return currency_in(self.cell.text) or currency_in(self.label.replace("terling", " GBP"))


@dataclass
class Found:
    figures: list[Figure] = field(default_factory=list)
    items: list[list[Cell]] = field(default_factory=list)
    heading: list[Cell] = field(default_factory=list)


def value_reader(sheet: Sheet, currency: str | None) -> Value:
    """Reads a cell's amount with the document's decimal mark, or with the other if only that fits."""
    texts = [cell.text for cell in sheet.cells if cell.is_money]
    with_pence = [text for text in texts if re.search(r"[.,]\d\d(?!\d)", text)]
    mark = decimal_mark(with_pence[-6:]) or ("," if re.search(r"\d\.\d{3}\b|,-", " ".join(texts)) else ".")
    usual, other = (amount_parser(each, exponent(currency)) for each in (mark, "," if mark == "." else "."))

    def value(cell: Cell) -> int | None:
        text = re.sub(r"^[A-Z]{3} ?(?=[$£€])", "", cell.text)
        text = text if "(" in text else text.rstrip(")")  # as in `VAT (20% on 60.00)`
        minor = usual(text)
        minor = other(text) if minor is None and re.search(r"[.,]\d\d(?!\d)", text) else minor
        return -abs(minor) if minor and text.endswith("CR") else minor

    return value


def rate_in(text: str) -> Decimal | None:
    found = _RATE.search(text) if "%" in text else None
    return Decimal(found[1].replace(",", ".")) if found else None


def find_figures(sheet: Sheet, value: Value) -> Found:
    found = Found()
    is_in_table = is_totalled = False
    page = 0
    for row in sheet.rows:
        is_in_table, page = is_in_table and row[0].page == page, row[0].page
        if not is_totalled and not any(cell.is_amount for cell in row) and _is_heading(row):
            is_in_table, found.heading = True, found.heading or row
            continue
        beside = list(_beside(sheet, row, value))
        closing = [each for each in beside if each.role in _CLOSING and not _is_item(each, row)]
        under = [] if closing else list(_under(sheet, row, value, is_in_table))
        if is_in_table and not closing and not under:
            found.items.append(row)
            continue
        found.figures += [*beside, *under]
        roles = {each.role for each in (*closing, *under)}
        is_totalled = is_totalled or (bool(found.items) and not roles.isdisjoint(("vat", *TOTALS)))
        is_in_table = is_in_table and roles == {"subtotal"} and _ends_a_section(sheet, row)
    found.figures.sort(key=lambda figure: figure.row)
    return found


def _is_heading(row: list[Cell]) -> bool:
    if len(row) < 2 or any(cell.label in ("number", "date", "customer") for cell in row):
        return False
    kinds = headings_in(" ".join([cell.text for cell in row if len(cell.text) < 45]))
    return len(kinds) > 1


def _is_item(figure: Figure, row: list[Cell]) -> bool:
    """Lines such as `Goods, 2, 5.00, 10.00` and `Pens, 5.00, VAT 20%, 10.00` only look like totals."""
    if "total" in sum_words(figure.label):
        return False
    has_quantity = any(cell.is_amount and not cell.is_money for cell in row)
    is_a_column = (
        figure.role == "vat" and len(row) > 3 and any(_PRICED.search(cell.text) for cell in row[1:-2])
    )
    is_a_line = len(figure.before) > 1 and (has_quantity or sum_words(figure.label) >= {"unknown"})
    return is_a_line or is_a_column or _PRICED.match(figure.label) is not None


def _ends_a_section(sheet: Sheet, row: list[Cell]) -> bool:
    """Whether more items follow this subtotal."""
    following = sheet.rows[row[0].row + 1 : row[0].row + 3]
    return any(
        len(each) > 3 and each[-1].is_money and not any(sum_role(cell.text) for cell in each[:-1])
        for each in following
    ) and not any(sum_role(cell.text) for cell in following[0])


def _beside(sheet: Sheet, row: list[Cell], value: Value) -> Iterator[Figure]:
    """Each run of amounts in the row, with the words before it."""
    label, rate = "", None
    run: list[tuple[Cell, int]] = []
    for cell in (*row, None):
        if cell and cell.is_amount and (minor := value(cell)) is not None:
            run.append((cell, minor))
        elif (
            cell and not sum_words(cell.text) - {"filler"} and (run or sum_role(label)) and len(cell.text) < 9
        ):
            rate = rate_in(cell.text) if "%" in cell.text else rate
            label += "" if run else f" {cell.text}"
        else:
            if run and run[-1][0].is_money and row[0].row:
                label = _wrapped(sheet, label, run[0][0])
                rate = rate_in(label) if rate is None else rate
            if run and (
                run[-1][0].is_money or (sum_role(label) in _CLOSING and not _is_a_reference(run[-1][0]))
            ):
                before = tuple(minor for _, minor in run[:-1])
                yield Figure(sum_role(label), label, *run[-1], before, rate)
            if cell:
                label = f"{label} {cell.text}" if cell.is_attached and not run else cell.text
                rate, run = rate_in(label), []


def _is_a_reference(cell: Cell) -> bool:
    return cell.text.isdigit() and len(cell.text) > 6


def _wrapped(sheet: Sheet, label: str, amount: Cell) -> str:
    """A label may start on the line above its amount, as in a box or a narrow column."""
    above = sheet.rows[amount.row - 1][-1]
    is_close = above.page == amount.page and amount.word.top - above.word.bottom < amount.height
    if above.is_amount or not is_close or above.word.right > amount.word.left:
        return label
    words, own = sum_words(above.text), sum_words(label)
    is_lone = len(sheet.rows[amount.row]) == 1 or not own - {"filler"}
    if "unknown" in words or not sum_role(above.text) or not (is_lone or words == {"sub"}):
        return label
    is_a_column = not label and _is_heading(sheet.rows[above.row])
    return label if is_a_column else f"{above.text} {label}".strip()


def _under(sheet: Sheet, row: list[Cell], value: Value, is_in_table: bool) -> Iterator[Figure]:
    """Amounts under a row of labels: totals set side by side, or a summary with a row for each rate."""
    labels = [
        (cell, role)
        for cell, following in zip(row, [*row[1:], None], strict=True)
        if not cell.is_amount and not (following and following.is_amount)
        if (role := sum_role(cell.text)) in _CLOSING and not _is_rate_heading(cell.text)
    ]
    if is_in_table and len(labels) < min(len(row), 2):
        return
    if labels and is_in_table and _is_heading(sheet.rows[row[0].row - 1]):
        return
    for label, role in labels:
        cell = sheet.below(label)
        while cell and cell.is_money and (minor := value(cell)) is not None:
            others = [each for each in sheet.rows[cell.row] if each.word.left < cell.word.left]
            is_an_item = is_in_table and any(len(each.text) > 8 and not each.is_amount for each in others)
            if (len(labels) == 1 and others and (is_in_table or sum_role(others[-1].text))) or is_an_item:
                break
            rate = rate_in(" ".join([label.text, *(each.text for each in others)]))
            amounts = tuple(value(each) or 0 for each in others if each.is_money)
            yield Figure(role, label.text, cell, minor, amounts, rate, True)
            cell = sheet.below(cell, 1.5)


def _is_rate_heading(text: str) -> bool:
    return text.lower().endswith(("rate", "%", "%]")) and rate_in(text) is None
