"""A till receipt for a bill at the standard rate, paid by card."""

from ingest_pipeline.demo.printing.invoice.bill import Bill
from ingest_pipeline.demo.printing.sheet import Font, Sheet, to_pdf
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.vat import STANDARD_RATE, vat_on

_WIDTH, _MARGIN, _STEP = 226, 12, 13


def print_receipt(bill: Bill) -> bytes:
    shop, totals, font = bill.supplier, bill.totals, Font("Courier", 9)
    heading = [shop.name.upper(), *shop.address, f"VAT No {shop.vat_number}", f"{bill.date:%d/%m/%Y} 12:41"]
    rows = [
        *((item.description, item.net_minor + vat_on(item.net_minor, STANDARD_RATE)) for item in bill.items),
        ("TOTAL", totals.gross_minor),
        ("CARD", totals.gross_minor),
        ("NET", totals.net_minor),
        (f"VAT {STANDARD_RATE}%", totals.gross_minor - totals.net_minor),
    ]
    sheet = Sheet((_WIDTH, _STEP * (len(heading) + len(rows) + 5)))
    for line, text in enumerate(heading, 1):
        sheet.write(text, _WIDTH / 2, line * _STEP, font, "centre")
    for line, (label, minor) in enumerate(rows, len(heading) + 2):
        sheet.write(label, _MARGIN, line * _STEP, font)
        sheet.write(f"£{format_minor(minor)}", _WIDTH - _MARGIN, line * _STEP, font, "right")
    return to_pdf([sheet])
