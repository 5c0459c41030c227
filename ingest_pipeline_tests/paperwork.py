"""Made-up invoices and receipts, and books that are registered for VAT."""

from datetime import date
from decimal import Decimal

from ingest_pipeline.demo.printing.invoice.bill import Bill, Item, Party
from ingest_pipeline.demo.printing.invoice.printer import print_bill
from ingest_pipeline.demo.printing.sheet import Font, Sheet, to_pdf
from ingest_pipeline_tests.builders import SETTINGS, pounds

COMPANY = Party("Example Ltd", "GB999999973")
SUPPLIER = Party("Sample Supplies Ltd", "GB123456782")
CUSTOMER = Party("Specimen Stores Ltd")
REGISTERED = SETTINGS.replace("[company]\n", f'[company]\nvat_number = "{COMPANY.vat_number}"\n')
ISSUED = date(2025, 6, 16)


def invoice(
    net_minor=10000,
    *,
    rate=20,
    number="INV-101",
    day=ISSUED,
    supplier=SUPPLIER,
    customer=Party(COMPANY.name),  # noqa: B008
    what="Copier paper",
    seed=2,
    **more,
):
    """A PDF with one line. Another `seed` gives the same invoice in other bytes; `more` are Bill's fields."""
    item = Item(what, net_minor, None if rate is None else Decimal(rate))
    return print_bill(Bill(supplier, customer, number, day, (item,), **more), seed).pdf


def receipt(
    gross_minor=1200, *, day=ISSUED, supplier=SUPPLIER, time="12:30", note="All items include VAT at 20%"
):
    """A till receipt with no number and no VAT amount."""
    sheet, font, total = Sheet((226, 300)), Font("Courier", 9), f"£{pounds(gross_minor)}"
    rows = [
        (supplier.name, ""),
        (supplier.address[0], ""),
        (f"VAT No {supplier.vat_number}" if supplier.vat_number else "", ""),
        ("RECEIPT", ""),
        (f"{day:%d/%m/%Y} {time}", ""),
        ("Copier paper", total),
        ("TOTAL", total),
        ("VISA CARD", total),
        (note, ""),
    ]
    for row, (words, amount) in enumerate(rows):
        sheet.write(words, 12, 20 + 16 * row, font)
        sheet.write(amount, 214, 20 + 16 * row, font, "right")
    return to_pdf([sheet])


def exchange_rate(currency, month, rate, source="HMRC monthly rates"):
    values = f'currency = "{currency}"\nmonth = "{month}"\nrate = {rate}\nsource = "{source}"'
    return f"\n[[exchange_rates]]\n{values}\n"
