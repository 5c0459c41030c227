"""From the pages of till receipts to one Receipt for each sale."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median

from ingest_pipeline.extraction.invoice.printed.vocabulary import evidence_named
from ingest_pipeline.extraction.invoice.till import details, tax
from ingest_pipeline.extraction.invoice.till.dating import find_date
from ingest_pipeline.extraction.invoice.till.rows import Row, having, items_of, rows_of
from ingest_pipeline.extraction.invoice.till.total import Total, proved_total
from ingest_pipeline.extraction.invoice.till.words import DAY_FIRST, says
from ingest_pipeline.extraction.invoice.words import declares
from ingest_pipeline.model.extraction import Extraction, Hints, evidence_only
from ingest_pipeline.model.invoice import Receipt, VatLine
from ingest_pipeline.model.page import Page
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.vat import SIMPLIFIED_LIMIT_MINOR, uk_vat_number

# Widths of the print, in letters. A page of A4 holds 90 or more.
_ROLL, _WIDE_ROLL = 62, 84
_ITEMS_NAMED = 3


def is_receipt(page: Page) -> bool:
    """Print as narrow as a till roll with a total, or a little wider with cash or change."""
    words = [word for word in page.words if len(word.text) > 2]
    if not words:
        return False
    letter = median((word.right - word.left) / len(word.text) for word in words)
    width = max(word.right for word in words) - min(word.left for word in words)
    if width > _WIDE_ROLL * letter:
        return False
    roles = ("total", "subtotal", "card") if width <= _ROLL * letter else ()
    return bool(having(rows_of(page), "cash", "change", *roles))


def read_receipt(pages: Iterable[Page], hints: Hints) -> list[Extraction]:
    return [_receipt(rows, hints) for rows in _sales(pages)]


def _sales(pages: Iterable[Page]) -> Iterator[list[Row]]:
    """A long roll runs over pages. A second total on another page is another receipt's."""
    sale: list[Row] = []
    for rows in map(rows_of, pages):
        if having(sale, "total") and having(rows, "total"):
            yield sale
            sale = []
        sale += rows
    if sale:
        yield sale


def _receipt(rows: list[Row], hints: Hints) -> Extraction:
    titles = (evidence_named(row.text) for row in rows if not row.figures)
    if not having(rows, "cash", "card", "paid") and (title := next(filter(None, titles), None)):
        return evidence_only(title)
    total, rows, rereadings = proved_total(rows)
    shop, number = details.shop(rows), details.number(rows)
    vat_number = details.vat_number(rows, hints.company_vat_number)
    currencies = details.currencies(rows)
    currency = next(iter(currencies), None)
    is_british = bool(vat_number and uk_vat_number(vat_number.text))
    dating = find_date(rows, "day-first" if is_british or currency in DAY_FIRST else None, hints.date_order)
    found = {"supplier": shop, "number": number, "supplier_vat_number": vat_number}
    receipt = Receipt(
        route="none",
        supplier=shop.text if shop else None,
        number=number.text if number else None,
        supplier_vat_number=vat_number.text if vat_number else None,
        date=dating.date,
        currency=currency,
        disclaims_vat=declares("".join(row.letters for row in rows), "no_claim"),
        description=", ".join(row.line.phrases()[0].text for row in items_of(rows)[:_ITEMS_NAMED]),
        queries=(*dating.queries, *_other_doubts(rows, currencies)),
        open_to_hints=dating.open_to_hints,
        rereadings=rereadings,
        places={name: detail.place for name, detail in found.items() if detail} | {"date": dating.place},
    )
    return _with_amounts(receipt, rows, total, is_british) if total else receipt


def _other_doubts(rows: Sequence[Row], currencies: Sequence[str]) -> Iterator[Query]:
    if len(currencies) > 1:
        message = f"the receipt shows amounts in {' and '.join(currencies)}. Set the currency that was paid."
        yield Query("unsure-currency", message, Status.REVIEW, fields=("currency",))
    unpaid = (row for row in rows if declares(row.letters, "void") or says(row.letters, "training"))
    if row := next((row for row in unpaid if not row.figures), None):
        message = "the receipt says that a sale was declined or void. Set the amount paid, or set it aside."
        yield Query("maybe-unpaid", message, Status.REVIEW, place=row.place(), fields=("gross_minor",))


def _with_amounts(receipt: Receipt, rows: Sequence[Row], total: Total, is_british: bool) -> Receipt:
    is_refund = total.row.minor < 0 or any(
        declares(row.letters, "refund") or says(row.letters, "returned") for row in _headings(rows, total)
    )
    sign, charged = -1 if is_refund else 1, total.minor - total.rounding
    queries = [total.doubt] if total.doubt else []
    lines = tax.printed_lines(rows, total.minor) or tax.printed_lines(rows, charged)
    is_shown = tax.shows_tax(rows, charged)
    is_simplified = is_british and receipt.currency in (None, "GBP") and total.minor <= SIMPLIFIED_LIMIT_MINOR
    may_derive = is_simplified and not (lines or is_shown or receipt.disclaims_vat)
    derived = tax.derived_lines(rows, charged) if may_derive else []
    if is_shown and not lines and (is_british or receipt.currency == "GBP"):
        message = (
            "the VAT shown does not agree with its rate and the total. Check it, and set the net and VAT."
        )
        queries.append(Query("unproved-vat", message, Status.REVIEW, fields=("net_minor", "vat_minor")))
    receipt = replace(
        receipt,
        gross_minor=sign * total.minor,
        vat_is_derived=bool(derived),
        queries=(*receipt.queries, *queries),
        places=receipt.places | {"gross_minor": total.row.place(total.row.figures[-1].word)},
    )
    return _with_tax(receipt, lines or derived, total.minor, sign) if lines or derived else receipt


def _headings(rows: Sequence[Row], total: Total) -> list[Row]:
    """One returned item does not make a refund of the whole sale."""
    above = rows[: rows.index(total.row)]
    if any(row.minor < 0 for row in items_of(rows)):
        return [total.row]
    return [total.row, *(row for row in above if not row.figures), *having(rows, "card")]


def _with_tax(receipt: Receipt, lines: Sequence[VatLine], gross: int, sign: int) -> Receipt:
    vat = sum(line.vat_minor or 0 for line in lines)
    if rounding := gross - vat - sum(line.net_minor or 0 for line in lines):
        lines = [*lines, VatLine(None, rounding, 0)]
    rates = tuple(
        replace(line, net_minor=sign * (line.net_minor or 0), vat_minor=sign * (line.vat_minor or 0))
        for line in lines
    )
    places = receipt.places | dict.fromkeys(("net_minor", "vat_minor"), lines[0].place)
    return replace(receipt, net_minor=sign * (gross - vat), vat_minor=sign * vat, rates=rates, places=places)
