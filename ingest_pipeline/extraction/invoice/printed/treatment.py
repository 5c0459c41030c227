"""What an invoice's words say of its VAT: reverse charged, included, never due, or not to be claimed."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal

from ingest_pipeline.extraction.invoice.printed.cells import Sheet
from ingest_pipeline.extraction.invoice.printed.figures import rate_in
from ingest_pipeline.extraction.invoice.printed.items import Items
from ingest_pipeline.extraction.invoice.printed.region import POSTCODE, is_american
from ingest_pipeline.extraction.invoice.printed.sums import Sums
from ingest_pipeline.extraction.invoice.printed.vocabulary import pattern
from ingest_pipeline.extraction.invoice.words import (
    declares,
    letters_in,
    mentions,
    names_premium_tax,
    on_reverse_charge,
    sentences_in,
)
from ingest_pipeline.model.invoice import Invoice, VatLine
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.vat import SIMPLIFIED_LIMIT_MINOR, uk_vat_number, vat_within


def with_treatment(invoice: Invoice, sums: Sums, sheet: Sheet) -> Invoice:
    letters = letters_in(sheet.lower)
    invoice = replace(invoice, disclaims_vat=declares(letters, "no_claim"))
    if invoice.vat_minor:
        return invoice
    if stated := _reverse_charge_wording(invoice, sheet):
        return _reverse_charged(invoice, sums.items, sheet, stated)
    if names_premium_tax(sheet.lower) or mentions(sheet.lower, "margin_scheme"):
        return replace(invoice, bears_no_vat=True)
    if invoice.vat_minor is None and sums.totals.adds_up:
        return _with_vat_included(invoice, sums.items, sheet, letters)
    return invoice


def _reverse_charge_wording(invoice: Invoice, sheet: Sheet) -> list[str]:
    """`If you are registered…` is meant when it comes from abroad. At home it is only small print."""
    found = on_reverse_charge(sheet.text)
    if found and not uk_vat_number(invoice.supplier_vat_number):
        is_foreign = invoice.has_foreign_number or invoice.currency != "GBP" or is_american(sheet)
        if is_foreign:
            return found
    return [sentence for sentence in found if not mentions(sentence, "condition")]


def _reverse_charged(invoice: Invoice, items: Items, sheet: Sheet, stated: list[str]) -> Invoice:
    invoice = replace(invoice, reverse_charge=True)
    if not any(line.rate for line in invoice.rates):
        invoice = replace(invoice, rates=_rates_to_apply(invoice, items, sheet, stated) or invoice.rates)
    # One postcode is the customer's.
    if invoice.supplier_vat_number or len(set(POSTCODE.findall(sheet.text))) < 2 or is_american(sheet):
        return invoice
    message = (
        "it says that the reverse charge applies, but the supplier seems to be in the UK and shows no VAT "
        "number. Set reverse_charge to yes or no."
    )
    doubt = Query("unsure-reverse-charge", message, Status.REVIEW, fields=("reverse_charge",))
    return replace(invoice, queries=(*invoice.queries, doubt))


def _rates_to_apply(invoice: Invoice, items: Items, sheet: Sheet, stated: list[str]) -> tuple[VatLine, ...]:
    """Those of the lines, or else the one rate that the page names."""
    amounts = invoice.items_minor
    is_rated = len(items.rates) == len(amounts) and None not in items.rates and any(items.rates)
    if is_rated and sum(amounts) == invoice.net_minor:
        nets: Counter[Decimal | None] = Counter()
        for rate, amount in zip(items.rates, amounts, strict=True):
            nets[rate] += amount
        return tuple(VatLine(rate, net, 0) for rate, net in nets.items())
    named = set(filter(None, map(rate_in, stated))) or set(filter(None, _vat_rates_in(sheet)))
    return (VatLine(named.pop(), invoice.net_minor, 0),) if len(named) == 1 else ()


def _vat_rates_in(sheet: Sheet) -> set[Decimal]:
    return {Decimal("".join(groups)) for groups in pattern("rate_included").findall(sheet.lower)}


def _with_vat_included(invoice: Invoice, items: Items, sheet: Sheet, letters: str) -> Invoice:
    """An invoice that gives a rate and no amount of VAT."""
    rates = _vat_rates_in(sheet)
    rates |= {rate for rate in items.rates if rates and rate is not None}
    gross = invoice.gross_minor
    if not any(rates) or gross is None:
        return invoice
    is_simplified = invoice.currency == "GBP" and abs(gross) <= SIMPLIFIED_LIMIT_MINOR
    may_claim = uk_vat_number(invoice.supplier_vat_number) and not invoice.disclaims_vat
    if not (is_simplified and may_claim and len(rates) == 1 and _covers_all(items, sheet, letters)):
        return replace(invoice, net_minor=None)
    rate = rates.pop()
    vat = vat_within(gross, rate)
    line = VatLine(rate, gross - vat, vat)
    return replace(invoice, net_minor=gross - vat, vat_minor=vat, rates=(line,), vat_is_derived=True)


def _covers_all(items: Items, sheet: Sheet, letters: str) -> bool:
    """Whether the rate is given for every line, or in a phrase that leaves nothing out."""
    if items.rates and None not in items.rates:
        return True
    phrases = (*sentences_in(sheet.text), *(cell.text for cell in sheet.cells if cell.text[0].isupper()))
    return not declares(letters, "untaxed") and any(
        "%" in phrase and declares(letters_in(phrase), "all_at_one_rate") for phrase in phrases
    )
