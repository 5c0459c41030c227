"""Above an invoice's lines: its title, who it is from and to, and its numbers and dates. Also its footer."""

import datetime as dt
import random

from ingest_pipeline.demo.printing.invoice.bill import Bill
from ingest_pipeline.demo.printing.invoice.layout import Layout
from ingest_pipeline.demo.printing.sheet import Align, Sheet

LEFT, MIDDLE, RIGHT = 45.0, 320.0, 550.0
_ANCHORS: dict[str, tuple[float, Align]] = {
    "left": (LEFT, "left"),
    "right": (RIGHT, "right"),
    "centre": ((LEFT + RIGHT) / 2, "centre"),
}


def draw_heading(sheet: Sheet, bill: Bill, layout: Layout) -> float:
    """Returns where the lines may start."""
    top = _letterhead(sheet, bill, layout) + 24
    near, far = (LEFT, MIDDLE) if layout.customer_at == "left" else (MIDDLE, LEFT)
    bottom = _customer(sheet, bill, layout, near, top)
    if layout.supplier_at == "beside":
        lines = [layout.words["from"] + layout.colon, bill.supplier.name, *_supplier_lines(bill, layout)]
        top = bottom = max(bottom, _block(sheet, lines, layout, far, top)) + 14
    if layout.details == "above":
        return _strip(sheet, _details(bill, layout), layout, bottom + 14) + 14
    return max(bottom, _list(sheet, _details(bill, layout), layout, far, top)) + 22


def draw_footer(sheet: Sheet, bill: Bill, layout: Layout, page: int, pages: int) -> None:
    small = layout.font._replace(size=7)
    parts = [bill.supplier.name, layout.words["registered"], *_vat_number_line(bill, layout, "foot")]
    sheet.write("  |  ".join(parts), (LEFT + RIGHT) / 2, 795, small, "centre")
    if pages > 1:
        sheet.write(layout.words["page"].format(page, pages), RIGHT, 810, small, "right")
    if page > 1:
        sheet.write(f"{_word('number', bill, layout)}: {bill.number}", LEFT, 40, layout.font)


def _word(name: str, bill: Bill, layout: Layout) -> str:
    return layout.words[f"credit_{name}" if bill.is_credit else name]


def _letterhead(sheet: Sheet, bill: Bill, layout: Layout) -> float:
    title, large = bill.title or _word("title", bill, layout), layout.bold._replace(size=17)
    if layout.supplier_at == "beside":
        sheet.write(title, LEFT, 45, large)
        return 62
    x, align = _ANCHORS[layout.supplier_at]
    sheet.write(bill.supplier.name, x, 45, layout.bold._replace(size=13), align)
    top = 65.0
    for line in _supplier_lines(bill, layout):
        sheet.write(line, x, top, layout.font, align)
        top += layout.leading
    if layout.supplier_at == "centre":
        sheet.write(title, x, top + 10, large, align)
        return top + 26
    x, align = _ANCHORS["right" if layout.supplier_at == "left" else "left"]
    sheet.write(title, x, 45, large, align)
    return top


def _supplier_lines(bill: Bill, layout: Layout) -> list[str]:
    return [*bill.supplier.address, "Tel: 01632 960123", *_vat_number_line(bill, layout, "head")]


def _vat_number_line(bill: Bill, layout: Layout, where: str) -> list[str]:
    if not bill.supplier.vat_number or layout.vat_number_at != where:
        return []
    return [f"{layout.words['vat_number']}{layout.colon} {layout.vat_number(bill.supplier.vat_number)}"]


def _customer(sheet: Sheet, bill: Bill, layout: Layout, left: float, top: float) -> float:
    lines = [bill.customer.name, *bill.customer.address]
    if layout.labels_customer or layout.supplier_at == "beside":
        lines.insert(0, layout.words["to"] + layout.colon)
    if number := bill.customer.vat_number:
        lines.append(f"{layout.words['customer_vat_number']}{layout.colon} {layout.vat_number(number)}")
    return _block(sheet, lines, layout, left, top)


def _block(sheet: Sheet, lines: list[str], layout: Layout, left: float, top: float) -> float:
    for row, line in enumerate(lines):
        sheet.write(line, left, top + row * layout.leading, layout.font if row else layout.bold)
    return top + len(lines) * layout.leading


def _details(bill: Bill, layout: Layout) -> list[tuple[str, str]]:
    chance, words = random.Random(bill.number), layout.words
    decoys = {
        "due": layout.date(bill.date + dt.timedelta(chance.choice([7, 14, 30]))),
        "order": f"PO-{chance.randint(1000, 99_999)}",
        "order_date": layout.date(bill.date - dt.timedelta(chance.randint(2, 20))),
        "account": str(chance.randint(10_000, 999_999)),
    }
    pairs = [
        (_word("number", bill, layout), bill.number),
        (_word("date", bill, layout), layout.date(bill.date)),
    ]
    if bill.tax_point:
        pairs.append((words["tax_point"], layout.date(bill.tax_point)))
    for name in layout.decoys:
        pairs.insert(chance.choice([0, len(pairs), len(pairs)]), (words[name], decoys[name]))
    if bill.supplier.vat_number and layout.vat_number_at == "details":
        pairs.append((words["vat_number"], layout.vat_number(bill.supplier.vat_number)))
    return pairs


def _list(sheet: Sheet, pairs: list[tuple[str, str]], layout: Layout, left: float, top: float) -> float:
    indent = max(layout.bold.width(label) for label, _ in pairs) + 16
    for label, value in pairs:
        if layout.details == "inline":
            sheet.write(f"{label}: {value}", left, top, layout.font)
        elif layout.details == "stacked":
            sheet.write(label, left, top, layout.bold)
            sheet.write(value, left, top + 1.25 * layout.font.size, layout.font)
            top += 1.1 * layout.leading
        else:
            sheet.write(label + layout.colon, left, top, layout.bold)
            sheet.write(value, left + indent, top, layout.font)
        top += layout.leading
    return top


def _strip(sheet: Sheet, pairs: list[tuple[str, str]], layout: Layout, top: float) -> float:
    left = LEFT
    for label, value in pairs:
        width = max(layout.bold.width(label), layout.font.width(value))
        if left + width > RIGHT:
            left, top = LEFT, top + 2.8 * layout.leading
        sheet.write(label, left, top, layout.bold)
        sheet.write(value, left, top + layout.leading, layout.font)
        left += width + 30
    return top + 2 * layout.leading
