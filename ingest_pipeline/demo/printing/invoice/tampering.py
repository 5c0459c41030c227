"""Changes after which an invoice's figures no longer agree with each other."""

import random
from dataclasses import replace
from typing import Literal, get_args

from ingest_pipeline.demo.printing.digits import one_digit_changed
from ingest_pipeline.demo.printing.invoice.bill import Bill

Tampering = Literal["total", "net", "vat", "line", "dropped-line"]
TAMPERINGS: tuple[Tampering, ...] = get_args(Tampering)


def altered(bill: Bill, how: Tampering, chance: random.Random) -> Bill:
    """With one thing changed and every other figure as it was. Without VAT there is only one total."""
    totals, (first, *others) = bill.totals, bill.items
    if how == "line":
        changed = first._replace(unit_minor=one_digit_changed(first.unit_minor, chance))
        return replace(bill, items=(changed, *others), stated=totals)
    if how == "dropped-line":
        return replace(bill, items=tuple(others), stated=totals)
    if how == "total" or totals.vat_minor is None:
        return replace(
            bill, stated=totals._replace(gross_minor=one_digit_changed(totals.gross_minor, chance))
        )
    if how == "net":
        return replace(bill, stated=totals._replace(net_minor=one_digit_changed(totals.net_minor, chance)))
    band, *bands = totals.bands
    error = one_digit_changed(band.vat_minor, chance) - band.vat_minor
    wrong = band._replace(vat_minor=band.vat_minor + error)
    return replace(bill, stated=totals._replace(vat_minor=totals.vat_minor + error, bands=(wrong, *bands)))
