"""Who an invoice is from and who it is to, and which VAT number is whose."""

import re
from dataclasses import dataclass, field

from ingest_pipeline.extraction.dates import find_dates
from ingest_pipeline.extraction.invoice.printed.cells import Cell, Sheet
from ingest_pipeline.extraction.invoice.printed.identity import type_size
from ingest_pipeline.extraction.invoice.printed.region import POSTCODE
from ingest_pipeline.extraction.invoice.printed.vocabulary import pattern, sum_role
from ingest_pipeline.extraction.invoice.words import lowered
from ingest_pipeline.model.extraction import Hints

_COUNTRIES = "AT|BE|BG|CY|CZ|DE|DK|EE|EL|ES|EU|FI|FR|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO|SE|SI|SK"
_VAT_NUMBER = re.compile(
    r"(?<![A-Z\d/-])(?:(?:GB|XI)[ -]?\d(?: ?\d){8}(?: ?\d{3})?|NL ?\d(?:[ .]?\d){8}[ .]?B ?\d\d"
    rf"|IE ?\d[\dA-Z]\d{{5}}[A-Z]{{1,2}}|(?:{_COUNTRIES}) ?[A-Z]{{0,2}}\d(?: ?\d){{6,11}}[A-Z]?"
    r"|(?P<bare>\d(?: ?\d){8}))(?![\w/-]| \d{2,}\b|[.,]\d)"
)
_SEPARATOR = re.compile(r" [-–•●] |, (?!(?i:inc|ltd|llc)\b)")
_ADDRESS = re.compile(r"^\d+\w? \w|\b\d{4,5}\b|[a-z.] \d+\w?$|^(?:Unit|Suite|Floor) ")
_FIELDS = ("number", "date", "due_date", "currency", "reference")
_BLOCK_LINES = 9
_LABEL_REACH = 40  # characters


@dataclass
class Parties:
    texts: dict[str, str] = field(default_factory=dict)  # by the name of the field
    cells: dict[str, Cell] = field(default_factory=dict)
    rival_number: str | None = None  # another that may be the supplier's

    def put(self, name: str, cell: Cell | None, text: str | None = None) -> None:
        if cell and name not in self.cells:
            self.cells[name], self.texts[name] = cell, text or _name(cell)


def read_parties(sheet: Sheet, heading_row: int, hints: Hints) -> Parties:
    numbers = _vat_numbers(sheet)
    supplier, customer = _named(sheet, "supplier"), _named(sheet, "customer")
    if not (supplier and customer):
        is_unlabelled = not (supplier or customer)
        supplier, customer = _by_position(sheet, heading_row, supplier, customer, hints)
        if is_unlabelled and supplier and _is_company(supplier, hints) and _are_others(numbers, hints):
            supplier, customer = customer, supplier
    parties = Parties()
    parties.put("supplier", supplier)
    parties.put("customer", customer)
    theirs = set(_block(sheet, customer)) if customer else set()
    rows = {cell.row: cell for cell in theirs}
    is_ours = bool(supplier and _is_company(supplier, hints))
    customers = {
        number
        for cell, number, before in numbers
        if pattern("customers").search(before)
        or (not is_ours and _digits(number) == _digits(hints.company_vat_number or ""))
        or (_is_within(sheet, cell, rows.get(cell.row)) and not pattern("suppliers").search(before))
    }
    for cell, number, _ in numbers:
        whose = "customer" if _digits(number) in map(_digits, customers) else "supplier"
        parties.put(f"{whose}_vat_number", cell, number)
        if whose == "supplier" and _digits(number) != _digits(parties.texts["supplier_vat_number"]):
            parties.rival_number = number
    return parties


def _are_others(numbers: list[tuple[Cell, str, str]], hints: Hints) -> bool:
    """The company's own invoices bear its number, so one that bears only another's is a purchase."""
    digits = {_digits(number) for _, number, before in numbers if not pattern("customers").search(before)}
    return bool(digits) and _digits(hints.company_vat_number or "") not in digits


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_within(sheet: Sheet, cell: Cell, line: Cell | None) -> bool:
    """Whether the cell is that line of an address, or the value of the label that starts it."""
    return line is not None and (cell is line or (cell in sheet.after(line)[:1] and _is_vat_label(line.text)))


def _is_vat_label(text: str) -> bool:
    return pattern("vat_label").search(lowered(text)) is not None


def vat_number_in(text: str) -> str | None:
    found = _VAT_NUMBER.search(text)
    return re.sub(r"[ .-]", "", found[0]) if found else None


def _vat_numbers(sheet: Sheet) -> list[tuple[Cell, str, str]]:
    """Each number, with the words that lead up to it."""
    found = []
    for row in sheet.rows:
        for index, cell in enumerate(row):
            text = cell.text
            if text[-1].isdigit() and len(text) > 4 and not cell.is_money and not _VAT_NUMBER.search(text):
                text = sheet.run_on(cell)
            for match in _VAT_NUMBER.finditer(text) if len(text) > 8 else ():
                before = text[: match.start()]
                if not _is_vat_label(before):
                    before = _label_of(sheet, cell, row[index - 1] if index else None) + " " + before
                before = lowered(re.split(r"\d{3}", before)[-1][-_LABEL_REACH:])
                is_plainly_one = match[0] == cell.text and match[0].startswith("GB")
                if (_is_vat_label(before) or is_plainly_one) and not (
                    match["bare"] and "company" in before[-15:]
                ):
                    found.append((cell, re.sub(r"[ .-]", "", match[0]), before))
    return found


def _label_of(sheet: Sheet, cell: Cell, left: Cell | None) -> str:
    if left and (cell.is_attached or _is_vat_label(left.text)):
        return left.text
    above = (each for row in sheet.rows[max(cell.row - 2, 0) : cell.row] for each in row)
    return next((each.text for each in above if sheet.below(each) is cell), "")


def _name(cell: Cell) -> str:
    return _SEPARATOR.split(cell.text)[0].strip(" ,:")


def _is_name(cell: Cell) -> bool:
    name = _name(cell)
    if cell.label or cell.is_amount or sum(map(str.isalpha, name)) < max(2, len(name) // 2) or len(name) > 60:
        return False
    if _has_legal_form(cell) and not pattern("mentions").search(lowered(name)) and "@" not in name:
        return True
    is_other = _ADDRESS.search(name) or POSTCODE.search(name) or find_dates(name) or sum_role(name)
    is_prose = name.endswith((".", "!")) and name.count(" ") > 2
    return (
        not is_other
        and not is_prose
        and ":" not in name
        and not cell.text.endswith(":")
        and not pattern("not_a_name").search(lowered(name))
    )


def _has_legal_form(cell: Cell) -> bool:
    name = lowered(_name(cell))
    return any(found.end() == len(name) and found.start() for found in pattern("legal_form").finditer(name))


def _is_company(cell: Cell, hints: Hints) -> bool:
    def key(name: str) -> str:
        return re.sub(r"\W", "", pattern("legal_form").sub("", lowered(name)))

    return bool(hints.company_name) and key(_name(cell)) == key(hints.company_name or "")


def _named(sheet: Sheet, kind: str) -> Cell | None:
    # A longer label, such as `Bill to`, is surer than `Client`.
    for label in sorted(sheet.labelled(kind), key=lambda cell: (cell.page, " " not in cell.text)):
        under = sheet.below(label, 3)
        cells = sheet.values(label)
        if not (cells and cells[0].is_attached):
            inner = [each for each in _block(sheet, label)[1:4] if each.label == "name"]
            cells = [
                *filter(None, [under]),
                *(cell for each in inner for cell in sheet.values(each)[:1]),
                *cells,
            ]
        if name := next(filter(_is_name, cells), None):
            lines = _block(sheet, name)[:2]
            return next(filter(_has_legal_form, lines), name)  # a person's name may stand over the company's
    return None


def _block(sheet: Sheet, first: Cell) -> list[Cell]:
    """The lines of the address that starts with this cell."""
    lines = [first]
    while len(lines) < _BLOCK_LINES and (cell := sheet.below(lines[-1], 1.4)):
        if cell.label in ("customer", "supplier", "delivery"):
            break
        row = sheet.rows[cell.row]
        lines.append(row[row.index(cell) - 1] if cell.is_attached else cell)
    return lines


def _has_address(sheet: Sheet, cell: Cell) -> bool:
    lines = [each.text for each in _block(sheet, cell)[1:6] if not each.label and not each.is_amount]
    return any(_ADDRESS.search(text) or POSTCODE.search(text) for text in (cell.text, *lines))


def _heads(sheet: Sheet, heading_row: int, known: list[Cell]) -> list[Cell]:
    """The names that head the blocks of text above the items."""
    taken = {cell for first in (*known, *sheet.labelled("delivery")) for cell in _block(sheet, first)}
    fields = [cell for cell in sheet.cells if cell.text.endswith(":") or cell.label in _FIELDS]
    taken |= {cell for label in fields for cell in sheet.values(label)[:1] if _is_near(label, cell)}
    heads = []
    for row in sheet.rows[: heading_row if heading_row > 0 else 20]:
        for cell in row:
            if cell not in taken and not cell.is_attached and _is_name(cell):
                block = _block(sheet, cell)
                heads.append(next(filter(_has_legal_form, block[:2]), cell))
                taken.update(block[:1] if _name(cell) != cell.text else _one_address(block))
    return heads


def _is_near(label: Cell, value: Cell) -> bool:
    return value.word.left - label.word.right < 12 * label.height and not _has_legal_form(value)


def _one_address(block: list[Cell]) -> list[Cell]:
    """A second company's name ends the block."""
    ends = (index for index, cell in enumerate(block) if index > 2 and _has_legal_form(cell))
    return block[: next(ends, len(block))]


def _by_position(
    sheet: Sheet, heading_row: int, supplier: Cell | None, customer: Cell | None, hints: Hints
) -> tuple[Cell | None, Cell | None]:
    known = [cell for cell in (supplier, customer) if cell]
    heads = [cell for cell in _heads(sheet, heading_row, known) if _name(cell) not in map(_name, known)]
    addressed = [cell for cell in heads if _has_address(sheet, cell)]
    foot = [cell for row in sheet.rows[max(heading_row, 0) + 1 :][-8:] for cell in row]
    if supplier is None:
        small_print = lowered(" ".join(cell.text for cell in foot))
        sizes = {cell: type_size(sheet.pages[0].words, cell) for cell in heads}
        usual = sorted(cell.height for cell in sheet.cells)[len(sheet.rows) // 2]

        def likelihood(cell: Cell) -> tuple[int, float]:
            is_large, is_repeated = sizes[cell] > 1.2 * usual, lowered(_name(cell)) in small_print
            is_return_address = _name(cell) != cell.text and len(_digits(cell.text)) > 2
            block = lowered(" ".join(each.text for each in _block(sheet, cell)))
            is_letterhead = pattern("letterhead").search(block) is not None
            signs = 2 * (is_large + is_repeated + is_return_address + is_letterhead) + (cell in addressed)
            return signs + (
                _has_legal_form(cell) and (customer is not None or cell is heads[0])
            ), -cell.word.top

        supplier = max(heads, key=likelihood, default=None)
        signatures = (c for c in foot if _has_legal_form(c) or (c.text.isupper() and _has_address(sheet, c)))
        signed = next(filter(_is_name, signatures), None)
        supplier = supplier if supplier and (likelihood(supplier)[0] or not signed) else None
        if signed and (
            not supplier or (not customer and likelihood(supplier)[0] < 2 and len(addressed) == 1)
        ):
            supplier = signed
    if customer is None:
        others = [
            cell for cell in heads if not supplier or _name(cell).lower() not in _name(supplier).lower()
        ]
        likely = [cell for cell in others if _is_company(cell, hints)] or [
            c for c in others if c in addressed
        ]
        customer = likely[0] if likely else None
    return supplier, customer
