"""V6: each figure of an invoice that its other figures predict."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from ingest_pipeline.model.invoice import TOTALS, Invoice
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.query import NOWHERE, Place, Query, Status
from ingest_pipeline.model.vat import STANDARD_RATE, vat_on

_HIGHEST_RATE = Decimal(30)  # above any country's standard rate
_LINES_UNSEEN = 2  # allowed for where the lines were not read


class Sum(NamedTuple):
    code: str
    field: str  # the one whose figure is tested
    stated: int
    worked: int
    working: str  # how `worked` comes about, with {} for each of `terms`
    terms: tuple[int, ...] = ()
    allowed: int = 0
    proves: bool = False  # the gross, if it holds
    place: Place = NOWHERE
    status: Status = Status.BLOCKED

    @property
    def excess(self) -> int:
        return abs(self.stated - self.worked) - self.allowed

    def query(self, invoice: Invoice) -> Query:
        figures = (self.stated, self.worked, abs(self.stated - self.worked), *self.terms)
        stated, worked, difference, *terms = (format_minor(minor, invoice.currency) for minor in figures)
        name = self.field.removesuffix("_minor").replace("vat", "VAT")
        message = (
            f"the {name} reads {stated}, but {self.working.format(*terms)} {worked}, a difference of "
            f"{difference}. Set the net, VAT and gross as they are printed, or ask for a corrected document."
        )
        place = place_of(invoice, self.field) if self.place == NOWHERE else self.place
        return Query(self.code, message, self.status, "V6", place, TOTALS)


def place_of(invoice: Invoice, *fields: str) -> Place:
    """Of the first of these fields that has one, or else of something near."""
    names = (*fields, "gross_minor", *invoice.places)
    return next((invoice.places[name] for name in names if name in invoice.places), NOWHERE)


def sums_of(invoice: Invoice) -> list[Sum]:
    net, vat, gross = invoice.net_minor, invoice.vat_minor, invoice.gross_minor
    if gross is None:
        return []
    sums = []
    if net is not None and vat is not None:
        working, proves = "net {} plus VAT {} is", not invoice.vat_is_derived
        sums.append(Sum("does-not-add-up", "gross_minor", gross, net + vat, working, (net, vat), 0, proves))
    if set(TOTALS) <= set(invoice.amended):  # a person's reading outranks ours of the lines
        return sums
    if net is None and vat is not None:
        net = gross - vat
    return [*sums, *_rates(invoice, net), *_rate_totals(invoice), *_items(invoice, net, gross)]


def _rates(invoice: Invoice, net: int | None) -> Iterator[Sum]:
    if invoice.reverse_charge and not invoice.vat_minor:
        return  # any rate shown is the one for the customer to apply
    allowed = len(invoice.items_minor) or _LINES_UNSEEN
    is_tested = False
    for line in invoice.rates:
        base, vat = line.net_minor, line.vat_minor
        if len(invoice.rates) == 1:
            base, vat = net if base is None else base, invoice.vat_minor if vat is None else vat
        if line.rate is not None and base is not None and vat is not None:
            is_tested = True
            working, due = f"{line.rate.normalize():f}% of {{}} is", vat_on(base, line.rate)
            # Where the page does not say what the rate is charged on, some of the net may bear none.
            may_be_mixed = line.net_minor is None and abs(vat) < abs(due)
            status = Status.REVIEW if may_be_mixed else Status.BLOCKED
            yield Sum("vat-rate", "vat_minor", vat, due, working, (base,), allowed, False, line.place, status)
    if not is_tested and net is not None and invoice.vat_minor:
        # With no rate to go by, this still catches a net and a VAT that have changed places.
        most = vat_on(net, STANDARD_RATE if invoice.supports_vat_claim else _HIGHEST_RATE)
        if abs(invoice.vat_minor) > abs(most):
            too_high = Sum("vat-rate", "vat_minor", invoice.vat_minor, most, "the most due on {} is", (net,))
            yield too_high._replace(allowed=allowed, status=Status.REVIEW)


def _rate_totals(invoice: Invoice) -> Iterator[Sum]:
    for field in ("net_minor", "vat_minor"):
        total, parts = getattr(invoice, field), [getattr(line, field) for line in invoice.rates]
        if total is not None and parts and None not in parts:
            yield Sum("rates-total", field, total, sum(parts), "the figures for each rate come to")


def _items(invoice: Invoice, net: int | None, gross: int) -> Iterator[Sum]:
    """Lines may be priced with VAT or without it, so they are held to the nearer total."""
    if not invoice.items_minor:
        return
    worked, working = sum(invoice.items_minor), "the lines come to"
    if net is None or abs(gross - worked) <= abs(net - worked):
        yield Sum("lines-total", "gross_minor", gross, worked, working, proves=True)
    else:
        proves = invoice.vat_minor is not None and not invoice.vat_is_derived
        yield Sum("lines-total", "net_minor", net, worked, working, proves=proves)
