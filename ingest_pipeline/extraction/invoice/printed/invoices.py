"""Parts a file's pages into invoices, and puts together what was read from each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ingest_pipeline.extraction.invoice.printed import identity, second_look
from ingest_pipeline.extraction.invoice.printed.cells import Cell, Sheet, sheet_of
from ingest_pipeline.extraction.invoice.printed.dating import Dates, read_dates
from ingest_pipeline.extraction.invoice.printed.parties import Parties, read_parties
from ingest_pipeline.extraction.invoice.printed.region import currency_of, likeliest_currency
from ingest_pipeline.extraction.invoice.printed.sums import Sums, read_sums, with_sums
from ingest_pipeline.extraction.invoice.printed.treatment import with_treatment
from ingest_pipeline.extraction.invoice.printed.vocabulary import pattern
from ingest_pipeline.extraction.invoice.words import lowered
from ingest_pipeline.model.extraction import Extraction, Hints, evidence_only
from ingest_pipeline.model.invoice import TOTALS, Invoice, Receipt
from ingest_pipeline.model.page import Page
from ingest_pipeline.model.query import NOWHERE, Place, Query, Status

_ROUTE = "pdf-text"


def may_be_from_a_bank(page: Page) -> bool:
    """Whether the page should be tried as a bank statement before it is tried as an invoice."""
    text = lowered(" ".join([word.text for word in page.words]))
    if pattern("bank").search(text):
        return True
    if not pattern("balances").search(text):
        return False
    sheet = sheet_of(page)
    if identity.evidence_kind(sheet) == identity.STATEMENT:
        return not (pattern("mentions").search(text) and pattern("debts").search(text))
    return not (identity.titles(sheet) and sheet.labelled("number", "credit_number"))


def read_invoices(pages: Sequence[Page], hints: Hints) -> list[Extraction]:
    """Each invoice, credit note or paper kept as evidence, or nothing when the pages hold none."""
    return [found for sheet in _documents(pages) if (found := _read(sheet, hints))]


def _documents(pages: Sequence[Page]) -> list[Sheet]:
    """A page starts a new document when it bears another number, or another kind's title."""
    documents: list[Sheet] = []
    current: tuple[str | None, str | None] = (None, None)
    for page in pages:
        sheet = sheet_of(page)
        if not sheet.rows:
            continue
        if len(pages) == 1:
            return [sheet]
        found = identity.number_of(sheet) if identity.is_titled(sheet) else None
        number, kind = found[1] if found else None, identity.evidence_kind(sheet)
        is_new = (number and number != current[0]) or (kind != current[1] and (kind or number))
        if is_new or not documents:
            documents.append(Sheet())
            current = number, kind
        documents[-1].add(sheet)
    return documents


def _read(sheet: Sheet, hints: Hints) -> Extraction | None:
    if what := identity.evidence_kind(sheet):
        is_about_invoices = pattern("mentions").search(sheet.lower) and not pattern("bank").search(
            sheet.lower
        )
        return evidence_only(what, _ROUTE) if what != identity.STATEMENT or is_about_invoices else None
    if not identity.is_titled(sheet) or not any(cell.is_money for cell in sheet.cells):
        return None
    currency = currency_of(sheet)
    sums = read_sums(sheet, currency)
    mended = []
    if not sums.is_sound:
        mended = second_look.mend_amounts(sheet, sums.cells, lambda: read_sums(sheet, currency).is_sound)
        sums = read_sums(sheet, currency) if mended else sums
    return replace(_invoice(sheet, sums, currency, hints), rereadings=tuple(mended))


def _invoice(sheet: Sheet, sums: Sums, currency: str | None, hints: Hints) -> Invoice:
    heading_row = sums.found.heading[0].row if sums.found.heading else -1
    parties = read_parties(sheet, heading_row, hints)
    dates = read_dates(sheet, heading_row, currency, hints)
    number = identity.number_of(sheet)
    read: dict[str, tuple[Cell, str]] = {"number": number} if number else {}
    read |= {name: (cell, parties.texts[name]) for name, cell in parties.cells.items()}
    read |= {name: (cell, cell.text) for name, cell in dates.cells.items()}
    read |= {name: (figure.cell, figure.cell.text) for name, figure in sums.totals.sources.items()}
    places = {name: cell.place for name, (cell, _) in read.items()}
    if sums.items.amounts or (sums.totals.vat and "net_minor" in read):
        read.pop("gross_minor", None)  # the sums check it
    titles = {cell.label for cell in identity.titles(sheet)}
    is_credit = identity.is_credit_note(sheet)
    invoice = (Receipt if titles == {"receipt"} and not sheet.labelled("number") else Invoice)(
        route=_ROUTE,
        supplier=parties.texts.get("supplier"),
        customer=parties.texts.get("customer"),
        supplier_vat_number=parties.texts.get("supplier_vat_number"),
        customer_vat_number=parties.texts.get("customer_vat_number"),
        number=number[1] if number else None,
        date=dates.days.get("date"),
        tax_point=dates.days.get("tax_point"),
        due_date=dates.days.get("due_date"),
        currency=currency or likeliest_currency(sheet),
        places=places,
        open_to_hints=dates.used_hints,
        queries=(
            *_doubts(sums, dates, parties, currency, places),
            *([] if number else _unread_number(sheet)),
            *_maybe_void(sheet),
            *([] if is_credit or sums.sign < 0 else _maybe_credit(sheet, sums)),
            *second_look.doubts(sheet, read),
        ),
    )
    return with_treatment(with_sums(invoice, sums, is_credit=is_credit), sums, sheet)


def _maybe_void(sheet: Sheet) -> Iterator[Query]:
    if cell := identity.void_notice(sheet):
        message = f"the page says {cell.text!r}. Set it aside, or accept it if it stands."
        yield Query("maybe-void", message, Status.REVIEW, place=cell.place)


def _maybe_credit(sheet: Sheet, sums: Sums) -> Iterator[Query]:
    gross = sums.totals.sources.get("gross_minor")
    if gross and pattern("given_back").search(lowered(gross.label)):
        said, place = gross.label.strip(" :"), gross.cell.place
    elif cell := identity.refund_notice(sheet):
        said, place = cell.text, cell.place
    else:
        return
    message = (
        f"the page says {said!r}, but its title is not a credit note's. Accept it if it is a charge, "
        "or set the net, VAT and gross as negative amounts."
    )
    yield Query("maybe-credit", message, Status.REVIEW, place=place, fields=TOTALS)


def _unread_number(sheet: Sheet) -> list[Query]:
    message = "the page has a label for its number, but no number was found there. Set the number."
    labels = sheet.labelled("number", "credit_number")[:1]
    return [
        Query("no-number", message, Status.REVIEW, place=each.place, fields=("number",)) for each in labels
    ]


def _doubts(
    sums: Sums, dates: Dates, parties: Parties, currency: str | None, places: dict[str, Place]
) -> Iterator[Query]:
    def doubt(code: str, message: str, *fields: str) -> Query:
        return Query(code, message, Status.REVIEW, place=places.get(fields[0], NOWHERE), fields=fields)

    if dates.in_doubt:
        fields = [name for name in dates.in_doubt if name != "due_date"]
        message = f"{dates.cells[fields[0]].text!r} could have the day or the month first. Set the date."
        yield doubt("date-order", message, *fields)
    if currency is None:
        yield doubt("unsure-currency", "the page does not make its currency plain. Set it.", "currency")
    if parties.rival_number:
        message = (
            f"either {parties.texts['supplier_vat_number']} or {parties.rival_number} could be the "
            "supplier's VAT number. Set the right one."
        )
        yield doubt("unsure-vat-number", message, "supplier_vat_number")
    if sums.unread_vat or (sums.totals.vat is None and sums.totals.net != sums.totals.gross):
        message = (
            "the page seems to add tax to its net, but no amount of tax was found. Set the net and the VAT."
        )
        yield doubt("vat-not-found", message, "vat_minor", "net_minor")
    if sums.is_uncorroborated:
        message = "no net, rate or lines were found to prove the total and the VAT. Check them and set them."
        yield doubt("unproved", message, "gross_minor", "vat_minor")
    for stray in sums.totals.strays[:1] if sums.totals.adds_up else ():
        message = (
            f"{stray.label.strip(' :')!r} is {stray.cell.text}, which does not follow from the total of "
            f"{sums.totals.sources['gross_minor'].cell.text}. Set the total, or ask for a corrected invoice."
        )
        yield doubt("totals-disagree", message, "gross_minor")
