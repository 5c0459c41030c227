"""Invoices and receipts: whole, plausibly dated, consistently signed, and adding up.

pandera costs milliseconds a call however few the rows, so a whole batch of documents shares each frame.
"""

from collections.abc import Sequence
from datetime import date

import pandas as pd
import pandera.pandas as pa

from ingest_pipeline.model.invoice import TOTALS, Invoice, Receipt
from ingest_pipeline.model.money import MAX_MINOR, format_minor, is_currency
from ingest_pipeline.model.period import spell, today
from ingest_pipeline.model.query import Query, Status, Verdict
from ingest_pipeline.validation.gate import failures, outcome, rule
from ingest_pipeline.validation.invoice_sums import Sum, place_of, sums_of
from ingest_pipeline.validation.statement.dates import DAYS_AHEAD, EARLIEST

DAYS_FROM_TAX_POINT = 330  # any further apart, and one of the two dates has the wrong year
_STRUCTURED = ("ubl", "cii", "facturx")  # routes whose figures are stated, and so cannot be misread

HEADINGS = pa.DataFrameSchema(
    {
        "has_date": pa.Column(bool, rule("no-date", lambda has: has)),
        "has_gross": pa.Column(bool, rule("no-total", lambda has: has)),
        "largest": pa.Column("int64", rule("too-large", lambda minor: minor <= MAX_MINOR)),
        "day": pa.Column("int64", rule("date-too-old", lambda day: day >= EARLIEST.toordinal())),
        "ahead": pa.Column("int64", rule("date-in-future", lambda days: days <= DAYS_AHEAD)),
        "apart": pa.Column("int64", rule("tax-point-apart", lambda days: days < DAYS_FROM_TAX_POINT)),
        "signs": pa.Column("int64", rule("mixed-signs", lambda signs: signs <= 1)),
        "is_currency": pa.Column(bool, rule("unknown-currency", lambda holds: holds)),
    },
    name="invoices",
)

SUMS = pa.DataFrameSchema({"excess": pa.Column("int64", rule("V6", lambda minor: minor <= 0))}, name="sums")


def check_invoices(invoices: Sequence[Invoice]) -> list[list[Verdict]]:
    now = today()
    found: list[list[Query]] = [[] for _ in invoices]
    headings = pd.DataFrame([_heading(invoice, now) for invoice in invoices])
    for code, positions in failures(HEADINGS, headings).items():
        for position in positions:
            found[position].append(_fault(code, invoices[position]))
    sums = [sums_of(invoice) for invoice in invoices]
    listed = [(position, each) for position, own in enumerate(sums) for each in own]
    excess = pd.DataFrame({"excess": [min(each.excess, MAX_MINOR) for _, each in listed]}, dtype="int64")
    for row in failures(SUMS, excess)["V6"]:
        position, broken = listed[row]
        found[position].append(broken.query(invoices[position]))
    return [[_verdict(*each)] for each in zip(invoices, sums, found, strict=True)]


def _totals(invoice: Invoice) -> list[int]:
    return [minor for minor in (invoice.net_minor, invoice.vat_minor, invoice.gross_minor) if minor]


def _heading(invoice: Invoice, now: date) -> dict[str, int | bool]:
    day = invoice.date or invoice.tax_point or now
    figures = [*_totals(invoice), invoice.sterling_vat_minor or 0]
    return {
        "has_date": invoice.date is not None,
        "has_gross": invoice.gross_minor is not None,
        "largest": min(max(map(abs, figures)), MAX_MINOR + 1),
        "day": day.toordinal(),
        "ahead": (day - now).days,
        "apart": 0 if "tax_point" in invoice.amended else abs(((invoice.tax_point or day) - day).days),
        "signs": len({minor > 0 for minor in figures if minor}),
        "is_currency": invoice.currency is None or is_currency(invoice.currency),
    }


def _fault(code: str, invoice: Invoice) -> Query:
    def query(message: str, check: str | None, *fields: str, status: Status = Status.BLOCKED) -> Query:
        return Query(code, message, status, check, place_of(invoice, *fields), fields)

    day = spell(invoice.date or invoice.tax_point or today())
    figures = ", ".join(format_minor(minor, invoice.currency) for minor in _totals(invoice))
    match code:
        case "no-date":
            return query("no date of issue was found. Set the date, or send a clearer copy.", "V4", "date")
        case "no-total":
            return query("no total was found. Set the gross, or send a clearer copy.", None, "gross_minor")
        case "too-large":
            limit = format_minor(MAX_MINOR, invoice.currency)
            return query(f"a total is beyond the limit of {limit}. Set the right figures.", None, *TOTALS)
        case "date-too-old":
            return query(f"the date, {day}, is before {EARLIEST.year}. Set the right date.", "V4", "date")
        case "date-in-future":
            message = f"the date, {day}, is in the future. Correct it, or accept it if it is right."
            return query(message, "V4", "date", status=Status.REVIEW)
        case "tax-point-apart":
            assert invoice.tax_point
            message = f"the tax point, {spell(invoice.tax_point)}, is far from the date, {day}. "
            return query(f"{message}Correct it, or accept it.", "V4", "tax_point", status=Status.REVIEW)
        case "mixed-signs":
            message = f"the totals ({figures}) differ in sign. Set them, all negative for a credit note."
            return query(message, "V5", *TOTALS)
    message = f"{(invoice.currency or '')[:20]!r} is not a currency. Set its code, such as GBP."
    return query(message, "V8", "currency")


def _verdict(invoice: Invoice, sums: list[Sum], found: list[Query]) -> Verdict:
    checks = {
        "V4": outcome(applies=invoice.date is not None),
        "V5": outcome(applies=len(_totals(invoice)) > 1),
        "V6": outcome(applies=(bool(sums) and not invoice.vat_is_derived) or any(s.proves for s in sums)),
        "V8": outcome(applies=invoice.currency is not None),
    }
    if _wants_proof(invoice) and not any(each.proves or each.excess > 0 for each in sums):
        found = [*found, _unproved(invoice)]
    # The reader knows more about a doubt that it raised itself.
    raised = {(query.code, query.status) for query in invoice.queries}
    checks |= {query.check: outcome(applies=True, failed=True) for query in found if query.check}
    return Verdict(checks, tuple(query for query in found if (query.code, query.status) not in raised))


def _wants_proof(invoice: Invoice) -> bool:
    """A receipt's reader weighs proofs that are not kept, such as the cash given and the change."""
    if invoice.gross_minor is None or "gross_minor" in invoice.amended:
        return False
    return not isinstance(invoice, Receipt) and invoice.route not in _STRUCTURED


def _unproved(invoice: Invoice) -> Query:
    message = (
        f"the total reads {format_minor(invoice.total_minor, invoice.currency)}, but no sum of net and VAT "
        "or of the lines proves it. Check it against the page, then accept it or set the gross."
    )
    return Query("unproved", message, Status.REVIEW, None, place_of(invoice, "gross_minor"), ("gross_minor",))
