"""What a paper calls itself, and its number."""

import re
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from ingest_pipeline.extraction.dates import find_dates
from ingest_pipeline.extraction.invoice.printed.cells import TITLES, Cell, Sheet
from ingest_pipeline.extraction.invoice.printed.vocabulary import EVIDENCE, evidence_named, pattern
from ingest_pipeline.extraction.invoice.words import declares, letters_in, lowered
from ingest_pipeline.model.page import Word

STATEMENT = "a supplier's statement"
_NUMBER = re.compile(r"[#:]? ?((?:[A-Z]{1,4}[ -])?\w(?:[\w/.-]*\w)?(?: ?[/-] ?\w*\d\w*| \d+(?= |$))*)")
_MARK = re.compile(r"^[^\W\d]{1,2}\. (?=\d)")  # any language's short word for number
_HEAD = 0.45  # of the page, where its title is
_LARGE = 1.2  # times the page's usual type
_UNISSUED = ("a pro forma invoice", "a draft invoice")
_TITLE_PARTS = re.compile(r" [-–—] |[():*]")
_LONGEST_TITLE = 60


def titles(sheet: Sheet) -> list[Cell]:
    """The cells of the first page that may be its title, the largest first."""
    page = sheet.pages[0]
    found = [
        cell
        for cell in sheet.cells
        if cell.page == page.number and cell.word.top < _HEAD * page.height
        if cell.label in TITLES or (cell.label and evidence_named(cell.text))
        if not cell.is_attached
    ]
    return sorted(found, key=lambda cell: -round(type_size(page.words, cell)))


def type_size(words: Sequence[Word], cell: Cell) -> float:
    """A cell has the height of its line, which may hold type of several sizes."""
    left, top, _, bottom = cell.word.box
    sizes = (
        word.bottom - word.top
        for word in words
        if word.left == left and word.top < bottom and word.bottom > top
    )
    return max(sizes, default=cell.height)


def _is_large(sheet: Sheet, cell: Cell) -> bool:
    words = sheet.pages[0].words
    return type_size(words, cell) > _LARGE * median(word.bottom - word.top for word in words)


def _notices(sheet: Sheet, fits: Callable[[str], bool]) -> Iterator[tuple[Cell, str]]:
    """The first page's cells with a part that fits, as in `Invoice - void`. Each comes with that part."""
    page = sheet.pages[0]
    is_above_money = True
    for row in sheet.rows:
        if row[0].page != page.number:
            return
        if any(cell.is_money for cell in row):
            is_above_money = is_above_money and len(row) < 3
            continue
        for cell in row:
            parts = _TITLE_PARTS.split(cell.text) if len(cell.text) <= _LONGEST_TITLE else []
            is_in_head = is_above_money and cell.word.top < _HEAD * page.height
            if (part := next(filter(fits, parts), None)) and (is_in_head or _is_large(sheet, cell)):
                yield cell, part


def _is_the_title(sheet: Sheet, cell: Cell) -> bool:
    """Whether it qualifies the plain title, or stands out more than any."""
    plain, words = titles(sheet)[:1], sheet.pages[0].words
    if cell.is_attached:
        return any(title.text[-1] != ":" and cell in sheet.after(title)[:1] for title in plain)
    is_a_field = re.search(r"[:\d]", cell.text) and not _is_large(sheet, cell)
    size = round(type_size(words, cell))
    return not is_a_field and all(size > round(type_size(words, title)) for title in plain)


def void_notice(sheet: Sheet) -> Cell | None:
    """Where the paper says that it is void, cancelled or a draft."""
    for cell, part in _notices(sheet, lambda part: declares(letters_in(part), "void")):
        # A credit note may name the invoice that it cancels.
        if not (pattern("mentions").search(lowered(part)) and is_credit_note(sheet)):
            return cell
    return None


def _names_a_refund(text: str) -> bool:
    return declares(letters_in(text), "refund") or bool(pattern("bare_credit").search(lowered(text).strip()))


def refund_notice(sheet: Sheet) -> Cell | None:
    """Where the head of the page speaks of a refund, whether or not that is its title."""
    for cell, part in _notices(sheet, _names_a_refund):
        if not cell.label and (declares(letters_in(part), "refund") or not titles(sheet)):
            return cell
    return None


def _has_refund_title(sheet: Sheet) -> bool:
    """One word alone, in ordinary type, may be a heading or a field's value."""
    return any(
        _is_the_title(sheet, cell) and (" " in part.strip() or _is_large(sheet, cell))
        for cell, part in _notices(sheet, _names_a_refund)
        if not cell.label
    )


def evidence_kind(sheet: Sheet) -> str | None:
    """What the paper is, if it is of a kind that is never posted."""
    found = titles(sheet)
    named = [(cell, what) for cell in found if (what := evidence_named(cell.text))]
    is_numbered = bool(sheet.labelled("number", "credit_number"))
    for cell, what in named:
        is_a_field = (
            cell.label not in EVIDENCE
            or cell.text.endswith(":")
            or any(each.is_attached for each in sheet.after(cell)[:1])
        )
        if what in _UNISSUED and not (is_a_field and cell is not found[0]):
            return what
        if cell is found[0] and not (is_a_field and is_numbered):
            return what
    for cell, part in _notices(sheet, lambda part: evidence_named(part) in _UNISSUED):
        if not cell.label and _is_the_title(sheet, cell):
            return evidence_named(part)
    return "a pro forma invoice" if pattern("not_a_tax_invoice").search(sheet.lower) else None


def is_credit_note(sheet: Sheet) -> bool:
    found = [cell for cell in titles(sheet) if cell.label in TITLES]
    naming = found[0] if found else next(iter(sheet.labelled("credit_number")), None)
    if naming is None or naming.label not in ("credit", "credit_number"):
        return _has_refund_title(sheet)
    is_ambiguous = pattern("credit_or_self_billed").search(lowered(naming.text))
    return not (is_ambiguous and pattern("self_billed").search(sheet.lower))


def is_titled(sheet: Sheet) -> bool:
    """Whether the page says that it is an invoice, a credit note or a receipt."""
    if sheet.labelled("number", "credit_number") or any(cell.label in TITLES for cell in titles(sheet)):
        return True
    return (
        bool(sheet.labelled("date", "receipt_number")) and pattern("mentions").search(sheet.lower) is not None
    )


def number_of(sheet: Sheet) -> tuple[Cell, str] | None:
    own = (
        ("credit_number", "credit", "bare_number", "number")
        if is_credit_note(sheet)
        else ("number", "invoice")
    )
    for kind in (*own, "receipt_number", "bare_number", "receipt", "reference"):
        for label in sheet.labelled(kind):
            for cell in _candidates(sheet, label):
                if number := number_in(cell.text, is_certain=kind.endswith("number") or cell.is_attached):
                    return cell, number
    return None


def _candidates(sheet: Sheet, label: Cell) -> list[Cell]:
    cells = [cell for cell in sheet.values(label) if not cell.is_money or "." in cell.text[:-3]]
    if label.label == "bare_number":
        # In a table's heading it numbers the lines, and after other words it is some other thing's number.
        row = sheet.rows[label.row]
        is_alone = not label.is_attached or row[row.index(label) - 1].label in TITLES
        is_alone = is_alone and label.row <= min((each.row + 4 for each in titles(sheet)[:1]), default=-1)
        above = (cell for row in sheet.rows[max(label.row - 1, 0) : label.row] for cell in row)
        is_alone = is_alone and not any(cell.label == "supplier" for cell in above)
        return [cell for cell in cells if is_alone and cell.row == label.row]
    if label.label in TITLES:
        return [cell for cell in cells if cell.is_attached or " " not in _MARK.sub("", cell.text)]
    # Of two that might do, the one that is nothing but a number.
    return sorted(cells, key=lambda cell: not cell.is_attached and " " in cell.text)


def number_in(text: str, *, is_certain: bool = True) -> str | None:
    text = _MARK.sub("", text)
    found = _NUMBER.match(text)
    if not found or not re.search(r"\d", found[1]):
        return None
    days = [day for day in find_dates(text) if text.startswith(day) and not day.isdigit()]
    is_a_date = bool(days) and (" " in days[0] or not is_certain or "/" in days[0])
    is_prose = re.match(r" [A-Z][a-z]+ [A-Z][a-z]+", text[found.end() :]) and found[1].isdigit()
    return None if is_a_date or is_prose else found[1]
