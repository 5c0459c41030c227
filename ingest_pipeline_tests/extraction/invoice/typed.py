"""Invoices typed out as they would look: each character is 5 points wide and each line 13 high."""

import re

from ingest_pipeline.extraction.invoice.printed import read_invoices
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.validation.invoice import check_invoices

HEAD = """
Sample Supplies Ltd                           INVOICE
1 Specimen Road
Sampleford SA9 9ZZ
VAT No: GB 123 4567 82

Bill to                                       Invoice no      A-1001
Example Ltd                                   Invoice date    03/04/2025
2 Sample Street
Exampleton EX1 2MP

"""
LINES = """
Description                   Qty     Price          Amount
Paper                           2     30.00           60.00
Toner                           1     40.00           40.00

"""
TOTALS = "Subtotal  £100.00; VAT 20%  £20.00; Total  £120.00"


def page(text, number=1):
    words = [
        Word(found[0], 40 + 5 * found.start(), 30 + 13 * row, 40 + 5 * found.end(), 40 + 13 * row)
        for row, line in enumerate(text.splitlines())
        for found in re.finditer(r"\S+", line)
    ]
    return Page(number, 595, 842, words)


def typed(totals=TOTALS, head=HEAD, lines=LINES):
    rows = (row.rpartition("  ") for row in totals.split("; "))
    return head + lines + "\n".join(f"{'':12}{label:<36}{amount:>11}" for label, _, amount in rows)


def read(text, **hints):
    (invoice,) = read_invoices([page(text)], Hints(**hints))
    return invoice


def codes(invoice):
    return {query.code for query in (*invoice.queries, *check_invoices([invoice])[0][0].queries)}


def figures(invoice):
    return invoice.net_minor, invoice.vat_minor, invoice.gross_minor
